/* Has a timer interrupt each thread, which then sleeps for a moment where it is. */
#include "verify/check/stops.h"

#include "system/clock.h"
#include "system/random.h"
#include "system/work.h"
#include "verify/check/interrupts.h"

#include <sys/prctl.h>

enum { PREEMPTIONS = 2500, FEWEST_PREEMPTIONS = 25, LONGEST_TEST_MS = 2000 };
enum { SHORTEST_RUN_US = 8, LONGEST_RUN_US = 4000, LONGEST_STOP_US = 40 };

static atomic_uint preemptions;
static atomic_bool done;

static _Thread_local struct { uint64_t random, progress, run_ns, end_ns, turns; } own;

/* Where signals are slow, the next one could come before the handler has returned. So a thread that
 * got nowhere runs for longer the next time. */
static void choose_run_length(const struct check_thread *thread) {
    if (thread->progress != own.progress)
        own.run_ns -= (own.run_ns - SHORTEST_RUN_US * US) / 2;
    else if (own.run_ns < LONGEST_RUN_US * US)
        own.run_ns += own.run_ns / 4;
    own.progress = thread->progress;
}

/* It sleeps and does not yield, because a yield gives a whole time slice to any other program. */
static void stop_for_a_moment(struct check_thread *thread) {
    if (++preemptions >= PREEMPTIONS || now_ns() > own.end_ns) done = true;
    lb_sleep_ns(1 + random_below(&own.random, (uint32_t)(LONGEST_STOP_US * US)));
    choose_run_length(thread);
    interrupt_after(own.run_ns + random_below(&own.random, (uint32_t)own.run_ns));
}

/* An interrupt tends to land just after a slow instruction. With the lock out of the cache, that is
 * the first access to it, which is where a race between a test and a set begins. */
static void evict_from_cache(const void *address) {
#if defined(__x86_64__)
    __builtin_ia32_clflush(address);
#elif defined(__aarch64__)
    __asm__ volatile("dc civac, %0" : : "r"(address) : "memory");
#endif
}

void stops_begin(struct check_thread *thread) {
    own.random = random_next(&thread->random);
    own.run_ns = SHORTEST_RUN_US * US;
    own.end_ns = now_ns() + LONGEST_TEST_MS * MS;
    prctl(PR_SET_TIMERSLACK, 1UL); /* Otherwise each stop would last 50 us longer. */
    interrupts_start(thread, stop_for_a_moment);
    interrupt_after(own.run_ns);
}

/* The clock is seldom read, because a stop outside the primitive's code is wasted. */
bool stops_go_on(void) {
    if (++own.turns % 1024 == 0 && now_ns() > own.end_ns) done = true;
    return !done;
}

void stops_delay(enum delay which) {
    if (which != DELAY_BETWEEN)
        work(0, stage_draw(128));
    else if (stage_draw(2))
        evict_from_cache(lock_at(stage->locks, 0));
}

void stops_end(void) {
    interrupts_stop();
    stage_meet();
    if (preemptions < FEWEST_PREEMPTIONS)
        stage_end(ERROR_UNSUPPORTED, "its threads could be stopped only %u times", preemptions);
}
