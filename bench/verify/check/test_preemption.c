/* Stops threads at random instructions, and lets the others run meanwhile. On one CPU the scheduler
 * hardly ever does that inside the few instructions of a race. */
#include "system/clock.h"
#include "system/random.h"
#include "system/work.h"
#include "verify/check/interrupts.h"
#include "verify/check/sections.h"
#include "verify/check/tests.h"

#include <sys/prctl.h>

enum { PREEMPTIONS = 2500, FEWEST_PREEMPTIONS = 25, LONGEST_TEST_MS = 2000 };
enum { SHORTEST_RUN_US = 8, LONGEST_RUN_US = 4000, LONGEST_STOP_US = 40 };

static atomic_uint preemptions;
static atomic_bool done;

static _Thread_local struct { uint64_t random, progress, run_ns, end_ns; } own;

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

static enum way random_way(struct check_thread *thread) {
    enum way way = (enum way)random_below(&thread->random, WAYS);
    return lock_offers(&thread->run->locks.lock, way) ? way : WAY_PLAIN;
}

void test_preemption(struct check_thread *thread) {
    const void *lock = lock_at(&thread->run->locks, 0);
    own.random = random_next(&thread->random);
    own.run_ns = SHORTEST_RUN_US * US;
    own.end_ns = now_ns() + LONGEST_TEST_MS * MS;
    prctl(PR_SET_TIMERSLACK, 1UL); /* Otherwise each stop would last 50 us longer. */
    interrupts_start(thread, stop_for_a_moment);
    interrupt_after(own.run_ns);
    for (unsigned uses = 1; !done; uses++) {
        if (uses % 1024 == 0 && now_ns() > own.end_ns) done = true;
        enum way way = random_way(thread);
        if (one_in(thread, 2)) evict_from_cache(lock);
        if (!watched_attempt(thread, way, 20 * US)) continue;
        begin_use(thread, way);
        work(0, random_below(&thread->random, 128));
        end_use(thread, way);
        watched_release(thread, way);
    }
    interrupts_stop();
    wait_for_all(thread);
    if (preemptions < FEWEST_PREEMPTIONS)
        check_give_up(thread->run, "its threads could be stopped only %u times", preemptions);
}
