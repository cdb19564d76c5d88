/* The dissemination barrier (Hensgen, Finkel and Manber, 1988).
 *
 * In step k, each thread signals the one 2^k places on, and waits for the one 2^k places back.
 * After log2(threads) steps each has heard from all, with no read-modify-write. Concurrency Kit
 * has two sets of flags and a sense; here a flag holds the round, so one set does. */
#include "parts/seat.h"

enum { MOST_STEPS = 12 };

static int init(void *barrier, const struct lb_context *context) {
    if (context->threads > 1U << MOST_STEPS) return ENOTSUP;
    return hint_init(barrier, context);
}

static void wait_for_all(void *barrier, void *self) {
    struct flag *flags = barrier; /* Each step has one for every thread. */
    struct seat *me = self;
    unsigned round = ++me->round;
    for (unsigned distance = 1; distance < me->threads; distance *= 2, flags += me->threads) {
        unsigned partner = me->index + distance;
        flag_raise(&flags[partner < me->threads ? partner : partner - me->threads], round);
        flag_await(&flags[me->index], round);
    }
}

static const struct lb_param params[] = {HINT_PARAM, {0}};

LOCKBENCH_BARRIER(.name = "dissemination", .summary = "All signal a partner in each step",
                  .waits = "spins", .size_per_thread = MOST_STEPS * sizeof(struct flag),
                  .thread_size = sizeof(struct seat), .params = params, .init = init,
                  .thread_init = seat_init, .wait = wait_for_all);
