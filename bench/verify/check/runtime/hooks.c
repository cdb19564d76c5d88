/* Stands between the instrumented lock and ThreadSanitizer or the kernel, for volatile accesses,
 * annotations, system calls and spin hints. */
#include "verify/check/runtime/hooks.h"

#include "verify/check/runtime/protocol.h"

#include <linux/futex.h>
#include <lockbench.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

bool volatile_is_plain;

/* The reports that are turned off are about things that a sound lock may do. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void) {
    return "halt_on_error=1 atexit_sleep_ms=0 detect_deadlocks=0 report_thread_leaks=0 "
           "report_destroy_locked=0 report_signal_unsafe=0";
}

void harness_end(int code, const char *format, ...) {
    static atomic_bool ending;
    if (atomic_exchange(&ending, true))
        for (;;) pause();
    va_list arguments;
    va_start(arguments, format);
    vdprintf(STDERR_FILENO, format, arguments);
    va_end(arguments);
    _exit(code);
}

#ifdef LOCKBENCH_EXPLORE
void lb_pause(void) {
    lb_yield();
}
#endif

/* The lock is compiled to call these before each volatile access. A hidden access races with
 * nothing, but orders nothing either, so a race on the protected data is still reported. */
#define VOLATILE_HOOK(name, access, size)                                                          \
    void name(void *address);                                                                      \
    void name(void *address) {                                                                     \
        if (volatile_is_plain) access(address, size);                                              \
    }
#define VOLATILE_HOOKS(size)                                                                       \
    VOLATILE_HOOK(__tsan_volatile_read##size, __tsan_read_range, size)                             \
    VOLATILE_HOOK(__tsan_volatile_write##size, __tsan_write_range, size)                           \
    VOLATILE_HOOK(__tsan_unaligned_volatile_read##size, __tsan_read_range, size)                   \
    VOLATILE_HOOK(__tsan_unaligned_volatile_write##size, __tsan_write_range, size)
VOLATILE_HOOKS(1)
VOLATILE_HOOKS(2)
VOLATILE_HOOKS(4)
VOLATILE_HOOKS(8)
VOLATILE_HOOKS(16)

/* The lock is linked to call this in place of each annotation. */
int harness_ignore(void);
int harness_ignore(void) {
    return 0;
}

/* In the other operations the kernel writes the futex word, and so takes part in the hand-over. */
static bool futex_only_waits_or_wakes(int operation) {
    int command = operation & FUTEX_CMD_MASK;
    return command == FUTEX_WAIT || command == FUTEX_WAKE || command == FUTEX_WAIT_BITSET ||
           command == FUTEX_WAKE_BITSET || command == FUTEX_REQUEUE || command == FUTEX_CMP_REQUEUE;
}

static bool orders_nothing(long number) {
#ifdef SYS_futex_waitv
    if (number == SYS_futex_waitv) return true;
#endif
    return number == SYS_gettid || number == SYS_getpid || number == SYS_getcpu ||
           number == SYS_sched_yield || number == SYS_nanosleep || number == SYS_clock_nanosleep ||
           number == SYS_clock_gettime;
}

/* The lock is compiled to call this in place of syscall. Like that, it passes on six arguments
 * however many it was given. */
long harness_syscall(long number, ...);
long harness_syscall(long number, ...) {
    long given[6];
    va_list arguments;
    va_start(arguments, number);
    for (int i = 0; i < 6; i++) given[i] = va_arg(arguments, long);
    va_end(arguments);
    if (number == SYS_futex && !futex_only_waits_or_wakes((int)given[1]))
        harness_end(HARNESS_CANNOT_JUDGE,
                    "the kernel takes part in its hand-over (futex operation %d)",
                    (int)given[1] & FUTEX_CMD_MASK);
    if (number != SYS_futex && !orders_nothing(number))
        harness_end(HARNESS_CANNOT_JUDGE, "it makes system call %ld, whose effect is out of sight",
                    number);
    return syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
