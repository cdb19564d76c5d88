/* The project's own condition variable, on its own mutex. Both are in lockbench-mutex.h, which
 * works without lockbench.
 *
 * All waiters sleep on one counter, as in sequence-condition. They also count themselves, so a
 * signal for which nobody waits does not call the kernel. */
#include <lockbench-mutex.h>
#include <lockbench.h>

static void acquire(void *lock, void *self) {
    lb_mutex_lock(lock);
}

static void release(void *lock, void *self) {
    lb_mutex_unlock(lock);
}

static void wait_for_ever(void *condition, void *lock, void *self) {
    lb_cond_wait(condition, lock);
}

static bool wait_until(void *condition, void *lock, void *self, uint64_t deadline_ns) {
    return lb_cond_wait_until(condition, lock, deadline_ns);
}

static void wake_one(void *condition, void *lock, void *self) {
    lb_cond_signal(condition);
}

static void wake_all(void *condition, void *lock, void *self) {
    lb_cond_broadcast(condition);
}

LOCKBENCH_LOCK(.name = "lockbench-condition", .summary = "lb_cond, on lockbench-mutex",
               .waits = "spins, sleeps", .sleeps = true, .size = sizeof(struct lb_mutex),
               .acquire = acquire, .release = release, .condition_size = sizeof(struct lb_cond),
               .condition_wait = wait_for_ever, .condition_wait_until = wait_until,
               .condition_signal = wake_one, .condition_broadcast = wake_all);
