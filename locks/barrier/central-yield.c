/* A central barrier whose waiters spin for a while and then yield, as llama.cpp's pull request
 * 29258 proposes.
 *
 * It keeps going when its threads outnumber the CPUs. But it never frees a CPU, and a yield gives
 * any other program there a whole time slice. */
#include "parts/central.h"
#include "parts/poll-for.h"

static uint64_t spin_ns;

static int init(void *barrier, const struct lb_context *context) {
    spin_ns = (uint64_t)context->params[0];
    return 0;
}

static void wait_for_all(void *barrier, void *self) {
    struct central *central = barrier;
    struct member *me = self;
    unsigned round = ++me->round;
    if (arrives_last(&central->arrivals, round, me->members))
        round_announce(&central->round, round);
    else if (!poll_for(round_is_over, &central->round, round, lb_pause, spin_ns))
        while (!round_is_over(&central->round, round)) lb_yield();
}

static const struct lb_param params[] = {
    {"spin_ns", "how long a waiter spins before it yields", 1000, 0, 1000000000}, {0}};

LOCKBENCH_BARRIER(.name = "central-yield", .summary = "Central, and yields after a spin",
                  .waits = "spins, yields", .size = sizeof(struct central),
                  .thread_size = sizeof(struct member), .params = params, .init = init,
                  .thread_init = member_init, .wait = wait_for_all);
