/* Anderson's array lock (1990).
 *
 * Strictly FIFO. Each waiter spins on a cache line of its own, at the price of a line for every
 * thread that may use the lock. Exactly one slot is open, or none during a hand-over. */
#include "parts/hint.h"

#include <stdalign.h>

struct slot {
    alignas(LB_CACHE_LINE) atomic_uint open;
};

struct anderson {
    atomic_uint next;
    struct slot slots[];
};

/* A power of two, so that the ticket may wrap, and below twice the threads. */
static unsigned slot_count;

static int init(void *lock, const struct lb_context *context) {
    struct anderson *array = lock;
    slot_count = 1U << (31 - __builtin_clz(2 * context->threads - 1));
    atomic_init(&array->slots[0].open, 1);
    return hint_init(lock, context);
}

/* The ticket's ordering makes the closing of a slot visible to its next user, a lap later. */
static void acquire(void *lock, void *self) {
    struct anderson *array = lock;
    unsigned ticket = atomic_fetch_add_explicit(&array->next, 1, memory_order_acq_rel);
    atomic_uint *open = &array->slots[ticket & (slot_count - 1)].open;
    while (!atomic_load_explicit(open, memory_order_acquire)) spin_once();
    atomic_store_explicit(open, 0, memory_order_relaxed);
    *(unsigned *)self = ticket;
}

static void release(void *lock, void *self) {
    struct anderson *array = lock;
    unsigned following = *(unsigned *)self + 1;
    atomic_store_explicit(&array->slots[following & (slot_count - 1)].open, 1,
                          memory_order_release);
}

static const struct lb_param params[] = {HINT_PARAM, {0}};

LOCKBENCH_LOCK(.name = "anderson", .summary = "Anderson's array lock", .waits = "spins",
               .fifo = true, .size = sizeof(struct anderson),
               .size_per_thread = 2 * sizeof(struct slot), .thread_size = sizeof(unsigned),
               .params = params, .init = init, .acquire = acquire, .release = release);
