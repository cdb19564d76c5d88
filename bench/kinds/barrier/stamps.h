/* A round's wait runs from its last arrival to its last departure, which no one thread sees. So
 * each thread stamps its own two times, in memory of its own. Every so many rounds the threads
 * share out the stamps, and turn them into waits. */
#pragma once
#include "workloads/workload.h"

enum { ROUNDS_PER_BATCH = 255 };

struct stamps {
    alignas(CLEARANCE) uint64_t latest_round;
    uint64_t next_to_time; /* This thread times every n-th round. It is 0 before the first. */
    /* A time outside the window is 0. */
    struct stamp {
        _Atomic uint64_t arrived_ns, departed_ns;
    } at[ROUNDS_PER_BATCH + 1];
};

/* `all` has the stamps of each thread. Call this on leaving each round, once the first window has
 * closed. */
void stamps_add(struct stamps *all, struct worker *worker, uint64_t round, uint64_t arrived_ns);
/* The driver calls this once the threads are gone, for the rounds of the last batch. */
void stamps_finish(struct stamps *all, const struct trial *trial);
