/* Times how long a thread waits to take its mutex back at the end of a condition wait.
 *
 * glibc does that out of our sight, so it is pieced together. While a mutex has such waiters, a
 * clock of its own runs whenever it is held. The thread that signals notes the time and that clock
 * for the waiter, and the waiter reads both again when it is back. A thread that was late only for
 * want of a CPU finds that the mutex's clock has hardly moved.
 *
 * The program's own calls are passed on unchanged, so a mistake here costs only a figure. */
#pragma once
#include "program/preload/hooks.h"

#include <sys/queue.h>

struct waiter {
    struct watch *watch; /* NULL if there was no room, and the wait is then not timed */
    TAILQ_ENTRY(waiter) link;
    const pthread_cond_t *condition;
    uint64_t deadline_ns;
    uint64_t woken_ns, held_when_woken_ns; /* The first is 0 while it sleeps. */
};

/* Call these with the mutex held: just after it was taken, and just before it is released. */
void retakes_note_acquired(const void *mutex);
void retakes_note_release(const void *mutex);
void retakes_note_wake(const pthread_cond_t *condition, bool all);

void waiter_enter(struct waiter *waiter, const struct condition_wait *wait,
                  const pthread_mutex_t *mutex);
/* Returns the time for which the thread waited for the mutex. It must follow every waiter_enter,
 * also if the thread is cancelled. */
uint64_t waiter_leave(struct waiter *waiter, bool was_signalled);
void retakes_after_fork(void);
