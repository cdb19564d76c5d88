/* Tests waiters whose system calls a signal cuts short with EINTR. No other test does that, because
 * a waiter that looks again after a signal can make up for a wake-up that the lock has lost. */
#include "system/clock.h"
#include "system/random.h"
#include "verify/check/interrupts.h"
#include "verify/check/sections.h"
#include "verify/check/tests.h"

enum { ROUNDS = 24, SIGNALS_PER_WAITER = 2, LONGEST_PAUSE_US = 1000 };

/* In the first round the waiters are certain to have settled. Later ones are quick, and their
 * signals may come at any moment, up to the release. */
static void pause_holder(struct check_thread *thread, unsigned round) {
    if (round == 0)
        await_rest(thread, 1);
    else if (!one_in(thread, 4))
        lb_sleep_ns(random_below(&thread->random, LONGEST_PAUSE_US) * US);
}

static void interrupt_waiters(struct check_thread *thread, unsigned round) {
    const struct lock_threads *all = &thread->run->lock_threads;
    for (int signals = 0; signals < SIGNALS_PER_WAITER; signals++) {
        pause_holder(thread, round);
        for (unsigned i = 1; i < all->locks->threads; i++)
            if (round == 0 || one_in(thread, 2)) interrupt_now(all->threads[i].handle);
    }
    pause_holder(thread, round);
}

void test_signals(struct check_thread *thread) {
    interrupts_cut_calls_short(thread);
    unsigned round = 0;
    do {
        if (thread->index == 0) {
            watched_acquire(thread, WAY_PLAIN);
            begin_write(thread, 0);
        }
        wait_for_all(thread);
        if (thread->index > 0) {
            acquire_use_release(thread, thread->run->test->way);
        } else {
            interrupt_waiters(thread, round);
            end_write(thread, 0);
            watched_release(thread, WAY_PLAIN);
        }
    } while (all_go_on(thread, ++round < ROUNDS));
    acquire_use_release(thread, WAY_PLAIN);
}
