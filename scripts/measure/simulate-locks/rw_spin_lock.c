/* What folly's RWSpinLock does. A reader adds itself, and backs out if there is a writer. Nobody
 * pauses, and after 1,000 tries a waiter yields between them. */
#include <lockbench.h>

enum { WRITER = 1, READER = 4, EAGER_TRIES = 1000 };

static unsigned count_try(unsigned tries) {
    if (tries < EAGER_TRIES) return tries + 1;
    lb_yield();
    return tries;
}

static void acquire(void *lock, void *self) {
    for (unsigned tries = 0;; tries = count_try(tries)) {
        unsigned nobody = 0;
        if (atomic_compare_exchange_strong((atomic_uint *)lock, &nobody, WRITER)) return;
    }
}

static void release(void *lock, void *self) {
    atomic_fetch_and((atomic_uint *)lock, ~(unsigned)WRITER);
}

static void release_shared(void *lock, void *self) {
    atomic_fetch_sub((atomic_uint *)lock, READER);
}

static void acquire_shared(void *lock, void *self) {
    for (unsigned tries = 0; atomic_fetch_add((atomic_uint *)lock, READER) & WRITER;
         tries = count_try(tries))
        release_shared(lock, self);
}

LOCKBENCH_LOCK(.name = "rw_spin_lock", .size = sizeof(atomic_uint), .acquire = acquire,
               .release = release, .acquire_shared = acquire_shared,
               .release_shared = release_shared);
