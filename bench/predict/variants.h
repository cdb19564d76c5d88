/* Runs some of a sweep's or a gate's trials again on the variants of the machine, so that a verdict
 * can say whether it depends on the assumed costs. */
#pragma once
#include "predict/simulation.h"

/* Works as simulation_run_trial does. The row may get a factor for each variant, or a failure that
 * showed on one. */
bool run_trial_with_variants(const struct simulation *simulation, const struct cell *cell,
                             struct row *row, struct error *error);
