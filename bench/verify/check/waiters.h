/* Lets hundreds of threads wait for a lock on two CPUs, even if they spin.
 *
 * Left to the scheduler, each hand-over of a FIFO spin lock would wait for a time slice of every
 * other spinner. So a waiter that keeps running is interrupted and set aside: it sleeps inside the
 * signal handler, and only looks at the lock now and then. The earliest and the latest waiter are
 * the likeliest to be served next, so those two keep running. A waiter that sleeps by itself is
 * left alone, because a signal could make up for a wake-up that the lock has lost. */
#pragma once
#include "verify/check/real_engine.h"

/* A thread calls the first two around its attempt to acquire the lock. It calls the third after its
 * release, because a release may spin until the next waiter has run. */
void waiter_begin(struct check_thread *thread);
void waiter_served(struct check_thread *thread);
void waiter_end(void);

/* Returns once that thread has ended its attempt, or has had the time to join the lock's queue. */
void await_waiter(struct check_thread *thread, unsigned index);
/* Lets the waiters from index `first` on fall asleep. One that is still awake at the release could
 * make up for a wake-up that the lock loses. */
void await_sleepers(struct check_thread *thread, unsigned first);
/* Says that the lock is about to become available, so that the likeliest waiters must run. */
void waiters_expect_release(void);
