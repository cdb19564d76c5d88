/* Futexes, as lockbench.h and the kernel offer them, and the way to the other system calls. */
#include "simulator/calls/models.h"
#include "simulator/calls/table.h"
#include "system/text.h"

#include <linux/futex.h>
#include <sys/syscall.h>

static uint64_t wait_privately(void *word, uint32_t expected, uint64_t deadline_ns) {
    return PERFORM(.kind = OP_WAIT, .address = word, .size = sizeof(uint32_t), .expected = expected,
                   .deadline_ns = deadline_ns, .mask = FUTEX_BITSET_MATCH_ANY);
}

void model_lb_futex_wait(atomic_uint *word, unsigned expected) {
    wait_privately(word, expected, NEVER);
}

bool model_lb_futex_wait_until(atomic_uint *word, unsigned expected, uint64_t deadline_ns) {
    return wait_privately(word, expected, deadline_ns) != WAIT_TIMED_OUT &&
           fiber_world.now_ns < deadline_ns;
}

void model_lb_futex_wake(atomic_uint *word, int count) {
    if (count > 0)
        PERFORM(.kind = OP_WAKE, .address = word, .size = sizeof(uint32_t),
                .operand = (uint32_t)count, .mask = FUTEX_BITSET_MATCH_ANY);
}

#define NAMED(prefix, name) [prefix##name] = #name

static const char *futex_command_name(int command) {
    static const char *const names[] = {
        NAMED(FUTEX_, REQUEUE),         NAMED(FUTEX_, CMP_REQUEUE),   NAMED(FUTEX_, WAKE_OP),
        NAMED(FUTEX_, LOCK_PI),         NAMED(FUTEX_, UNLOCK_PI),     NAMED(FUTEX_, TRYLOCK_PI),
        NAMED(FUTEX_, WAIT_REQUEUE_PI), NAMED(FUTEX_, CMP_REQUEUE_PI)};
    if ((size_t)command < sizeof names / sizeof *names && names[command])
        return text("FUTEX_%s", names[command]);
    return text("futex operation %d", command);
}

// NOLINTBEGIN(performance-no-int-to-ptr): the kernel takes pointers as numbers.
long kernel_futex(const long *arguments) {
    static const long results[] = {[WAIT_WOKEN] = 0,
                                   [WAIT_VALUE_DIFFERS] = -EAGAIN,
                                   [WAIT_TIMED_OUT] = -ETIMEDOUT,
                                   [WAIT_INTERRUPTED] = -EINTR};
    void *word = (void *)arguments[0];
    int flags = (int)arguments[1], command = flags & FUTEX_CMD_MASK, value = (int)arguments[2];
    bool wakes = command == FUTEX_WAKE || command == FUTEX_WAKE_BITSET;
    bool has_mask = command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET;
    bool is_shared = !(flags & FUTEX_PRIVATE_FLAG);
    if (!wakes && !has_mask && command != FUTEX_WAIT)
        fiber_fail(OP_UNSUPPORTED, text("it uses %s, and only futex waits and wakes are modelled",
                                        futex_command_name(command)));
    if (flags & FUTEX_CLOCK_REALTIME && command != FUTEX_WAIT_BITSET)
        fiber_fail(OP_UNSUPPORTED, "it uses FUTEX_CLOCK_REALTIME without FUTEX_WAIT_BITSET");
    uint32_t mask = has_mask ? (uint32_t)arguments[5] : FUTEX_BITSET_MATCH_ANY;
    if (mask == 0 || (uintptr_t)word % sizeof(uint32_t)) return -EINVAL;
    /* The kernel wakes one thread when it is asked for none. */
    if (wakes)
        return (long)PERFORM(.kind = OP_WAKE, .address = word, .size = sizeof(uint32_t),
                             .operand = value > 0 ? (uint32_t)value : 1, .mask = mask,
                             .is_shared = is_shared);
    const struct timespec *time = (const void *)arguments[3];
    if (!read_time_argument(time) || (time && time->tv_sec < 0)) return -EINVAL;
    clockid_t clock = flags & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    uint64_t deadline_ns = has_mask ? deadline_at(clock, time) : deadline_after(time);
    return results[PERFORM(.kind = OP_WAIT, .address = word, .size = sizeof(uint32_t),
                           .expected = (uint32_t)value, .deadline_ns = deadline_ns, .mask = mask,
                           .is_shared = is_shared, .is_interruptible = !process->is_program)];
}
// NOLINTEND(performance-no-int-to-ptr)

/* These are the calls that code for threads makes by number. */
static const char *system_call_name(long number) {
    static const char *const names[] = {
        NAMED(SYS_, membarrier), NAMED(SYS_, rseq),   NAMED(SYS_, set_robust_list),
        NAMED(SYS_, clone),      NAMED(SYS_, tgkill), NAMED(SYS_, sched_setaffinity),
        NAMED(SYS_, getrandom),  NAMED(SYS_, mmap),   NAMED(SYS_, sched_getaffinity),
        NAMED(SYS_, read),       NAMED(SYS_, write),  NAMED(SYS_, exit)};
    if ((size_t)number < sizeof names / sizeof *names && names[number])
        return text("the system call %s", names[number]);
    return text("system call number %ld", number);
}

long system_call(long number, const long *arguments) {
    for (const struct library_row *row = library_table; row->kind != ROW_END; row++)
        if (row->kind == ROW_SYSTEM_CALL && row->number == number)
            return ((long (*)(const long *))row->function)(arguments);
    fiber_fail(OP_UNSUPPORTED, text("it makes %s", system_call_name(number)));
}

long library_system_call(long number, long a, long b, long c, long d, long e, long f) {
    long result = system_call(number, (const long[]){a, b, c, d, e, f});
    return result < 0 ? fail_with_errno((int)-result) : result;
}
