/* The heats of `choose` drop clear losers after few trials. */
#pragma once
#include "sampling/racers.h"

/* Leaves the racers that did not fail in their order, the best first. `finalists` receives how many
 * of them should go on. */
bool run_heats(struct track *track, struct racers *racers, size_t *finalists, struct error *error);
/* Estimates how many passes of one lock the heats will take. */
double expected_heat_passes(size_t locks);
