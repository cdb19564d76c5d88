/* These scenarios of a lock are for `check` alone, which has a way to keep hundreds of real threads
 * waiting on two CPUs. */
#pragma once
#include "kinds/scenario.h"

extern const struct scenario many_threads_scenarios[], many_sections_scenarios[];
