/* A cell is one contender at one setting, held as the row that each of its trials starts from. A
 * plan is the cells to measure. */
#pragma once
#include "contenders/contender.h"
#include "system/placement.h"

struct cell {
    struct row row;
    const struct contender *contender;
    const struct workload *workload;
    const struct placement *placement;
    const struct lock_profile *profile; /* It is NULL without --profile. */
    double expected_ns;                 /* One trial should take this long. */
};

struct plan {
    struct cell *cells;
    size_t count;
};

struct planned_trial {
    const struct cell *cell;
    unsigned rep;
    struct group *rows; /* Its row is added to these, unless this is NULL. */
    bool starts_pass;
};

struct planned_trials {
    ARRAY_OF(struct planned_trial);
};
