/* Google's nsync_mu, with its nsync_cv. Running threads may barge, but a thread that loses many
 * times is given its turn. Zeroed memory is an unlocked lock, and a condition variable too.
 * Type: nsync_mu in <nsync_mu.h>
 * Needs: libnsync-dev -lnsync
 */
#include <lockbench.h>
#include <nsync_cv.h>
#include <nsync_mu.h>

static void acquire(void *lock, void *self) {
    nsync_mu_lock(lock);
}

static void release(void *lock, void *self) {
    nsync_mu_unlock(lock);
}

static bool try_acquire(void *lock, void *self) {
    return nsync_mu_trylock(lock);
}

static void acquire_shared(void *lock, void *self) {
    nsync_mu_rlock(lock);
}

static bool try_acquire_shared(void *lock, void *self) {
    return nsync_mu_rtrylock(lock);
}

static void release_shared(void *lock, void *self) {
    nsync_mu_runlock(lock);
}

static void condition_wait(void *condition, void *lock, void *self) {
    nsync_cv_wait(condition, lock);
}

/* nsync has a clock of its own. */
static bool condition_wait_until(void *condition, void *lock, void *self, uint64_t deadline_ns) {
    uint64_t now_ns = lb_now_ns(), left_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    nsync_time left =
        nsync_time_s_ns((time_t)(left_ns / 1000000000), (unsigned)(left_ns % 1000000000));
    return !nsync_cv_wait_with_deadline(condition, lock, nsync_time_add(nsync_time_now(), left),
                                        NULL);
}

static void condition_signal(void *condition, void *lock, void *self) {
    nsync_cv_signal(condition);
}

static void condition_broadcast(void *condition, void *lock, void *self) {
    nsync_cv_broadcast(condition);
}

LOCKBENCH_LOCK(.name = "nsync", .summary = "nsync_mu and nsync_cv", .waits = "sleeps",
               .sleeps = true, .size = sizeof(nsync_mu), .acquire = acquire, .release = release,
               .try_acquire = try_acquire, .acquire_shared = acquire_shared,
               .release_shared = release_shared, .try_acquire_shared = try_acquire_shared,
               .condition_size = sizeof(nsync_cv), .condition_wait = condition_wait,
               .condition_wait_until = condition_wait_until, .condition_signal = condition_signal,
               .condition_broadcast = condition_broadcast);
