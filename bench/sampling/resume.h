/* Takes up an interrupted sweep. */
#pragma once
#include "record/group.h"
#include "sweep/run.h"

/* Looks in results/, and returns NULL when no file there has this plan. */
const char *newest_file_with_plan(const char *hash);
/* The run gets the id, seed, passes and calibration of the earlier rows. It fails unless they have
 * the same plan and machine, and agree with the run in the `given` columns. */
bool run_take_over(struct run *run, const struct results *earlier, struct keys given,
                   struct error *error);
