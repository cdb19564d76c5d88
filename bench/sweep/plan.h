/* Makes a plan from what the user asks to sweep. */
#pragma once
#include "sweep/cell.h"

enum { MAX_CELLS = 100000, MAX_TRIALS = 2000000 };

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

void values_add(struct values *values, union value value);

/* Makes a cell of every combination. The contenders of one setting are next to each other. */
bool plan_make(const struct request *request, struct plan *plan, struct error *error);
/* Completes a cell whose row has its settings, contender and workload, and checks it. */
bool cell_complete(struct cell *cell, struct cpu_list cpus, struct error *error);
/* Plans with equal settings and contenders have the same hash. */
const char *plan_hash(struct plan plan);
