/* A condition variable that is a queue of waiters, after the one in musl. Each sleeps on a word of
 * its own. The lock is the C library's, so that only the condition variable differs from
 * pthread-mutex.
 *
 * A signal wakes the oldest waiter and no other. A broadcast takes the whole queue but wakes only
 * its head, and each waiter wakes the next once it has the lock, so they never crowd it. musl moves
 * the next one to the lock's futex instead. Whoever takes a waiter off the queue must wake it. */
#include "parts/park.h"
#include "parts/posix.h"
#include "parts/sleep.h"

struct condition {
    pthread_mutex_t guard;
    _Atomic(struct sleeper *) first; /* It may be read without the guard. */
    struct sleeper *last;
};

static int init(void *memory, const struct lb_context *context) {
    struct condition *condition = memory;
    return pthread_mutex_init(&condition->guard, NULL);
}

static struct sleeper *first_of(struct condition *condition) {
    return atomic_load_explicit(&condition->first, memory_order_relaxed);
}

static void link_after(struct condition *condition, struct sleeper *previous,
                       struct sleeper *next) {
    if (previous)
        previous->next = next;
    else
        atomic_store_explicit(&condition->first, next, memory_order_relaxed);
}

static void join_queue(struct condition *condition, struct sleeper *me) {
    sleeper_prepare(me);
    me->next = NULL;
    pthread_mutex_lock(&condition->guard);
    link_after(condition, condition->last, me);
    condition->last = me;
    pthread_mutex_unlock(&condition->guard);
}

/* Returns false if a signal or a broadcast has taken the waiter off the queue already. */
static bool leave_queue(struct condition *condition, struct sleeper *me) {
    pthread_mutex_lock(&condition->guard);
    struct sleeper *previous = NULL, *at = first_of(condition);
    for (; at && at != me; at = at->next) previous = at;
    if (at) link_after(condition, previous, me->next);
    if (condition->last == me) condition->last = previous;
    pthread_mutex_unlock(&condition->guard);
    return at;
}

static bool wait_until(void *condition, void *lock, void *self, uint64_t deadline_ns) {
    struct sleeper *me = self;
    join_queue(condition, me);
    pthread_mutex_unlock(lock);
    bool gave_up = false;
    /* The load pairs with the store in sleeper_wake. */
    while (!gave_up && atomic_load_explicit(&me->asleep, memory_order_acquire)) {
        if (sleep_on(&me->asleep, 1, deadline_ns)) continue;
        gave_up = leave_queue(condition, me);
        deadline_ns = NO_DEADLINE;
    }
    pthread_mutex_lock(lock);
    if (!gave_up && me->next) sleeper_wake(me->next);
    return !gave_up;
}

static void wait_for_ever(void *condition, void *lock, void *self) {
    wait_until(condition, lock, self, NO_DEADLINE);
}

/* A waiter joins the queue before it releases the lock, so the first look cannot miss it. */
static void wake(struct condition *condition, bool wakes_all) {
    if (!first_of(condition)) return;
    pthread_mutex_lock(&condition->guard);
    struct sleeper *head = first_of(condition), *rest = head && !wakes_all ? head->next : NULL;
    link_after(condition, NULL, rest);
    if (rest)
        head->next = NULL;
    else
        condition->last = NULL;
    pthread_mutex_unlock(&condition->guard);
    if (head) sleeper_wake(head);
}

static void wake_one(void *condition, void *lock, void *self) {
    wake(condition, false);
}

static void wake_all(void *condition, void *lock, void *self) {
    wake(condition, true);
}

LOCKBENCH_LOCK(.name = "queue-condition", .summary = "Waiters queue, and wake each other",
               .waits = "sleeps", POSIX_PLAIN_MUTEX_MEMBERS, .thread_size = sizeof(struct sleeper),
               .one_self_per_thread = true, .condition_init = init,
               .condition_size = sizeof(struct condition), .condition_wait = wait_for_ever,
               .condition_wait_until = wait_until, .condition_signal = wake_one,
               .condition_broadcast = wake_all);
