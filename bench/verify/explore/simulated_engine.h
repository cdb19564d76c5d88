/* Supplies a scenario with fibers, simulated time, and data that the memory model follows. */
#pragma once
#include "kinds/kind.h"
#include "kinds/stage.h"
#include "verify/explore/execution.h"

/* A scenario, with all that it leaves to `explore` filled in. */
struct staging {
    struct scenario scenario;
    unsigned numa_nodes; /* The threads are dealt out to them in turn. */
    uint64_t random, variant;
    bool is_fixed, knows_order; /* These are as on the stage. */
    bool is_crowded;            /* It has more threads, and each takes all of its many turns. */
    /* The chances that a thread takes its time inside, and between two turns. Zero means never. */
    uint32_t lingers_one_in, rests_one_in;
};

/* A small staging of one of the scenarios, with everything drawn from `random`. A simple one is of
 * the first or one FOR_SIMPLE, with at most 3 threads and few turns, so that its failure is short
 * to read. */
struct staging staging_draw(struct scenarios scenarios, uint64_t random, bool is_simple);

/* Sets the stage for an execution. Both arguments must last until its end. */
void simulated_engine_begin(const struct lock_set *set, const struct staging *staging);

/* A hash of the scenario's state. Call it after past_begin. */
uint64_t simulated_engine_digest(void);

/* What the last execution has come to. */
extern struct staged {
    bool is_freed; /* The primitive's destruction has begun, and no tear-down follows. */
    double
        steps_per_use; /* These are the steps until stage->count was set, for each of that count. */
} staged;
