/* Puts a finalist of `choose` through `check` and `explore`, with their default options, unless
 * CI has done that already. */
#pragma once
#include "sampling/race.h"

/* It works as the `verify` of a race does. */
bool verify_finalist(const struct contender *contender, struct cpu_list cpus, struct words cflags,
                     struct time_to_verify time, const char **passed, struct error *error);
