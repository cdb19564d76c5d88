/* Runs the two sides of a gate's cells in adjacent pairs, until each cell is decided. */
#pragma once
#include "analysis/gate_verdicts.h"
#include "sampling/passes.h"

struct gate {
    struct runner *runner;
    uint64_t random;
    struct plan plan; /* BASE and NEW of each cell are next to each other. */
    struct gate_rules rules;
    double budget_ns, most_pairs;
    double long_window_ns; /* NaN stands for the default. */
    struct group rows;     /* These are the rows of all cells so far. */
};

/* Returns the window of this cell's long pairs, or 0 if it gets none. */
double long_window_of(const struct gate *gate, const struct cell *cell);
bool gate_sample(struct gate *gate, struct error *error);
