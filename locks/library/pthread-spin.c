/* The C library's pthread_spinlock_t. Unfair; it never yields.
 * Type: pthread_spinlock_t in <pthread.h>
 */
#include <lockbench.h>
#include <pthread.h>

static int init(void *lock, const struct lb_context *context) {
    return pthread_spin_init(lock, PTHREAD_PROCESS_PRIVATE);
}

static void acquire(void *lock, void *self) {
    pthread_spin_lock(lock);
}

static void release(void *lock, void *self) {
    pthread_spin_unlock(lock);
}

static bool try_acquire(void *lock, void *self) {
    return pthread_spin_trylock(lock) == 0;
}

LOCKBENCH_LOCK(.name = "pthread-spin", .summary = "pthread_spinlock_t", .waits = "spins",
               .size = sizeof(pthread_spinlock_t), .init = init, .acquire = acquire,
               .release = release, .try_acquire = try_acquire);
