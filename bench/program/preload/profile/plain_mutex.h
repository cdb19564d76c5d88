/* Takes and releases glibc's default mutex without calling glibc, in step with its own functions.
 *
 * A program whose holds last a few nanoseconds slows down by far more than whatever is added to
 * them, since its threads then meet more often. This saves the second call on either side of each
 * hold, and lets a waiter read the clock before it has the lock instead of after. */
#pragma once
#include "program/preload/hooks.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The states of the lock's word, as in "Futexes Are Tricky" by Drepper. */
enum { WORD_FREE, WORD_HELD, WORD_AWAITED };
enum { KIND_NO_ELISION = 512 };

static inline bool mutex_is_plain(const pthread_mutex_t *mutex) {
    return (mutex_kind(mutex) & ~KIND_NO_ELISION) == PTHREAD_MUTEX_NORMAL;
}

static inline void plain_mutex_own(pthread_mutex_t *mutex, pid_t thread) {
    mutex->__data.__owner = thread;
    mutex->__data.__nusers++;
}

static inline bool plain_mutex_try(pthread_mutex_t *mutex) {
    int expected = WORD_FREE;
    return __atomic_compare_exchange_n(&mutex->__data.__lock, &expected, WORD_HELD, false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* After this fails, the holder will wake a sleeper. */
static inline bool plain_mutex_try_as_waiter(pthread_mutex_t *mutex) {
    return __atomic_exchange_n(&mutex->__data.__lock, WORD_AWAITED, __ATOMIC_ACQUIRE) == WORD_FREE;
}

RARE static void plain_mutex_call_kernel(pthread_mutex_t *mutex, int operation, int value) {
    int saved_errno = errno;
    syscall(SYS_futex, &mutex->__data.__lock, operation, value, NULL);
    errno = saved_errno;
}

static inline void plain_mutex_sleep(pthread_mutex_t *mutex) {
    plain_mutex_call_kernel(mutex, FUTEX_WAIT_PRIVATE, WORD_AWAITED);
}

static inline void plain_mutex_release(pthread_mutex_t *mutex) {
    mutex->__data.__owner = 0;
    mutex->__data.__nusers--;
    if (__atomic_exchange_n(&mutex->__data.__lock, WORD_FREE, __ATOMIC_RELEASE) == WORD_AWAITED)
        plain_mutex_call_kernel(mutex, FUTEX_WAKE_PRIVATE, 1);
}

/* Whether this glibc leaves a mutex as the functions above do. One that elides locks does not. */
static inline bool plain_mutex_matches_glibc(void) {
    pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    glibc_mutex_lock(&mutex);
    bool matches = mutex_is_plain(&mutex) && mutex.__data.__lock == WORD_HELD &&
                   mutex.__data.__owner == this_thread_id() && mutex.__data.__nusers == 1;
    glibc_mutex_unlock(&mutex);
    return matches;
}
