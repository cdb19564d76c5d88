/* What a thread does with a lock's condition variables: it waits until something is true, or makes
 * something true and wakes others.
 *
 * Invariant, beyond a lock's: a wait gives the lock up and returns with it, a signal wakes a thread
 * that was already waiting, and a broadcast wakes all of them. No scenario sends a wake-up to
 * spare, so one that is lost leaves a thread waiting for something that is true. */
#pragma once
#include "kinds/lock/body.h"

/* These are the variants of a search. In the last, every second signal is a broadcast. Elsewhere
 * chance decides who holds the lock, and with `takes_any_way` also which signals are broadcasts and
 * which waits are timed. */
enum { WAKES_INSIDE, WAKES_AFTER_RELEASE, MIXES_IN_BROADCASTS };

/* It says whether the thread has what it waits for, and is called while the lock is held. */
typedef bool predicate(unsigned thread);

void condition_calls_reset(void);

/* These do nothing if the thread is already inside the lock, or outside. */
void monitor_enter(unsigned thread);
void monitor_leave(unsigned thread);
/* Call this between two turns. The thread may leave for a while. */
void monitor_rest(unsigned thread);

/* Call the rest inside the lock. The first waits once, and returns false if it gave up. */
bool monitor_wait(unsigned thread, size_t condition, predicate *is_ready, uint64_t deadline_ns);
void monitor_await(unsigned thread, size_t condition, predicate *is_ready);
/* The thread may be outside the lock after these. */
void monitor_signal(unsigned thread, size_t condition, unsigned times);
void monitor_broadcast(unsigned thread, size_t condition);
