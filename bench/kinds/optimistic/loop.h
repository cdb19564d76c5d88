/* The `mutex` workload's loop for a lock with optimistic reads, where some operations read. */
#pragma once
#include "kinds/lock/mutex.h"

void optimistic_run(struct worker *worker);
void optimistic_simulate(struct worker *worker, const struct simulated *simulated);
