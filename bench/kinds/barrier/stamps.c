/* Turns the threads' stamps into one wait for each round. */
#include "kinds/barrier/stamps.h"

#include "system/clock.h"

#include <sys/param.h>

static struct stamp *stamp_of(struct stamps *own, uint64_t round) {
    return &own->at[round % (ROUNDS_PER_BATCH + 1)];
}

/* A round that all had entered when the window closed, but not all had left, is an open wait. */
static void time_round(struct stamps *all, struct worker *worker, uint64_t round) {
    uint64_t last_arrival = 0, last_departure = 0;
    for (unsigned i = 0; i < worker->trial->threads; i++) {
        struct stamp *stamp = stamp_of(&all[i], round);
        uint64_t arrived = atomic_load_explicit(&stamp->arrived_ns, memory_order_relaxed);
        uint64_t departed = atomic_load_explicit(&stamp->departed_ns, memory_order_relaxed);
        if (!arrived) return;
        last_arrival = MAX(last_arrival, arrived);
        last_departure = MAX(last_departure, departed ? departed : UINT64_MAX);
    }
    if (last_departure == UINT64_MAX)
        wait_since(worker, last_arrival);
    else
        histogram_add(&worker->waits, last_departure - last_arrival);
}

/* The round after a batch is left out, since this very work holds up its arrivals. */
static void time_rounds_before(struct stamps *all, struct worker *worker, uint64_t end) {
    uint64_t *round = &all[worker->index].next_to_time;
    for (; *round && *round < end; *round += worker->trial->threads)
        if (*round % ROUNDS_PER_BATCH != 1) time_round(all, worker, *round);
}

/* Having left a round, a thread knows that all have stamped the rounds before it. */
void stamps_add(struct stamps *all, struct worker *worker, uint64_t round, uint64_t arrived_ns) {
    uint64_t departed_ns = now_ns(), threads = worker->trial->threads;
    struct stamps *own = &all[worker->index];
    struct stamp *stamp = stamp_of(own, round);
    if (phase_of(worker) != PHASE_TIMING) departed_ns = 0;
    atomic_store_explicit(&stamp->arrived_ns, arrived_ns, memory_order_relaxed);
    atomic_store_explicit(&stamp->departed_ns, departed_ns, memory_order_relaxed);
    own->latest_round = round;
    if (!own->next_to_time)
        own->next_to_time = round + (worker->index + threads - round % threads) % threads;
    if (round % ROUNDS_PER_BATCH == 0) time_rounds_before(all, worker, round);
}

void stamps_finish(struct stamps *all, const struct trial *trial) {
    uint64_t latest = UINT64_MAX;
    for (unsigned i = 0; i < trial->threads; i++) latest = MIN(latest, all[i].latest_round);
    for (unsigned i = 0; i < trial->threads; i++)
        time_rounds_before(all, &trial->workers[i], latest + 1);
}
