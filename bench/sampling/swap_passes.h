/* Decides which runs of the user's program `swap` makes.
 *
 * A search runs the untouched program and the contenders pass by pass. It looks at the results at
 * fixed counts of passes, and goes on only with those whose call is close. Then the winner is
 * measured afresh against the untouched program, since the runs that picked it flatter it. */
#pragma once
#include "sampling/passes.h"

struct swap_series {
    struct runner *runner;
    struct plan plan; /* Its first cell is the untouched program. */
    uint64_t random;
    unsigned first_passes;
    /* With NaN there are only the first passes, and as many fresh pairs. The rows must have this
     * and `first_passes`, which tell the analysis of the looks. */
    double budget_ns;
    bool budget_cuts_first_passes;
};

/* A contender that has failed is not run again. It is an error when an untouched run fails. */
bool run_swap_series(struct swap_series *series, struct error *error);
