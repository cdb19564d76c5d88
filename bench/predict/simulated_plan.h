/* Decides what a simulated sweep or gate may ask for, and what it gets by default. */
#pragma once
#include "record/machine_file.h"
#include "sweep/run.h"

/* A simulated gate gives a cell up after this many pairs. That takes seconds, and its budget of
 * time is far longer, so the end does not depend on the host's speed. */
enum { SIMULATED_PAIRS = 120 };
static const double SIMULATED_BUDGET_PER_CELL_NS = 300e9;

/* Makes the machine the source of the run's trials. `gate_metric` is NO_COLUMN for a sweep. */
bool simulated_run_start(struct run *run, const struct machine_model *model,
                         enum column gate_metric, struct error *error);
/* Takes the place of plan_make for such a run. */
bool simulated_plan_make(const struct run *run, struct request *request, struct plan *plan,
                         struct error *error);
/* Makes a simulated cell of one from plan_make. From then on, all the run's windows are exact. */
bool simulated_cell_adopt(const struct run *run, struct cell *cell, struct error *error);
/* The first contender has flags of its own. As in a real trial, flags apply only to plug-ins. */
bool simulated_locks_build(const struct run *run, struct contenders contenders,
                           struct words first_cflags, struct words cflags, struct words *warnings,
                           struct error *error);
/* Each pass has a seed of its own, and a few show how much that matters. */
unsigned simulated_default_passes(struct plan plan);
