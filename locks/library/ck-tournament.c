/* Concurrency Kit's tournament barrier. Each thread's rounds start on a cache line of their own.
 * Type: ck_barrier_tournament_t in <ck_barrier.h>
 * Needs: libck-dev -lck
 */
#include <ck_barrier.h>
#include <errno.h>
#include <lockbench.h>

enum { MOST_ROUNDS = 16 };
typedef ck_barrier_tournament_round_t match;

/* The threads' rounds are followed by a pointer to those of each. */
struct tournament {
    _Alignas(LB_CACHE_LINE) ck_barrier_tournament_t barrier;
    _Alignas(LB_CACHE_LINE) match rounds[][MOST_ROUNDS];
};

static int init(void *barrier, const struct lb_context *context) {
    struct tournament *tournament = barrier;
    match **of_thread = (void *)tournament->rounds[context->threads];
    if (ck_barrier_tournament_size(context->threads) > MOST_ROUNDS) return ENOTSUP;
    for (unsigned i = 0; i < context->threads; i++) of_thread[i] = tournament->rounds[i];
    ck_barrier_tournament_init(&tournament->barrier, of_thread, context->threads);
    return 0;
}

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    ck_barrier_tournament_subscribe(barrier, self);
    return 0;
}

static void wait_for_all(void *barrier, void *self) {
    ck_barrier_tournament(barrier, self);
}

LOCKBENCH_BARRIER(.name = "ck-tournament", .summary = "Concurrency Kit's tournament",
                  .waits = "spins", .size = sizeof(struct tournament),
                  .size_per_thread = MOST_ROUNDS * sizeof(match) + sizeof(match *),
                  .thread_size = sizeof(ck_barrier_tournament_state_t), .init = init,
                  .thread_init = thread_init, .wait = wait_for_all);
