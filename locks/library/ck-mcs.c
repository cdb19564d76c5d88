/* Concurrency Kit's MCS lock. Strictly FIFO; zeroed memory is an unlocked lock.
 * Type: ck_spinlock_mcs_t in <ck_spinlock.h>
 * Needs: libck-dev -lck
 */
#include <ck_spinlock.h>
#include <lockbench.h>

static void acquire(void *lock, void *self) {
    ck_spinlock_mcs_lock(lock, self);
}

static void release(void *lock, void *self) {
    ck_spinlock_mcs_unlock(lock, self);
}

LOCKBENCH_LOCK(.name = "ck-mcs", .summary = "Concurrency Kit's MCS lock", .waits = "spins",
               .fifo = true, .size = sizeof(ck_spinlock_mcs_t),
               .thread_size = sizeof(ck_spinlock_mcs_context_t), .acquire = acquire,
               .release = release);
