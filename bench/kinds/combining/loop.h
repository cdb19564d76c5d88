/* The `mutex` workload's loop for a combining lock. */
#pragma once
#include "kinds/lock/mutex.h"

void combining_prepare(struct trial *trial);
void combining_run(struct worker *worker);
void combining_simulate(struct worker *worker, const struct simulated *simulated);
