/* A mutex with a designated waker, after the exclusive mode of nsync's mutex (internal/mu.c in
 * github.com/google/nsync). It leaves out nsync's readers and conditions.
 *
 * Not FIFO, but nobody starves: running threads may barge, until one sleeper has been woken 30
 * times in vain. Waiters do not spin for the lock. While a woken thread is on its way, releases
 * wake no other. The lock may be freed right after a release.
 *
 * HELD          somebody holds the lock
 * QUEUE_LOCKED  somebody is changing the queue of sleepers
 * WAITING       the queue is not empty, or will not be once it is unlocked
 * WAKER         one thread has been woken, and has neither taken the lock nor queued again
 * LONG_WAIT     the first sleeper has lost too often, so only a woken thread may take the lock */
#include "parts/park.h"

enum { HELD = 1, QUEUE_LOCKED = 2, WAITING = 4, WAKER = 8, LONG_WAIT = 16 };
enum { PAUSES_BEFORE_YIELDING = 7 };

struct mutex {
    atomic_uint word;
    struct sleeper *last; /* The queue is a ring, so the first sleeper follows the last. */
};

static int64_t patience;

static int init(void *lock, const struct lb_context *context) {
    patience = context->params[0];
    return 0;
}

static unsigned look(struct mutex *mutex) {
    return atomic_load_explicit(&mutex->word, memory_order_relaxed);
}

/* Taking the lock or the queue pairs with the change that gave it up. */
static bool change(struct mutex *mutex, unsigned from, unsigned to) {
    return atomic_compare_exchange_strong_explicit(&mutex->word, &from, to, memory_order_acq_rel,
                                                   memory_order_relaxed);
}

/* Returns the next number of attempts, which stops rising once it makes no difference. */
static unsigned delay(unsigned attempts) {
    if (attempts == PAUSES_BEFORE_YIELDING) {
        lb_yield();
        return attempts;
    }
    lb_pause();
    return attempts + 1;
}

/* The caller has locked the queue. */
static void queue_and_sleep(struct mutex *mutex, struct sleeper *me, bool goes_first) {
    struct sleeper *last = mutex->last;
    sleeper_prepare(me);
    me->next = last ? last->next : me;
    if (last) last->next = me;
    if (!last || !goes_first) mutex->last = me;
    atomic_fetch_sub_explicit(&mutex->word, QUEUE_LOCKED, memory_order_release);
    sleeper_wait(me);
}

static void acquire_slowly(struct mutex *mutex, struct sleeper *me) {
    int64_t wake_ups = 0;
    for (unsigned attempts = 0;;) {
        unsigned blocking = wake_ups ? HELD : HELD | LONG_WAIT;
        unsigned waker = wake_ups ? WAKER : 0;
        unsigned long_wait = wake_ups >= patience ? LONG_WAIT : 0;
        unsigned old = look(mutex);
        if (!(old & blocking)) {
            if (change(mutex, old, (old | HELD) & ~(waker | long_wait))) return;
        } else if (!(old & QUEUE_LOCKED) &&
                   change(mutex, old, (old | QUEUE_LOCKED | WAITING | long_wait) & ~waker)) {
            queue_and_sleep(mutex, me, wake_ups > 0);
            wake_ups++;
            attempts = 0;
            continue;
        }
        attempts = delay(attempts);
    }
}

static bool try_acquire(void *lock, void *self) {
    if (change(lock, 0, HELD)) return true;
    unsigned old = look(lock);
    return !(old & (HELD | LONG_WAIT)) && change(lock, old, old | HELD);
}

static void acquire(void *lock, void *self) {
    if (!try_acquire(lock, self)) acquire_slowly(lock, self);
}

/* The caller has locked the queue and set WAKER. So nobody else wakes the first sleeper, and the
 * lock cannot be freed before that one has had it. */
static void wake_first(struct mutex *mutex) {
    struct sleeper *first = mutex->last->next;
    unsigned cleared = QUEUE_LOCKED;
    if (first == mutex->last) {
        mutex->last = NULL;
        cleared |= WAITING;
    } else {
        mutex->last->next = first->next;
    }
    atomic_fetch_sub_explicit(&mutex->word, cleared, memory_order_release);
    sleeper_wake(first);
}

static void release(void *lock, void *self) {
    if (change(lock, HELD, 0)) return;
    for (unsigned attempts = 0;;) {
        unsigned old = look(lock);
        if (!(old & WAITING) || old & WAKER) {
            if (change(lock, old, old - HELD)) return;
        } else if (!(old & QUEUE_LOCKED) && change(lock, old, old - HELD + QUEUE_LOCKED + WAKER)) {
            wake_first(lock);
            return;
        }
        attempts = delay(attempts);
    }
}

static const struct lb_param params[] = {
    {"patience", "wake-ups in vain before barging stops", 30, 1, 1000000}, {0}};

LOCKBENCH_LOCK(.name = "designated-waker", .summary = "After nsync: one woken thread at a time",
               .waits = "sleeps", .sleeps = true, .safe_to_free = true,
               .size = sizeof(struct mutex), .thread_size = sizeof(struct sleeper),
               .one_self_per_thread = true, .params = params, .init = init, .acquire = acquire,
               .release = release, .try_acquire = try_acquire);
