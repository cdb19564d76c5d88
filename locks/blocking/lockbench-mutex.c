/* The project's own mutex. The algorithm is in lockbench-mutex.h, which works without lockbench.
 *
 * Eventually fair: running threads may barge, until a sleeper has waited for about 1 ms. It has no
 * parameters, so that what is timed here is what a program gets. */
#include <lockbench-mutex.h>
#include <lockbench.h>

static void acquire(void *lock, void *self) {
    lb_mutex_lock(lock);
}

static void release(void *lock, void *self) {
    lb_mutex_unlock(lock);
}

static bool try_acquire(void *lock, void *self) {
    return lb_mutex_try_lock(lock);
}

static bool acquire_until(void *lock, void *self, uint64_t deadline_ns) {
    return lb_mutex_lock_until(lock, deadline_ns);
}

LOCKBENCH_LOCK(.name = "lockbench-mutex", .summary = "One header, eventually fair",
               .waits = "spins, sleeps", .sleeps = true, .safe_to_free = true,
               .size = sizeof(struct lb_mutex), .acquire = acquire, .release = release,
               .try_acquire = try_acquire, .acquire_until = acquire_until);
