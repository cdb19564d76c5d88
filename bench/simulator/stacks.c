/* Maps the fibers' memory, tells whose an address is, and notices when a stack overflows. */
#include "simulator/stacks.h"

#include "simulator/running.h"
#include "system/memory.h"
#include "system/text.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* From the bottom, a region holds a guard, the stack, the thread_data and the thread-local
 * variables. The stack has a margin, since the simulator's own functions run on it too. */
enum { GUARD_BYTES = 64 << 10, MARGIN_BYTES = 128 << 10, DATA_BYTES = 128 << 10 };
enum { SIGNAL_STACK_BYTES = 64 << 10, UNLIMITED_STACK_BYTES = 256 << 20, SLOT_BYTES = 512 << 20 };
static const uintptr_t SLOTS_ADDRESS = 0x200000000000;

static struct region {
    char *start;
    size_t bytes, stack_bytes;
} regions[MAX_FIBERS + 1];
static unsigned region_count; /* It leaves out the region of code outside any fiber. */

static struct sigaction earlier_action;
static void (*overflow_handler)(const char *why);

char *map_near(uintptr_t address, size_t bytes) {
    void *hint = (void *)address; // NOLINT(performance-no-int-to-ptr)
    void *memory = mmap(hint, bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) out_of_memory();
    return memory;
}

size_t stack_default_bytes(void) {
    static size_t bytes;
    if (bytes) return bytes;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return bytes;
}

size_t stack_main_bytes(void) {
    static struct rlimit limit;
    if (!limit.rlim_cur) getrlimit(RLIMIT_STACK, &limit);
    return limit.rlim_cur == RLIM_INFINITY ? UNLIMITED_STACK_BYTES : limit.rlim_cur;
}

/* Instrumented code has larger frames and no tail calls, so an overflow proves nothing about the
 * native code. Any other fault happens again on return, and goes to whoever handled it before. */
static void on_fault(int number, siginfo_t *fault, void *context) {
    static char why[160];
    const struct region *region = &regions[running->number];
    if (running->number == MAX_FIBERS ||
        (uintptr_t)fault->si_addr - (uintptr_t)region->start >= GUARD_BYTES) {
        sigaction(number, &earlier_action, NULL);
        if (fault->si_code <= 0) raise(number);
        return;
    }
    snprintf(why, sizeof why,
             "thread %u overflows its stack of %zu KiB in the simulator, where frames can be "
             "larger than they are natively",
             running->number, region->stack_bytes >> 10);
    overflow_handler(why);
}

static void catch_overflows(void (*on_overflow)(const char *why)) {
    if (overflow_handler) return;
    overflow_handler = on_overflow;
    stack_t stack = {.ss_sp = map_near(0, SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    struct sigaction action = {.sa_sigaction = on_fault,
                               .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
    sigaltstack(&stack, NULL);
    sigaction(SIGSEGV, &action, &earlier_action);
}

/* A region ends where its slot does, so no address depends on the size of the stack. The tops of
 * the stacks are staggered, so that they do not all fall into the same cache sets. */
void stack_provide(struct fiber *fiber, size_t stack_bytes, void (*on_overflow)(const char *why)) {
    unsigned thread = fiber->number;
    struct region *region = &regions[thread];
    if (region->start && region->stack_bytes == stack_bytes) return;
    if (region->start) munmap(region->start, region->bytes);
    if (thread < MAX_FIBERS) catch_overflows(on_overflow);
    if (thread < MAX_FIBERS && thread >= region_count) region_count = thread + 1;
    if (stack_bytes > SIZE_MAX / 2) out_of_memory();
    size_t below_data = (stack_bytes / GUARD_BYTES + 2) * GUARD_BYTES + MARGIN_BYTES;
    size_t bytes = below_data + DATA_BYTES + THREAD_LOCAL_BYTES;
    uintptr_t slot_end = SLOTS_ADDRESS + (thread + UINT64_C(1)) * SLOT_BYTES;
    *region = (struct region){map_near(slot_end - bytes, bytes), bytes, stack_bytes};
    if (mprotect(region->start, GUARD_BYTES, PROT_NONE) != 0) out_of_memory();
    _Static_assert(sizeof *fiber->data <= DATA_BYTES, "The thread_data must fit.");
    fiber->data = (void *)(region->start + below_data);
    fiber->thread_locals = region->start + below_data + DATA_BYTES;
    fiber->stack_top = region->start + below_data - thread % 64 * 7 * 64;
    fiber->deepest = fiber->stack_top;
}

bool fiber_owning(const void *address, unsigned *thread) {
    for (*thread = 0; *thread < region_count; ++*thread)
        if ((uintptr_t)address - (uintptr_t)regions[*thread].start < regions[*thread].bytes)
            return true;
    return false;
}
