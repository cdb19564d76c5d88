/* What folly's MicroSpinLock and PicoSpinLock do. After 4,000 pauses a waiter sleeps for 500 µs at
 * a time. The first reads until the lock is free, and the second keeps setting its bit. */
#include <lockbench.h>

enum { MOST_PAUSES = 4000, SLEEP_NS = 500000 };
static const char *const kinds[] = {"micro", "pico", NULL};
static bool is_pico;

static int init(void *lock, const struct lb_context *context) {
    is_pico = context->params[0] == 1;
    return 0;
}

static void wait_a_moment(unsigned *pauses) {
    if (*pauses == MOST_PAUSES) {
        lb_sleep_ns(SLEEP_NS);
    } else {
        ++*pauses;
        lb_pause();
    }
}

static void acquire(void *lock, void *self) {
    atomic_uint *word = lock;
    unsigned pauses = 0;
    if (is_pico) {
        while (atomic_exchange(word, 1)) wait_a_moment(&pauses);
        return;
    }
    do {
        while (atomic_load(word)) wait_a_moment(&pauses);
    } while (atomic_exchange(word, 1));
}

static void release(void *lock, void *self) {
    atomic_uint *word = lock;
    if (is_pico)
        atomic_fetch_and(word, 0);
    else
        atomic_store_explicit(word, 0, memory_order_release);
}

static const struct lb_param params[] = {{"kind", "which of the two", .choices = kinds}, {0}};

LOCKBENCH_LOCK(.name = "small_spin_lock", .size = sizeof(atomic_uint), .params = params,
               .init = init, .acquire = acquire, .release = release);
