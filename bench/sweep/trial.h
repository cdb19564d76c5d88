/* Runs one trial: it measures a cell in a process of its own, and makes a row of that. */
#pragma once
#include "sweep/disturbance.h"
#include "sweep/trial_process.h"
#include "system/machine.h"

/* `row` comes in as the cell's row with the run's columns and the pass. A lock that fails gives a
 * row with that status; false means that nothing can be measured here. */
bool trial_run(const struct cell *cell, const struct machine *machine, struct recent_losses *recent,
               struct row *row, struct error *error);

/* This is the first step of a trial, which fills in a zeroed `process`. It fails with
 * ERROR_UNSUPPORTED when the contender cannot run the cell. Either way, trial_free must follow. */
bool trial_prepare(struct trial_process *process, const struct cell *cell, const struct row *row,
                   struct error *error);
