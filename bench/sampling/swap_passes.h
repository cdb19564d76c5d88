/* Decides which runs of the user's program `swap` makes. */
#pragma once
#include "sampling/passes.h"

/* The plan's first cell is the untouched program. A contender that has failed is not run again, and
 * the passes end early when none is left. It is an error when an untouched run fails. */
bool run_swap_passes(struct runner *runner, struct plan plan, unsigned passes, uint64_t seed,
                     struct error *error);
