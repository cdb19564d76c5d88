/* Concurrency Kit's dissemination barrier. Each thread's flags start on a cache line of their own.
 * Type: ck_barrier_dissemination_t in <ck_barrier.h>
 * Needs: libck-dev -lck
 */
#include <ck_barrier.h>
#include <errno.h>
#include <lockbench.h>
#include <stdlib.h>

/* The memory has each thread's part of the barrier, and then each thread's flags. */
enum { MOST_FLAGS = 24, PART_BYTES = LB_CACHE_LINE };
_Static_assert(sizeof(ck_barrier_dissemination_t) <= PART_BYTES, "a part fits its room");
typedef ck_barrier_dissemination_flag_t flag;

static int init(void *barrier, const struct lb_context *context) {
    size_t threads = context->threads;
    if (ck_barrier_dissemination_size(context->threads) > MOST_FLAGS) return ENOTSUP;
    flag *flags = (void *)((char *)barrier + threads * PART_BYTES);
    flag **of_thread = calloc(threads, sizeof(flag *));
    if (!of_thread) return ENOMEM;
    for (size_t i = 0; i < threads; i++) of_thread[i] = flags + i * MOST_FLAGS;
    ck_barrier_dissemination_init(barrier, of_thread, context->threads);
    free(of_thread);
    return 0;
}

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    ck_barrier_dissemination_subscribe(barrier, self);
    return 0;
}

static void wait_for_all(void *barrier, void *self) {
    ck_barrier_dissemination(barrier, self);
}

LOCKBENCH_BARRIER(.name = "ck-dissemination", .summary = "Concurrency Kit's dissemination",
                  .waits = "spins", .size_per_thread = PART_BYTES + MOST_FLAGS * sizeof(flag),
                  .thread_size = sizeof(ck_barrier_dissemination_state_t), .init = init,
                  .thread_init = thread_init, .wait = wait_for_all);
