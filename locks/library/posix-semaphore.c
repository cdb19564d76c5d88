/* The C library's sem_t. Unfair. A signal can interrupt its waits, so they are retried.
 * Type: sem_t in <semaphore.h>
 */
#include "parts/posix.h"

#include <errno.h>
#include <semaphore.h>

static int init(void *lock, const struct lb_context *context) {
    return sem_init(lock, 0, context->permits) == 0 ? 0 : errno;
}

static void acquire(void *lock, void *self) {
    while (sem_wait(lock) != 0) continue;
}

static bool try_acquire(void *lock, void *self) {
    return sem_trywait(lock) == 0;
}

static bool acquire_until(void *lock, void *self, uint64_t deadline_ns) {
    struct timespec deadline = posix_time(deadline_ns);
    while (sem_clockwait(lock, CLOCK_MONOTONIC, &deadline) != 0)
        if (errno != EINTR) return false;
    return true;
}

static void release(void *lock, void *self) {
    sem_post(lock);
}

static void release_n(void *lock, void *self, unsigned permits) {
    for (; permits > 0; permits--) sem_post(lock);
}

LOCKBENCH_LOCK(.name = "posix-semaphore", .summary = "POSIX sem_t", .waits = "sleeps",
               .sleeps = true, .size = sizeof(sem_t), .init = init, .acquire = acquire,
               .release = release, .release_n = release_n, .try_acquire = try_acquire,
               .acquire_until = acquire_until);
