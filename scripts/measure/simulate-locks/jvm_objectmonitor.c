/* What lockhammer's jvm_objectmonitor does, which follows OpenJDK 9. A thread spins for a length
 * that adapts, and then joins a stack of arrivals and sleeps. A release wakes the head of a list
 * that it refills from that stack, unless some thread is known to be awake and trying. */
#include "sleeping.h"

enum { FIRST_TRIES = 11, LEAST_SPINS = 1000, MOST_SPINS = 5000, REWARD = 100, PENALTY = 200 };

struct waiter {
    _Atomic(struct waiter *) next;
    bool is_listed;
    atomic_int permits;
    atomic_uint mutex, condition;
    bool is_parked;
};

struct monitor {
    _Atomic(struct waiter *) owner, list, arrivals, heir, watchman;
    atomic_int spins, contenders;
};

#define PEEK(word) atomic_load_explicit(&(word), memory_order_relaxed)
#define PUT(word, value) atomic_store_explicit(&(word), value, memory_order_release)

static bool swap_from_none(_Atomic(struct waiter *) *word, struct waiter *me) {
    struct waiter *none = NULL;
    return atomic_compare_exchange_strong(word, &none, me);
}

static bool try_lock(struct monitor *monitor, struct waiter *me) {
    return !PEEK(monitor->owner) && swap_from_none(&monitor->owner, me);
}

static bool reward(struct monitor *monitor) {
    int spins = PEEK(monitor->spins);
    if (spins < MOST_SPINS)
        PUT(monitor->spins, (spins < LEAST_SPINS ? LEAST_SPINS : spins) + REWARD);
    return true;
}

static bool stop_being_heir(struct monitor *monitor, const struct waiter *me) {
    if (PEEK(monitor->heir) != me) return false;
    PUT(monitor->heir, NULL);
    return true;
}

/* It gives up when it loses a race, or sees the owner change. The port has no spin hint, and takes
 * the penalty in every round. */
static bool spin(struct monitor *monitor, struct waiter *me) {
    for (int i = 0; i < FIRST_TRIES; i++)
        if (try_lock(monitor, me)) return reward(monitor);
    int left = PEEK(monitor->spins);
    if (left <= 0) return false;
    for (const struct waiter *first_owner = NULL; left > 0; left--) {
        if (!PEEK(monitor->heir)) PUT(monitor->heir, me);
        const struct waiter *owner = PEEK(monitor->owner);
        if (!owner && swap_from_none(&monitor->owner, me)) {
            stop_being_heir(monitor, me);
            return reward(monitor);
        }
        if (!owner || (first_owner && owner != first_owner)) break;
        first_owner = owner;
        int spins = PEEK(monitor->spins);
        if (spins > 0) PUT(monitor->spins, spins > PENALTY ? spins - PENALTY : 0);
    }
    if (!stop_being_heir(monitor, me)) return false;
    atomic_thread_fence(memory_order_seq_cst);
    return try_lock(monitor, me);
}

/* The port takes a watchman's deadline from the wrong clock, so that it has always passed. */
static void park(struct waiter *me, bool is_watchman) {
    if (atomic_fetch_sub(&me->permits, 1) > 0) return;
    mutex_lock(&me->mutex);
    me->is_parked = true;
    if (is_watchman) lb_futex_wait_until(&me->condition, PEEK(me->condition), 1);
    while (!is_watchman && PEEK(me->permits) < 0) condition_wait(&me->condition, &me->mutex);
    me->is_parked = false;
    PUT(me->permits, 0);
    mutex_unlock(&me->mutex);
}

static void unpark(struct waiter *waiter) {
    if (atomic_exchange(&waiter->permits, 1) >= 0) return;
    mutex_lock(&waiter->mutex);
    bool is_parked = waiter->is_parked;
    mutex_unlock(&waiter->mutex);
    if (is_parked) condition_signal(&waiter->condition, 1);
}

/* Only the owner does this. */
static void unlink_waiter(struct monitor *monitor, struct waiter *me) {
    _Atomic(struct waiter *) *link = me->is_listed ? &monitor->list : &monitor->arrivals;
    struct waiter *first = me;
    if (!me->is_listed && atomic_compare_exchange_strong(link, &first, PEEK(me->next))) return;
    while (PEEK(*link) != me) link = &PEEK(*link)->next;
    PUT(*link, PEEK(me->next));
}

static void queue_and_sleep(struct monitor *monitor, struct waiter *me) {
    struct waiter *next = NULL;
    me->is_listed = false;
    PUT(me->permits, 0);
    for (;;) {
        next = PEEK(monitor->arrivals);
        PUT(me->next, next);
        if (atomic_compare_exchange_strong(&monitor->arrivals, &next, me)) break;
        if (try_lock(monitor, me)) return;
    }
    if (!next && !PEEK(monitor->list)) swap_from_none(&monitor->watchman, me);
    while (!try_lock(monitor, me)) {
        park(me, PEEK(monitor->watchman) == me);
        if (try_lock(monitor, me) || spin(monitor, me)) break;
        stop_being_heir(monitor, me);
        atomic_thread_fence(memory_order_seq_cst);
    }
    unlink_waiter(monitor, me);
    stop_being_heir(monitor, me);
    if (PEEK(monitor->watchman) == me) atomic_store(&monitor->watchman, NULL);
}

static void acquire(void *lock, void *self) {
    struct monitor *monitor = lock;
    if (swap_from_none(&monitor->owner, self) || spin(monitor, self)) return;
    atomic_fetch_add(&monitor->contenders, 1);
    if (!try_lock(monitor, self) && !spin(monitor, self)) queue_and_sleep(monitor, self);
    atomic_fetch_sub(&monitor->contenders, 1);
}

/* Returns the waiter to wake, or NULL if the owner must look again. */
static struct waiter *next_heir(struct monitor *monitor) {
    if (PEEK(monitor->list) || !PEEK(monitor->arrivals)) return PEEK(monitor->list);
    struct waiter *first = atomic_exchange(&monitor->arrivals, NULL);
    PUT(monitor->list, first);
    for (struct waiter *waiter = first; waiter; waiter = PEEK(waiter->next))
        waiter->is_listed = true;
    return PEEK(monitor->heir) ? NULL : first;
}

static void release(void *lock, void *self) {
    struct monitor *monitor = lock;
    struct waiter *heir = NULL;
    PUT(monitor->watchman, NULL);
    while (!heir) {
        atomic_store(&monitor->owner, NULL);
        if ((!PEEK(monitor->list) && !PEEK(monitor->arrivals)) || PEEK(monitor->heir)) return;
        if (!swap_from_none(&monitor->owner, self)) return;
        heir = next_heir(monitor);
    }
    PUT(monitor->heir, heir);
    atomic_store(&monitor->owner, NULL);
    unpark(heir);
}

LOCKBENCH_LOCK(.name = "jvm_objectmonitor", .size = sizeof(struct monitor),
               .thread_size = sizeof(struct waiter), .acquire = acquire, .release = release);
