/* Runs the race of `choose` within its budget: heats, verification, and finals that measure the
 * remaining locks afresh. The decision then follows from its rows. */
#pragma once
#include "analysis/contest.h"
#include "sampling/simulated_stage.h"

/* The verification should take `share_ns`, and must end within `most_ns`. */
struct time_to_verify {
    double share_ns, most_ns;
};

struct race {
    struct runner *runner;
    /* `passed` receives words such as "check and explore". It fails with ERROR_LOCK_FAILED for a
     * broken lock, and with ERROR_UNSUPPORTED for one that it could not judge. */
    bool (*verify)(void *context, const struct contender *contender, struct time_to_verify time,
                   const char **passed, struct error *error);
    enum goal goal;
    uint64_t seed;
    double budget_ns;
    struct simulated_stage simulation;
    /* If the whole race is simulated, this makes simulated cells of the planned ones. */
    bool (*adopt)(void *context, struct cell *cell, struct error *error);

    /* race_plan fills in these. The user's contenders come first, and `entered` counts them. The
     * reference lock is added if it is not among them, and `reference` is its index. */
    struct contenders contenders;
    size_t entered, reference;
    struct plan plan;
};

bool race_plan(struct race *race, struct request request, struct error *error);
/* Estimates the time that the planned race needs. */
double race_planned_ns(const struct race *race);
bool race_is_simulated(const struct race *race);
bool race_has_heats(const struct race *race);
bool race_run(const struct race *race, struct error *error);
