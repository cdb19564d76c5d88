/* Concurrency Kit's ticket lock. Strictly FIFO; zeroed memory is an unlocked lock.
 * Type: ck_spinlock_ticket_t in <ck_spinlock.h>
 * Needs: libck-dev -lck
 */
#include <ck_spinlock.h>
#include <lockbench.h>

static void acquire(void *lock, void *self) {
    ck_spinlock_ticket_lock(lock);
}

static void release(void *lock, void *self) {
    ck_spinlock_ticket_unlock(lock);
}

LOCKBENCH_LOCK(.name = "ck-ticket", .summary = "Concurrency Kit's ticket lock", .waits = "spins",
               .fifo = true, .size = sizeof(ck_spinlock_ticket_t), .acquire = acquire,
               .release = release);
