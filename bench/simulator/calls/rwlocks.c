/* The stand-in for pthreads' reader-writer locks. As in glibc, readers come first, unless the lock
 * is of the kind in which a waiting writer keeps new readers out. */
#include "simulator/calls/phased_rwlock.h"
#include "simulator/calls/words.h"

/* The state is glibc's member __readers, and the kind is where its static initialisers put it. Only
 * a lock that prefers writers counts those that wait. */
enum { READER = 1, WAITING_WRITER = 1 << 19, WRITER = 1 << 30 };
enum { READERS = WAITING_WRITER - 1, HOLDERS = READERS | WRITER, DESTROYED_KIND = 99 };

static uint32_t *state_of(pthread_rwlock_t *lock) {
    check_usable(lock->__data.__flags <= PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP,
                 "reader-writer lock");
    return &lock->__data.__readers;
}

static bool is_my_write_lock(const pthread_rwlock_t *lock) {
    return lock->__data.__cur_writer == (int)running->number + 1;
}

/* The thread's record of its read locks on this lock, or an unused one, or NULL. */
static struct read_hold *read_hold_of(const pthread_rwlock_t *lock) {
    struct read_hold *holds = running->data->read_holds, *unused = NULL;
    for (struct read_hold *hold = holds; hold < holds + MAX_READ_LOCKS_HELD; hold++) {
        if (hold->count > 0 && hold->lock == lock) return hold;
        if (hold->count == 0) unused = hold;
    }
    return unused;
}

static int set_up(pthread_rwlock_t *lock, int kind) {
    model_memset(lock, 0, sizeof *lock);
    lock->__data.__flags = (unsigned)kind;
    return 0;
}

int model_pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes) {
    int kind = PTHREAD_RWLOCK_DEFAULT_NP;
    if (attributes) {
        plain_read(attributes, sizeof *attributes);
        pthread_rwlockattr_getkind_np(attributes, &kind);
    }
    return set_up(lock, kind);
}

int model_pthread_rwlock_destroy(pthread_rwlock_t *lock) {
    if (*state_of(lock) && (!fiber_world.follows_glibc || phased_is_in_use(lock)))
        fiber_fail(OP_FAIL, "it destroys a reader-writer lock that is in use");
    return set_up(lock, DESTROYED_KIND);
}

static int enter_as_reader(uint32_t *word, bool waits, uint64_t deadline_ns) {
    for (;;) {
        uint32_t state = word_load(word, ORDER_SEQ_CST);
        if (state == READERS)
            fiber_fail(OP_UNSUPPORTED, "it holds more read locks at once than are modelled");
        if (state < READERS && word_swap(word, state, state + READER)) return 0;
        if (state < READERS) continue;
        if (!waits) return EBUSY;
        if (!word_wait(word, state, deadline_ns)) return ETIMEDOUT;
    }
}

static int enter_as_writer(uint32_t *word, bool is_preferred, bool waits, uint64_t deadline_ns) {
    for (uint32_t my_count = 0;;) {
        uint32_t state = word_load(word, ORDER_SEQ_CST);
        if (!(state & HOLDERS)) {
            if (word_swap(word, state, state - my_count + WRITER)) return 0;
        } else if (!waits) {
            return EBUSY;
        } else if (is_preferred && !my_count) {
            my_count = WAITING_WRITER;
            word_update(word, UPDATE_ADD, my_count, ORDER_RELAXED);
        } else if (!word_wait(word, state, deadline_ns)) {
            if (!my_count) return ETIMEDOUT;
            word_update(word, UPDATE_SUB, my_count, ORDER_RELAXED);
            word_wake(word, INT32_MAX);
            return ETIMEDOUT;
        }
    }
}

static int enter(pthread_rwlock_t *lock, bool writes, bool waits, uint64_t deadline_ns) {
    uint32_t *word = state_of(lock);
    bool prefers_writers = lock->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
    if (waits && is_my_write_lock(lock)) return EDEADLK;
    if (!fiber_world.follows_glibc)
        return writes ? enter_as_writer(word, prefers_writers, waits, deadline_ns)
                      : enter_as_reader(word, waits, deadline_ns);
    if (deadline_ns != NEVER)
        fiber_fail(OP_UNSUPPORTED, "it gives a reader-writer lock a timeout, which is not timed");
    return (writes ? phased_write_lock : phased_read_lock)(lock, waits) ? 0 : EBUSY;
}

static int take_for_reading(pthread_rwlock_t *lock, bool waits, uint64_t deadline_ns) {
    struct read_hold *hold = read_hold_of(lock);
    if (!hold) fiber_fail(OP_UNSUPPORTED, "it holds more read locks at once than are modelled");
    int problem = enter(lock, false, waits, deadline_ns);
    if (!problem) *hold = (struct read_hold){lock, hold->count + 1};
    return problem;
}

static int take_for_writing(pthread_rwlock_t *lock, bool waits, uint64_t deadline_ns) {
    int problem = enter(lock, true, waits, deadline_ns);
    if (!problem) lock->__data.__cur_writer = (int)running->number + 1;
    return problem;
}

int model_pthread_rwlock_rdlock(pthread_rwlock_t *lock) {
    return take_for_reading(lock, true, NEVER);
}

int model_pthread_rwlock_wrlock(pthread_rwlock_t *lock) {
    return take_for_writing(lock, true, NEVER);
}

int model_pthread_rwlock_tryrdlock(pthread_rwlock_t *lock) {
    return take_for_reading(lock, false, NEVER);
}

int model_pthread_rwlock_trywrlock(pthread_rwlock_t *lock) {
    return take_for_writing(lock, false, NEVER);
}

int model_pthread_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                     const struct timespec *deadline) {
    if (!is_waiting_clock(clock) || !read_time_argument(deadline)) return EINVAL;
    return take_for_reading(lock, true, deadline_at(clock, deadline));
}

int model_pthread_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                     const struct timespec *deadline) {
    if (!is_waiting_clock(clock) || !read_time_argument(deadline)) return EINVAL;
    return take_for_writing(lock, true, deadline_at(clock, deadline));
}

int model_pthread_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return model_pthread_rwlock_clockrdlock(lock, CLOCK_REALTIME, deadline);
}

int model_pthread_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return model_pthread_rwlock_clockwrlock(lock, CLOCK_REALTIME, deadline);
}

int model_pthread_rwlock_unlock(pthread_rwlock_t *lock) {
    uint32_t *word = state_of(lock), share = is_my_write_lock(lock) ? WRITER : READER;
    struct read_hold *hold = read_hold_of(lock);
    if (share == WRITER)
        lock->__data.__cur_writer = 0;
    else if (hold && hold->count > 0)
        hold->count--;
    else
        fiber_fail(OP_FAIL, "it unlocks a reader-writer lock that it does not hold");
    if (fiber_world.follows_glibc)
        (share == WRITER ? phased_write_unlock : phased_read_unlock)(lock);
    else if ((word_update(word, UPDATE_SUB, share, ORDER_RELEASE) & HOLDERS) == share)
        word_wake(word, INT32_MAX);
    return 0;
}
