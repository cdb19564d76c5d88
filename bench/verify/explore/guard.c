/* Handles the signals of a crash, and looks at the running code on a timer of CPU time. */
#include "verify/explore/guard.h"

#include "system/random.h"
#include "verify/explore/names.h"

#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>

enum {
    SIGNAL_STACK_BYTES = 64 << 10,
    TICK_US = 20000,
    MOST_TICKS = 500,
    HASHED_STACK_BYTES = 2048
};
/* The jump's value is one of these, or else the signal of a crash. */
enum { LOOPS_FOR_EVER = -1, TAKES_TOO_LONG = -2 };

static sigjmp_buf way_out;

/* What the ticks since the last step have found. */
static struct {
    uint64_t step, states[MOST_TICKS];
    unsigned count;
    uintptr_t pc;
} ticks;

static void on_crash(int number) {
    siglongjmp(way_out, number);
}

__attribute__((no_sanitize("address"))) static uint64_t hash_words(uint64_t hash, uintptr_t start,
                                                                   size_t bytes) {
    const uint64_t *words = (const uint64_t *)start; // NOLINT(performance-no-int-to-ptr)
    for (size_t i = 0; i < bytes / sizeof *words; i++) hash = mix_bits(hash + words[i]);
    return hash;
}

static uint64_t state_of(const mcontext_t *machine, uintptr_t *pc) {
#ifdef __x86_64__
    enum { RED_ZONE_BYTES = 128 };
    uintptr_t stack = (uintptr_t)machine->gregs[REG_RSP] - RED_ZONE_BYTES;
    uint64_t hash = hash_words(0, (uintptr_t)machine->gregs, (REG_RIP + 1) * sizeof(greg_t));
    hash = hash_words(hash, (uintptr_t)machine->fpregs, sizeof *machine->fpregs);
    *pc = (uintptr_t)machine->gregs[REG_RIP];
#else
    uintptr_t stack = machine->sp;
    uint64_t hash = hash_words(0, (uintptr_t)machine, sizeof *machine);
    *pc = machine->pc;
#endif
    return hash_words(hash, stack, HASHED_STACK_BYTES);
}

/* Code that comes back to the same registers and frame without a step will do so for ever. Code
 * that does not may only be slow, which is no fault. */
static void on_tick(int number, siginfo_t *about, void *context) {
    uintptr_t pc = 0;
    uint64_t in_file = 0, state = state_of(&((const ucontext_t *)context)->uc_mcontext, &pc);
    if (ticks.step != execution.steps) ticks.count = 0;
    ticks.step = execution.steps;
    if (!library_file_address(pc, &in_file)) return;
    ticks.pc = pc;
    for (unsigned i = 0; i < ticks.count; i++)
        if (ticks.states[i] == state) siglongjmp(way_out, LOOPS_FOR_EVER);
    if (ticks.count == MOST_TICKS || (ticks.count > 0 && execution.is_late()))
        siglongjmp(way_out, TAKES_TOO_LONG);
    ticks.states[ticks.count++] = state;
}

static void tick_every(suseconds_t period_us) {
    setitimer(ITIMER_VIRTUAL, &(struct itimerval){{0, period_us}, {0, period_us}}, NULL);
}

/* The handlers have a stack of their own, so that they leave nothing on a fiber's. */
static void catch_signals(void) {
    static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};
    stack_t stack = {.ss_sp = map_near(0, SIGNAL_STACK_BYTES), .ss_size = SIGNAL_STACK_BYTES};
    struct sigaction action = {.sa_handler = on_crash,
                               .sa_flags = (int)(SA_ONSTACK | SA_RESETHAND)};
    sigaltstack(&stack, NULL);
    for (size_t i = 0; i < sizeof crashes / sizeof *crashes; i++)
        sigaction(crashes[i], &action, NULL);
    action = (struct sigaction){.sa_sigaction = on_tick,
                                .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART};
    sigaction(SIGVTALRM, &action, NULL);
}

static void note_crash(int number) {
    const struct operation *failure = fiber_outside_failure();
    if (failure)
        execution_end(failure->kind == OP_FAIL ? ENDING_VIOLATION : ENDING_UNSUPPORTED,
                      failure->message);
    const char *near = name_of_code(fiber_operation(execution.current)->pc);
    execution_end(ENDING_CRASH,
                  text("it crashed: %s%s%s", strsignal(number), *near ? ", near " : "", near));
}

static void note_loop(bool is_endless) {
    const char *place = at_code(ticks.pc);
    if (is_endless)
        execution_end(ENDING_ENDLESS_LOOP,
                      text("thread %u loops for ever%s without touching shared memory; a compiler "
                           "reads a variable that is not atomic only once",
                           execution.current, place));
    else if (execution.is_late())
        execution_end(ENDING_OUT_OF_TIME, NULL);
    else
        execution_end(ENDING_UNSUPPORTED,
                      text("thread %u computes for over 10 s%s without touching shared memory",
                           execution.current, place));
}

void run_guarded(void (*body)(void)) {
    catch_signals();
    int cause = sigsetjmp(way_out, 1);
    tick_every(cause ? 0 : TICK_US);
    if (cause == 0)
        body();
    else if (cause > 0)
        note_crash(cause);
    else
        note_loop(cause == LOOPS_FOR_EVER);
    tick_every(0);
}
