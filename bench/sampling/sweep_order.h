/* Orders the trials of a sweep so that it has a whole curve and an answer early, and then refines
 * them. */
#pragma once
#include "sampling/passes.h"

/* Lists the trials in that order, apart from those that have a row in `done`. With `must_rank`, a
 * single pass is repeated at the thread counts whose noise their neighbours cannot show. */
struct planned_trials sweep_trials(struct plan plan, unsigned passes, bool must_rank,
                                   struct group done);
/* Runs the trials of one thread count and pass together, and shuffled. */
bool run_sweep(struct runner *runner, struct planned_trials trials, uint32_t seed,
               struct error *error);
