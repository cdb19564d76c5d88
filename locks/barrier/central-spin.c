/* A central barrier whose waiters only spin, as in ggml's ggml_barrier.
 *
 * It needs a CPU for each thread: otherwise every round takes a time slice of the scheduler. With
 * `layout=same` its two words share a cache line, as ggml's did until llama.cpp's issue 9588. */
#include "parts/central.h"
#include "parts/hint.h"

static bool shares_line;

static int init(void *barrier, const struct lb_context *context) {
    shares_line = context->params[1];
    return hint_init(barrier, context);
}

static void wait_for_all(void *barrier, void *self) {
    struct central *central = barrier;
    struct member *me = self;
    atomic_uint *word = shares_line ? central->unused : &central->round;
    unsigned round = ++me->round;
    if (arrives_last(&central->arrivals, round, me->members))
        round_announce(word, round);
    else
        while (!round_is_over(word, round)) spin_once();
}

static const char *const layouts[] = {"apart", "same", NULL};
static const struct lb_param params[] = {
    HINT_PARAM, {"layout", "its two words apart, or on the same line", .choices = layouts}, {0}};

LOCKBENCH_BARRIER(.name = "central-spin", .summary = "One count of arrivals, as in ggml",
                  .waits = "spins", .size = sizeof(struct central),
                  .thread_size = sizeof(struct member), .params = params, .init = init,
                  .thread_init = member_init, .wait = wait_for_all);
