/* Stand-ins for the mutexes and spin locks of pthreads and C11. They keep POSIX's promises and no
 * others: any waiter may be the next to get in. What POSIX leaves undefined is a failure. */
#include "simulator/calls/words.h"
#include "system/text.h"

void check_usable(bool is_usable, const char *noun) {
    if (!is_usable)
        fiber_fail(OP_FAIL, text("it uses a %s that is destroyed or was never initialised", noun));
}

/* The word of a lock is its value when free, plus one of these. Zeros are a free mutex, but no
 * spin lock: on x86-64, glibc takes them for a held one. */
enum { HELD = 1, CONTENDED = 2 };
enum { FREE_MUTEX = 0, FREE_SPIN_LOCK = 4 };

static bool lock_word(void *word, uint32_t when_free, uint64_t deadline_ns) {
    if (fiber_world.library_spins && deadline_ns == NEVER) {
        while (PERFORM(.kind = OP_SWAP, .origin = ORIGIN_LIBRARY, .address = word,
                       .size = sizeof(uint32_t), .expected = when_free, .operand = when_free + HELD,
                       .order = ORDER_ACQUIRE, .retries = true) != when_free)
            continue;
        return true;
    }
    if (word_swap(word, when_free, when_free + HELD)) return true;
    bool in_time = true;
    if (fiber_world.follows_glibc && word_load(word, ORDER_RELAXED) == when_free + CONTENDED)
        in_time = word_wait(word, when_free + CONTENDED, deadline_ns);
    while (word_update(word, UPDATE_EXCHANGE, when_free + CONTENDED, ORDER_ACQUIRE) != when_free) {
        if (!in_time) return false;
        in_time = word_wait(word, when_free + CONTENDED, deadline_ns);
    }
    return true;
}

/* Returns whether it was held. */
static bool unlock_word(void *word, uint32_t when_free) {
    uint32_t was = word_update(word, UPDATE_EXCHANGE, when_free, ORDER_RELEASE);
    if (was == when_free + CONTENDED) word_wake(word, 1);
    return was != when_free;
}

/* The members of a mutex are glibc's, whose static initialisers set the kind. */
enum { DESTROYED_KIND = -1 };

static int kind_of(const pthread_mutex_t *mutex) {
    check_usable((unsigned)mutex->__data.__kind <= PTHREAD_MUTEX_ADAPTIVE_NP, "mutex");
    return mutex->__data.__kind;
}

static bool is_mine(const pthread_mutex_t *mutex) {
    return mutex->__data.__owner == (int)running->number + 1;
}

static int take_ownership(pthread_mutex_t *mutex) {
    mutex->__data.__owner = (int)running->number + 1;
    mutex->__data.__count++;
    return 0;
}

static int set_up(pthread_mutex_t *mutex, int kind) {
    model_memset(mutex, 0, sizeof(pthread_mutex_t));
    mutex->__data.__kind = kind;
    return 0;
}

/* All threads are of one process and have one priority, so sharing and inheriting change nothing.
 */
int model_pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes) {
    if (!attributes) return set_up(mutex, PTHREAD_MUTEX_DEFAULT);
    int kind = 0, robustness = 0, protocol = 0;
    plain_read(attributes, sizeof *attributes);
    pthread_mutexattr_gettype(attributes, &kind);
    pthread_mutexattr_getrobust(attributes, &robustness);
    pthread_mutexattr_getprotocol(attributes, &protocol);
    if (robustness != PTHREAD_MUTEX_STALLED) fiber_fail(OP_UNSUPPORTED, "it uses a robust mutex");
    if (protocol == PTHREAD_PRIO_INHERIT && fiber_world.follows_glibc)
        fiber_fail(OP_UNSUPPORTED,
                   "the kernel hands its mutex over by priority, which is not timed");
    if (protocol == PTHREAD_PRIO_PROTECT)
        fiber_fail(OP_UNSUPPORTED, "it uses a mutex with a priority ceiling");
    return set_up(mutex, kind);
}

int model_pthread_mutex_destroy(pthread_mutex_t *mutex) {
    kind_of(mutex);
    if (mutex->__data.__owner) fiber_fail(OP_FAIL, "it destroys a mutex that is held");
    return set_up(mutex, DESTROYED_KIND);
}

static int lock_again(pthread_mutex_t *mutex) {
    running->hidden_changes++;
    return take_ownership(mutex);
}

int model_pthread_mutex_trylock(pthread_mutex_t *mutex) {
    if (kind_of(mutex) == PTHREAD_MUTEX_RECURSIVE && is_mine(mutex)) return lock_again(mutex);
    return word_swap(&mutex->__data.__lock, FREE_MUTEX, HELD) ? take_ownership(mutex) : EBUSY;
}

/* An adaptive mutex spins for twice as long as it has lately had to, and a little more. Since 2.36,
 * glibc on x86-64 pauses ever longer between its looks. Returns whether that got it the mutex. */
static bool spin_adaptively(pthread_mutex_t *mutex, int *spins) {
    enum { LEAST_SPINS = 10, MOST_SPINS = 100, MOST_BACKOFF = 16 };
    void *word = &mutex->__data.__lock;
    int most = 2 * mutex->__data.__spins + LEAST_SPINS;
    unsigned jitter = (unsigned)any_bits();
    for (unsigned backoff = 1;; backoff *= backoff < MOST_BACKOFF ? 2 : 1) {
        unsigned pauses = backoff + jitter % backoff;
        *spins += (int)pauses;
        if (*spins >= most || *spins >= MOST_SPINS) return false;
        while (pauses-- > 0) spin_hint();
        if (word_load(word, ORDER_RELAXED) == FREE_MUTEX && word_swap(word, FREE_MUTEX, HELD))
            return true;
    }
}

static int lock_adaptively(pthread_mutex_t *mutex) {
    if (word_swap(&mutex->__data.__lock, FREE_MUTEX, HELD)) return take_ownership(mutex);
    int spins = 0;
    if (!spin_adaptively(mutex, &spins)) lock_word(&mutex->__data.__lock, FREE_MUTEX, NEVER);
    mutex->__data.__spins = (short)(mutex->__data.__spins + (spins - mutex->__data.__spins) / 8);
    return take_ownership(mutex);
}

/* A bad time is only an error if the caller would have to wait. */
static int lock_until(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline) {
    int kind = kind_of(mutex);
    if (kind == PTHREAD_MUTEX_RECURSIVE && is_mine(mutex)) return lock_again(mutex);
    if (kind == PTHREAD_MUTEX_ERRORCHECK && is_mine(mutex)) return EDEADLK;
    if (kind == PTHREAD_MUTEX_ADAPTIVE_NP && fiber_world.follows_glibc && !deadline)
        return lock_adaptively(mutex);
    if (!read_time_argument(deadline)) return model_pthread_mutex_trylock(mutex) ? EINVAL : 0;
    if (!lock_word(&mutex->__data.__lock, FREE_MUTEX, deadline_at(clock, deadline)))
        return ETIMEDOUT;
    return take_ownership(mutex);
}

int model_pthread_mutex_lock(pthread_mutex_t *mutex) {
    return lock_until(mutex, CLOCK_MONOTONIC, NULL);
}

int model_pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return lock_until(mutex, CLOCK_REALTIME, deadline);
}

int model_pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                                  const struct timespec *deadline) {
    return is_waiting_clock(clock) ? lock_until(mutex, clock, deadline) : EINVAL;
}

int model_pthread_mutex_unlock(pthread_mutex_t *mutex) {
    int kind = kind_of(mutex);
    if (!is_mine(mutex)) {
        if (kind == PTHREAD_MUTEX_RECURSIVE || kind == PTHREAD_MUTEX_ERRORCHECK) return EPERM;
        fiber_fail(OP_FAIL, "it unlocks a mutex that it does not hold");
    }
    if (--mutex->__data.__count > 0) {
        running->hidden_changes++;
        return 0;
    }
    mutex->__data.__owner = 0;
    unlock_word(&mutex->__data.__lock, FREE_MUTEX);
    return 0;
}

int model_mtx_init(mtx_t *mutex, int type) {
    return set_up((void *)mutex, type & mtx_recursive ? PTHREAD_MUTEX_RECURSIVE : 0);
}

int model_mtx_trylock(mtx_t *mutex) {
    return c11_result(model_pthread_mutex_trylock((void *)mutex));
}

int model_mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
    return c11_result(model_pthread_mutex_timedlock((void *)mutex, deadline));
}

int model_mtx_unlock(mtx_t *mutex) {
    return c11_result(model_pthread_mutex_unlock((void *)mutex));
}

static uint32_t *spin_word(pthread_spinlock_t *lock) {
    uint32_t *word = (uint32_t *)lock;
    check_usable(*word - FREE_SPIN_LOCK <= CONTENDED, "spin lock");
    return word;
}

int model_pthread_spin_init(pthread_spinlock_t *lock, int is_shared) {
    STORE_RESULT((uint32_t *)lock, FREE_SPIN_LOCK);
    return 0;
}

int model_pthread_spin_destroy(pthread_spinlock_t *lock) {
    uint32_t *word = spin_word(lock);
    if (*word != FREE_SPIN_LOCK) fiber_fail(OP_FAIL, "it destroys a spin lock that is held");
    STORE_RESULT(word, 0);
    return 0;
}

int model_pthread_spin_lock(pthread_spinlock_t *lock) {
    lock_word(spin_word(lock), FREE_SPIN_LOCK, NEVER);
    return 0;
}

int model_pthread_spin_trylock(pthread_spinlock_t *lock) {
    return word_swap(spin_word(lock), FREE_SPIN_LOCK, FREE_SPIN_LOCK + HELD) ? 0 : EBUSY;
}

int model_pthread_spin_unlock(pthread_spinlock_t *lock) {
    if (!unlock_word(spin_word(lock), FREE_SPIN_LOCK))
        fiber_fail(OP_FAIL, "it unlocks a spin lock that is not held");
    return 0;
}
