/* What folly's MicroLock does: it reads and pauses 1,000 times, and then sleeps on a futex. */
#include <lockbench.h>

enum { HELD = 1, HAS_SLEEPERS = 2, MOST_LOOKS = 1000 };

static void acquire(void *lock, void *self) {
    atomic_uint *word = lock;
    unsigned seen = atomic_load_explicit(word, memory_order_relaxed), mine = HELD;
    for (unsigned looks = 0;;) {
        if (!(seen & HELD)) {
            if (atomic_compare_exchange_strong(word, &seen, seen | mine)) return;
            continue;
        }
        if (looks < MOST_LOOKS) {
            looks++;
            lb_pause();
        } else {
            if (seen == HELD && !atomic_compare_exchange_strong(word, &seen, HELD | HAS_SLEEPERS))
                continue;
            lb_futex_wait(word, HELD | HAS_SLEEPERS);
            mine = HELD | HAS_SLEEPERS;
        }
        seen = atomic_load_explicit(word, memory_order_relaxed);
    }
}

static void release(void *lock, void *self) {
    atomic_uint *word = lock;
    unsigned seen = atomic_load_explicit(word, memory_order_relaxed);
    while (!atomic_compare_exchange_strong(word, &seen, 0)) continue;
    if (seen & HAS_SLEEPERS) lb_futex_wake(word, 1);
}

LOCKBENCH_LOCK(.name = "micro_lock", .size = sizeof(atomic_uint), .acquire = acquire,
               .release = release);
