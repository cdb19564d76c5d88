/* The stage `simulation` of `choose` comes before the finals. In a measured race, the finalists run
 * on a large simulated machine and on its variants. In a simulated race, they run on the variants
 * of its own machine. */
#pragma once
#include "sampling/racers.h"

/* It is all zero for a race that simulates nothing. */
struct simulated_stage {
    /* It gets the runner's context, and fails with ERROR_UNSUPPORTED for a lock that cannot be
     * simulated. It may be repeated. */
    bool (*build)(void *context, const struct contender *contender, struct error *error);
    struct words variants; /* These name the varied costs. NULL is the machine itself. */
    struct plan plan;      /* It has the cells of every contender, with no costs varied. */
};

/* Builds a racer of a simulated race. One that cannot be simulated gets a row that says why, and
 * has then failed. */
bool build_racer(const struct simulated_stage *stage, const struct track *track,
                 struct racer *racer, struct error *error);
/* No trial starts after the track's budget. */
bool simulate_finalists(const struct simulated_stage *stage, const struct track *track,
                        struct racers finalists, struct error *error);
