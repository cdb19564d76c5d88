/* Holds the simulated threads to a quota of CPU time, as Linux holds a container: once they have
 * used their share of a period, all of them stop until it ends. Neighbours are outside it. */
#pragma once
#include <stdint.h>

/* Begins the first period. `cpus` is the quota. */
void quota_start(double cpus, int64_t now);
/* Cuts the running period short, so that the threads have had just their share of it, and begins no
 * other. Returns when it ends, which is `now` if there is no quota. */
int64_t quota_finish(int64_t now);
