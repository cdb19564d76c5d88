/* What lockhammer's cas_rw_lock does. It has only readers, who count themselves in by a
 * compare-and-swap and out by an add. They exclude nobody, so it runs only with --lines=0. */
#include <lockbench.h>

static void acquire(void *lock, void *self) {
    atomic_ulong *readers = lock;
    for (;;) {
        unsigned long seen = atomic_load_explicit(readers, memory_order_relaxed);
        if (atomic_compare_exchange_strong(readers, &seen, seen + 1)) return;
    }
}

static void release(void *lock, void *self) {
    atomic_fetch_sub_explicit((atomic_ulong *)lock, 1, memory_order_release);
}

LOCKBENCH_LOCK(.name = "cas_rw_lock", .size = sizeof(atomic_ulong), .acquire = acquire,
               .release = release);
