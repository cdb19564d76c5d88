/* Concurrency Kit's centralized barrier, whose two words share a cache line.
 * Type: ck_barrier_centralized_t in <ck_barrier.h>
 * Needs: libck-dev -lck
 */
#include <ck_barrier.h>
#include <lockbench.h>

struct member {
    ck_barrier_centralized_state_t state;
    unsigned threads;
};

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    *(struct member *)self =
        (struct member){CK_BARRIER_CENTRALIZED_STATE_INITIALIZER, context->threads};
    return 0;
}

static void wait_for_all(void *barrier, void *self) {
    struct member *me = self;
    ck_barrier_centralized(barrier, &me->state, me->threads);
}

LOCKBENCH_BARRIER(.name = "ck-central", .summary = "Concurrency Kit's central barrier",
                  .waits = "spins", .size = sizeof(ck_barrier_centralized_t),
                  .thread_size = sizeof(struct member), .thread_init = thread_init,
                  .wait = wait_for_all);
