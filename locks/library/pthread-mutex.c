/* The C library's default pthread_mutex_t, with its pthread_cond_t. Unfair; in glibc it sleeps
 * without spinning.
 * Type: pthread_mutex_t in <pthread.h>
 */
#include "parts/posix.h"

static int condition_init(void *condition, const struct lb_context *context) {
    return pthread_cond_init(condition, NULL);
}

static void condition_destroy(void *condition, const struct lb_context *context) {
    pthread_cond_destroy(condition);
}

static void condition_wait(void *condition, void *lock, void *self) {
    pthread_cond_wait(condition, lock);
}

static bool condition_wait_until(void *condition, void *lock, void *self, uint64_t deadline_ns) {
    struct timespec deadline = posix_time(deadline_ns);
    return pthread_cond_clockwait(condition, lock, CLOCK_MONOTONIC, &deadline) == 0;
}

static void condition_signal(void *condition, void *lock, void *self) {
    pthread_cond_signal(condition);
}

static void condition_broadcast(void *condition, void *lock, void *self) {
    pthread_cond_broadcast(condition);
}

LOCKBENCH_LOCK(.name = "pthread-mutex", .summary = "pthread_mutex_t and pthread_cond_t",
               .waits = "sleeps", .init = posix_plain_mutex_init, POSIX_MUTEX_MEMBERS,
               .condition_size = sizeof(pthread_cond_t), .condition_init = condition_init,
               .condition_destroy = condition_destroy, .condition_wait = condition_wait,
               .condition_wait_until = condition_wait_until, .condition_signal = condition_signal,
               .condition_broadcast = condition_broadcast);
