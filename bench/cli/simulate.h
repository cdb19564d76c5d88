/* With --machine, the rows of a sweep or a gate come from a simulated machine. */
#pragma once
#include "cli/options.h"
#include "predict/simulated_plan.h"

/* Reads the machine, and makes it the source of the run's trials. */
bool simulate_start(const struct invocation *invocation, struct run *run, struct error *error);
/* Takes the place of plan_make. It also builds the contenders for the simulator. */
bool simulate_plan(const struct invocation *invocation, struct run *run, struct request *request,
                   struct plan *plan, struct error *error);
