/* The tournament barrier (Hensgen, Finkel and Manber, 1988), with the tree of wake-ups that
 * Concurrency Kit's has (Mellor-Crummey and Scott, 1991).
 *
 * Threads meet in pairs whose winner is fixed. The loser reports and waits, and the winner goes on
 * to its next match. Thread 0 wins them all, and then each thread releases those that it beat. */
#include "parts/seat.h"

/* A thread loses one match at most, so it needs one of these. */
struct match {
    struct flag arrived, released;
};

static void wait_for_all(void *barrier, void *self) {
    struct match *matches = barrier;
    struct seat *me = self;
    unsigned round = ++me->round, index = me->index, distance = 1;
    for (; distance < me->threads && !(index & distance); distance *= 2)
        if (index + distance < me->threads) flag_await(&matches[index + distance].arrived, round);
    if (index > 0) {
        flag_raise(&matches[index].arrived, round);
        flag_await(&matches[index].released, round);
    }
    while (distance /= 2)
        if (index + distance < me->threads) flag_raise(&matches[index + distance].released, round);
}

static const struct lb_param params[] = {HINT_PARAM, {0}};

LOCKBENCH_BARRIER(.name = "tournament", .summary = "Pairs meet, and the winners go on",
                  .waits = "spins", .size_per_thread = sizeof(struct match),
                  .thread_size = sizeof(struct seat), .params = params, .init = hint_init,
                  .thread_init = seat_init, .wait = wait_for_all);
