/* Finds and calls the C library's own lock functions, which ours hide from the program. */
#include "program/preload/hooks.h"
#include "program/preload/redirect.h"

#include <stddef.h>

typedef int plain_call(void *object);
typedef int timed_call(void *lock, const struct timespec *deadline);
typedef int clock_call(void *lock, clockid_t clock, const struct timespec *deadline);

static struct {
    plain_call *acquire, *try_acquire, *release;
    timed_call *until;
    clock_call *until_on_clock;
} locks[ACCESS_SPIN + 1];

static struct {
    int (*wait)(pthread_cond_t *, pthread_mutex_t *);
    int (*until)(pthread_cond_t *, pthread_mutex_t *, const struct timespec *);
    plain_call *signal, *broadcast;
} conditions[2]; /* indexed by `old_layout` */

static int (*condition_until_on_clock)(pthread_cond_t *, pthread_mutex_t *, clockid_t,
                                       const struct timespec *);
static plain_call *mutex_destroy;
static int (*cancel)(pthread_t);
static int (*register_atfork)(void (*)(void), void (*)(void), void (*)(void), void *);

static void find(void *function, const char *name) {
    find_in_glibc(function, name, SYMBOL_CURRENT);
}

static void find_conditions(bool old_layout) {
    enum symbol_age age = old_layout ? SYMBOL_OUTDATED : SYMBOL_CURRENT;
    find_in_glibc(&conditions[old_layout].wait, "pthread_cond_wait", age);
    find_in_glibc(&conditions[old_layout].until, "pthread_cond_timedwait", age);
    find_in_glibc(&conditions[old_layout].signal, "pthread_cond_signal", age);
    find_in_glibc(&conditions[old_layout].broadcast, "pthread_cond_broadcast", age);
}

void glibc_find_functions(void) {
    find(&locks[ACCESS_MUTEX].release, "pthread_mutex_unlock");
    find(&locks[ACCESS_MUTEX].acquire, "pthread_mutex_lock");
    find(&locks[ACCESS_MUTEX].try_acquire, "pthread_mutex_trylock");
    find(&locks[ACCESS_MUTEX].until, "pthread_mutex_timedlock");
    find(&locks[ACCESS_MUTEX].until_on_clock, "pthread_mutex_clocklock");
    find(&locks[ACCESS_READ].release, "pthread_rwlock_unlock");
    find(&locks[ACCESS_READ].acquire, "pthread_rwlock_rdlock");
    find(&locks[ACCESS_READ].try_acquire, "pthread_rwlock_tryrdlock");
    find(&locks[ACCESS_READ].until, "pthread_rwlock_timedrdlock");
    find(&locks[ACCESS_READ].until_on_clock, "pthread_rwlock_clockrdlock");
    find(&locks[ACCESS_WRITE].release, "pthread_rwlock_unlock");
    find(&locks[ACCESS_WRITE].acquire, "pthread_rwlock_wrlock");
    find(&locks[ACCESS_WRITE].try_acquire, "pthread_rwlock_trywrlock");
    find(&locks[ACCESS_WRITE].until, "pthread_rwlock_timedwrlock");
    find(&locks[ACCESS_WRITE].until_on_clock, "pthread_rwlock_clockwrlock");
    find(&locks[ACCESS_SPIN].release, "pthread_spin_unlock");
    find(&locks[ACCESS_SPIN].acquire, "pthread_spin_lock");
    find(&locks[ACCESS_SPIN].try_acquire, "pthread_spin_trylock");
    find(&mutex_destroy, "pthread_mutex_destroy");
    find(&condition_until_on_clock, "pthread_cond_clockwait");
    find(&cancel, "pthread_cancel");
    find(&register_atfork, "__register_atfork");
    find_conditions(false);
    find_conditions(true);
}

int glibc_acquire(void *lock, const struct lock_request *request) {
    const struct wait_limit *limit = &request->limit;
    if (limit->patience == WAIT_FOR_EVER) return locks[request->access].acquire(lock);
    if (limit->patience == WAIT_NEVER) return glibc_try(lock, request->access);
    if (limit->patience == WAIT_UNTIL) return locks[request->access].until(lock, limit->deadline);
    return locks[request->access].until_on_clock(lock, limit->clock, limit->deadline);
}

int glibc_try(void *lock, enum access access) {
    return locks[access].try_acquire(lock);
}

int glibc_release(void *lock, enum access access) {
    return locks[access].release(lock);
}

void glibc_mutex_lock(pthread_mutex_t *mutex) {
    locks[ACCESS_MUTEX].acquire(mutex);
}

void glibc_mutex_unlock(pthread_mutex_t *mutex) {
    locks[ACCESS_MUTEX].release(mutex);
}

int glibc_mutex_destroy(pthread_mutex_t *mutex) {
    return mutex_destroy(mutex);
}

int glibc_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex) {
    const struct wait_limit *limit = &wait->limit;
    if (limit->patience == WAIT_FOR_EVER)
        return conditions[wait->old_layout].wait(wait->condition, mutex);
    if (limit->patience == WAIT_UNTIL)
        return conditions[wait->old_layout].until(wait->condition, mutex, limit->deadline);
    return condition_until_on_clock(wait->condition, mutex, limit->clock, limit->deadline);
}

int glibc_condition_wake(pthread_cond_t *condition, bool old_layout, bool all) {
    if (all) return conditions[old_layout].broadcast(condition);
    return conditions[old_layout].signal(condition);
}

int glibc_cancel(pthread_t thread) {
    return cancel(thread);
}

int glibc_register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                          void *module) {
    return register_atfork(prepare, parent, child, module);
}

bool limit_is_valid(struct wait_limit limit) {
    if (!limit.deadline) return true;
    if (limit.clock != CLOCK_REALTIME && limit.clock != CLOCK_MONOTONIC) return false;
    return limit.deadline->tv_nsec >= 0 && limit.deadline->tv_nsec < 1000000000;
}
