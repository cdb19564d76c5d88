/* A barrier to start from. Copy this file, change it, and then:
 *
 *     lockbench check --locks=./barrier.c
 *     lockbench explore --locks=./barrier.c --exhaustive
 *     lockbench --locks=./barrier.c,central-sleep,pthread-barrier
 *
 * This one counts its arrivals, and its waiters yield until the last one starts the next round. */
#include <lockbench.h>
#include <stdatomic.h>

/* lockbench allocates one of these, zeroed and on a cache line of its own. With .thread_size, each
 * thread also gets a `self`. */
struct barrier {
    atomic_uint arrivals, round;
    unsigned threads;
};

/* Exactly context->threads threads take part in every round. */
static int init(void *barrier, const struct lb_context *context) {
    ((struct barrier *)barrier)->threads = context->threads;
    return 0;
}

/* Each arrival releases what its thread wrote, and the last one passes all of that on. Wait only
 * through the lb_ functions, so that `explore` can simulate the waiting. */
static void wait_for_all(void *memory, void *self) {
    struct barrier *barrier = memory;
    unsigned round = atomic_load_explicit(&barrier->round, memory_order_relaxed);
    unsigned earlier = atomic_fetch_add_explicit(&barrier->arrivals, 1, memory_order_acq_rel);
    if (earlier + 1 == barrier->threads) {
        atomic_store_explicit(&barrier->arrivals, 0, memory_order_relaxed);
        atomic_store_explicit(&barrier->round, round + 1, memory_order_release);
        return;
    }
    while (atomic_load_explicit(&barrier->round, memory_order_acquire) == round) lb_yield();
}

/* Only name and wait are required. */
LOCKBENCH_BARRIER(.name = "barrier-template", .summary = "Central barrier that yields",
                  .waits = "yields", .size = sizeof(struct barrier), .init = init,
                  .wait = wait_for_all);
