/* A plan is the cells to measure. A cell is one contender at one setting, held as the row that
 * each of its trials starts from. */
#pragma once
#include "contenders/contender.h"
#include "system/placement.h"

enum { MAX_CELLS = 100000, MAX_TRIALS = 2000000 };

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

struct values {
    ARRAY_OF(union value);
};

/* A request says what to sweep. A setting without values stays empty. */
struct request {
    const struct workload *workload;
    struct contenders contenders;
    struct values settings[COLUMNS];
    bool given[COLUMNS]; /* These settings are the user's, and no defaults. */
    const struct lock_profile *profile;
    struct cpu_list cpus;
    /* With NaN, a cell gets the least window, or more where it needs that. */
    double window_ns;
    double least_window_ns;
    bool times_waits;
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

void values_add(struct values *values, union value value);

/* Makes a cell of every combination. The contenders of one setting are next to each other. */
bool plan_make(const struct request *request, struct plan *plan, struct error *error);
/* Completes a cell whose row has its settings, contender and workload, and checks it. */
bool cell_complete(struct cell *cell, struct cpu_list cpus, struct error *error);
/* Plans with equal settings and contenders have the same hash. */
const char *plan_hash(struct plan plan);
