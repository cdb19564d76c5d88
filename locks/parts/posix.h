/* Adapters from the lock contract to pthread mutexes and reader-writer locks. */
#pragma once
#include <lockbench.h>
#include <pthread.h>
#include <time.h>

static inline struct timespec posix_time(uint64_t ns) {
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

static inline int posix_mutex_init(void *lock, int type, int protocol) {
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_settype(&attributes, type);
    pthread_mutexattr_setprotocol(&attributes, protocol);
    int result = pthread_mutex_init(lock, &attributes);
    pthread_mutexattr_destroy(&attributes);
    return result;
}

static inline void posix_mutex_destroy(void *lock, const struct lb_context *context) {
    pthread_mutex_destroy(lock);
}

static inline void posix_mutex_acquire(void *lock, void *self) {
    pthread_mutex_lock(lock);
}

static inline void posix_mutex_release(void *lock, void *self) {
    pthread_mutex_unlock(lock);
}

static inline bool posix_mutex_try(void *lock, void *self) {
    return pthread_mutex_trylock(lock) == 0;
}

#define POSIX_MUTEX_MEMBERS                                                                        \
    .size = sizeof(pthread_mutex_t), .destroy = posix_mutex_destroy,                               \
    .acquire = posix_mutex_acquire, .release = posix_mutex_release,                                \
    .try_acquire = posix_mutex_try, .sleeps = true

static inline int posix_plain_mutex_init(void *lock, const struct lb_context *context) {
    return pthread_mutex_init(lock, NULL);
}

/* This is the default mutex with no try, for a contender whose subject is something else. */
#define POSIX_PLAIN_MUTEX_MEMBERS                                                                  \
    .size = sizeof(pthread_mutex_t), .init = posix_plain_mutex_init,                               \
    .destroy = posix_mutex_destroy, .acquire = posix_mutex_acquire,                                \
    .release = posix_mutex_release, .sleeps = true

static inline int posix_rw_init(void *lock, int preference) {
    pthread_rwlockattr_t attributes;
    pthread_rwlockattr_init(&attributes);
    pthread_rwlockattr_setkind_np(&attributes, preference);
    int result = pthread_rwlock_init(lock, &attributes);
    pthread_rwlockattr_destroy(&attributes);
    return result;
}

static inline void posix_rw_destroy(void *lock, const struct lb_context *context) {
    pthread_rwlock_destroy(lock);
}

static inline void posix_rw_write(void *lock, void *self) {
    pthread_rwlock_wrlock(lock);
}

static inline void posix_rw_read(void *lock, void *self) {
    pthread_rwlock_rdlock(lock);
}

static inline void posix_rw_release(void *lock, void *self) {
    pthread_rwlock_unlock(lock);
}

static inline bool posix_rw_try(void *lock, void *self) {
    return pthread_rwlock_trywrlock(lock) == 0;
}

static inline bool posix_rw_try_read(void *lock, void *self) {
    return pthread_rwlock_tryrdlock(lock) == 0;
}

#define POSIX_RW_MEMBERS                                                                           \
    .size = sizeof(pthread_rwlock_t), .destroy = posix_rw_destroy, .acquire = posix_rw_write,      \
    .release = posix_rw_release, .acquire_shared = posix_rw_read,                                  \
    .release_shared = posix_rw_release, .try_acquire = posix_rw_try,                               \
    .try_acquire_shared = posix_rw_try_read, .waits = "sleeps", .sleeps = true
