/* The algorithm of glibc's reader-writer lock since 2.25, which is Torvald Riegel's, for a driver
 * that times the threads. It keeps no books, and has no timeouts. */
#pragma once
#include <pthread.h>
#include <stdbool.h>

/* These two return false if they would have had to wait, and `waits` is false. */
bool phased_read_lock(pthread_rwlock_t *lock, bool waits);
bool phased_write_lock(pthread_rwlock_t *lock, bool waits);
void phased_read_unlock(pthread_rwlock_t *lock);
void phased_write_unlock(pthread_rwlock_t *lock);
bool phased_is_in_use(const pthread_rwlock_t *lock);
