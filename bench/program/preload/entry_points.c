/* The pthread and C11 functions that a preloaded library puts in place of glibc's. */
#include "program/preload/hooks.h"
#include "program/preload/redirect.h"

#include <errno.h>
#include <threads.h>

/* The most frequent calls get everything inlined, apart from what is marked as rare. */
#define FREQUENT __attribute__((flatten))

static const struct wait_limit FOR_EVER = {WAIT_FOR_EVER}, NEVER = {WAIT_NEVER};

static struct wait_limit until(const struct timespec *deadline) {
    return (struct wait_limit){WAIT_UNTIL, CLOCK_REALTIME, deadline};
}

static struct wait_limit until_on(clockid_t clock, const struct timespec *deadline) {
    return (struct wait_limit){WAIT_UNTIL_ON_CLOCK, clock, deadline};
}

IN_ENTRY_POINT int take(void *lock, enum access access, struct wait_limit limit) {
    struct lock_request request = {access, limit, THE_CALLER};
    if (belongs_to_loader(lock)) return glibc_acquire(lock, &request);
    ensure_started();
    return on_acquire(lock, &request);
}

IN_ENTRY_POINT int give_back(void *lock, enum access access) {
    if (belongs_to_loader(lock)) return glibc_release(lock, access);
    ensure_started();
    return on_release(lock, access);
}

IN_ENTRY_POINT int wait_on(void *condition, void *mutex, bool old_layout, struct wait_limit limit) {
    ensure_started();
    return on_condition_wait(&(struct condition_wait){condition, old_layout, limit, THE_CALLER},
                             mutex);
}

IN_ENTRY_POINT int wake(void *condition, bool old_layout, bool all) {
    ensure_started();
    before_condition_wake(condition, all, THE_CALLER);
    return glibc_condition_wake(condition, old_layout, all);
}

FREQUENT static int our_mutex_lock(pthread_mutex_t *mutex) {
    return take(mutex, ACCESS_MUTEX, FOR_EVER);
}

FREQUENT static int our_mutex_trylock(pthread_mutex_t *mutex) {
    return take(mutex, ACCESS_MUTEX, NEVER);
}

static int our_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline) {
    return take(mutex, ACCESS_MUTEX, until(deadline));
}

static int our_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
                               const struct timespec *deadline) {
    return take(mutex, ACCESS_MUTEX, until_on(clock, deadline));
}

FREQUENT static int our_mutex_unlock(pthread_mutex_t *mutex) {
    return give_back(mutex, ACCESS_MUTEX);
}

static int our_mutex_destroy(pthread_mutex_t *mutex) {
    ensure_started();
    return on_mutex_destroy(mutex);
}

FREQUENT static int our_rwlock_rdlock(pthread_rwlock_t *lock) {
    return take(lock, ACCESS_READ, FOR_EVER);
}

static int our_rwlock_tryrdlock(pthread_rwlock_t *lock) {
    return take(lock, ACCESS_READ, NEVER);
}

static int our_rwlock_timedrdlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return take(lock, ACCESS_READ, until(deadline));
}

static int our_rwlock_clockrdlock(pthread_rwlock_t *lock, clockid_t clock,
                                  const struct timespec *deadline) {
    return take(lock, ACCESS_READ, until_on(clock, deadline));
}

FREQUENT static int our_rwlock_wrlock(pthread_rwlock_t *lock) {
    return take(lock, ACCESS_WRITE, FOR_EVER);
}

static int our_rwlock_trywrlock(pthread_rwlock_t *lock) {
    return take(lock, ACCESS_WRITE, NEVER);
}

static int our_rwlock_timedwrlock(pthread_rwlock_t *lock, const struct timespec *deadline) {
    return take(lock, ACCESS_WRITE, until(deadline));
}

static int our_rwlock_clockwrlock(pthread_rwlock_t *lock, clockid_t clock,
                                  const struct timespec *deadline) {
    return take(lock, ACCESS_WRITE, until_on(clock, deadline));
}

FREQUENT static int our_rwlock_unlock(pthread_rwlock_t *lock) {
    return give_back(lock, ACCESS_WRITE);
}

FREQUENT static int our_spin_lock(pthread_spinlock_t *lock) {
    return take((void *)lock, ACCESS_SPIN, FOR_EVER);
}

static int our_spin_trylock(pthread_spinlock_t *lock) {
    return take((void *)lock, ACCESS_SPIN, NEVER);
}

FREQUENT static int our_spin_unlock(pthread_spinlock_t *lock) {
    return give_back((void *)lock, ACCESS_SPIN);
}

static int our_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                              const struct timespec *deadline) {
    return wait_on(condition, mutex, false, until_on(clock, deadline));
}

/* Defines the other four functions of a condition variable under one prefix. */
#define CONDITION_FUNCTIONS(prefix, old_layout)                                                    \
    static int prefix##_wait(pthread_cond_t *condition, pthread_mutex_t *mutex) {                  \
        return wait_on(condition, mutex, old_layout, FOR_EVER);                                    \
    }                                                                                              \
    static int prefix##_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,               \
                                  const struct timespec *deadline) {                               \
        return wait_on(condition, mutex, old_layout, until(deadline));                             \
    }                                                                                              \
    static int prefix##_signal(pthread_cond_t *condition) {                                        \
        return wake(condition, old_layout, false);                                                 \
    }                                                                                              \
    static int prefix##_broadcast(pthread_cond_t *condition) {                                     \
        return wake(condition, old_layout, true);                                                  \
    }

/* On x86-64, glibc still has the layout from before its version 2.3.2. */
CONDITION_FUNCTIONS(our_old_cond, true)
CONDITION_FUNCTIONS(our_cond, false)

static int our_cancel(pthread_t thread) {
    ensure_started();
    before_cancel();
    return glibc_cancel(thread);
}

/* glibc's C11 objects are pthread objects, but its C11 functions do not call the ones above. */
static int as_c11(int result) {
    switch (result) {
    case 0: return thrd_success;
    case EBUSY: return thrd_busy;
    case ETIMEDOUT: return thrd_timedout;
    case ENOMEM: return thrd_nomem;
    default: return thrd_error;
    }
}

static int our_mtx_lock(mtx_t *mutex) {
    return as_c11(take(mutex, ACCESS_MUTEX, FOR_EVER));
}

static int our_mtx_trylock(mtx_t *mutex) {
    return as_c11(take(mutex, ACCESS_MUTEX, NEVER));
}

static int our_mtx_timedlock(mtx_t *mutex, const struct timespec *deadline) {
    return as_c11(take(mutex, ACCESS_MUTEX, until(deadline)));
}

static int our_mtx_unlock(mtx_t *mutex) {
    return as_c11(give_back(mutex, ACCESS_MUTEX));
}

static int our_cnd_wait(cnd_t *condition, mtx_t *mutex) {
    return as_c11(wait_on(condition, mutex, false, FOR_EVER));
}

static int our_cnd_timedwait(cnd_t *condition, mtx_t *mutex, const struct timespec *deadline) {
    return as_c11(wait_on(condition, mutex, false, until(deadline)));
}

static int our_cnd_signal(cnd_t *condition) {
    return as_c11(wake(condition, false, false));
}

static int our_cnd_broadcast(cnd_t *condition) {
    return as_c11(wake(condition, false, true));
}

/* Programs that were linked before glibc 2.34 may use the names that begin with two underscores. */
#define WITH_ALIAS(name)                                                                           \
    REDIRECT(pthread_##name, our_##name), REDIRECT(__pthread_##name, our_##name)
#define IN_BOTH_LAYOUTS(name)                                                                      \
    { "pthread_" #name, (any_function *)our_##name, (any_function *)our_old_##name }

const struct redirection lock_redirections[] = {
    WITH_ALIAS(mutex_lock),
    WITH_ALIAS(mutex_trylock),
    REDIRECT(pthread_mutex_timedlock, our_mutex_timedlock),
    REDIRECT(pthread_mutex_clocklock, our_mutex_clocklock),
    WITH_ALIAS(mutex_unlock),
    WITH_ALIAS(mutex_destroy),
    WITH_ALIAS(rwlock_rdlock),
    WITH_ALIAS(rwlock_tryrdlock),
    REDIRECT(pthread_rwlock_timedrdlock, our_rwlock_timedrdlock),
    REDIRECT(pthread_rwlock_clockrdlock, our_rwlock_clockrdlock),
    WITH_ALIAS(rwlock_wrlock),
    WITH_ALIAS(rwlock_trywrlock),
    REDIRECT(pthread_rwlock_timedwrlock, our_rwlock_timedwrlock),
    REDIRECT(pthread_rwlock_clockwrlock, our_rwlock_clockwrlock),
    WITH_ALIAS(rwlock_unlock),
    REDIRECT(pthread_spin_lock, our_spin_lock),
    REDIRECT(pthread_spin_trylock, our_spin_trylock),
    REDIRECT(pthread_spin_unlock, our_spin_unlock),
    REDIRECT(pthread_cond_clockwait, our_cond_clockwait),
    REDIRECT(pthread_cancel, our_cancel),
    REDIRECT(mtx_lock, our_mtx_lock),
    REDIRECT(mtx_trylock, our_mtx_trylock),
    REDIRECT(mtx_timedlock, our_mtx_timedlock),
    REDIRECT(mtx_unlock, our_mtx_unlock),
    REDIRECT(cnd_wait, our_cnd_wait),
    REDIRECT(cnd_timedwait, our_cnd_timedwait),
    REDIRECT(cnd_signal, our_cnd_signal),
    REDIRECT(cnd_broadcast, our_cnd_broadcast),
    IN_BOTH_LAYOUTS(cond_wait),
    IN_BOTH_LAYOUTS(cond_timedwait),
    IN_BOTH_LAYOUTS(cond_signal),
    IN_BOTH_LAYOUTS(cond_broadcast),
    {0},
};
