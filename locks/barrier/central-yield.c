/* A central barrier whose waiters spin for a while and then yield, as llama.cpp's pull request
 * 29258 proposes.
 *
 * It keeps going when its threads outnumber the CPUs. But it never frees a CPU, and a yield gives
 * any other program there a whole time slice. */
#include "parts/central.h"

static uint64_t spin_ns;

static int init(void *barrier, const struct lb_context *context) {
    spin_ns = (uint64_t)context->params[0];
    return 0;
}

/* Returns whether the round was over in time. The limit is a time, since a count of pauses lasts
 * ten times as long on one processor as on another. */
static bool spin_for_a_while(atomic_uint *word, unsigned round) {
    if (spin_ns == 0) return false;
    for (uint64_t start_ns = lb_now_ns(); !round_is_over(word, round); lb_pause())
        if (lb_now_ns() - start_ns >= spin_ns) return false;
    return true;
}

static void wait_for_all(void *barrier, void *self) {
    struct central *central = barrier;
    struct member *me = self;
    unsigned round = ++me->round;
    if (arrives_last(&central->arrivals, round, me->members))
        round_announce(&central->round, round);
    else if (!spin_for_a_while(&central->round, round))
        while (!round_is_over(&central->round, round)) lb_yield();
}

static const struct lb_param params[] = {
    {"spin_ns", "how long a waiter spins before it yields", 1000, 0, 1000000000}, {0}};

LOCKBENCH_BARRIER(.name = "central-yield", .summary = "Central, and yields after a spin",
                  .waits = "spins, yields", .size = sizeof(struct central),
                  .thread_size = sizeof(struct member), .params = params, .init = init,
                  .thread_init = member_init, .wait = wait_for_all);
