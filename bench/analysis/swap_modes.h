/* Finds out whether the runs of one program fall into two modes, by how many CPUs they got. */
#pragma once
#include "record/group.h"

struct swap_modes {
    bool are_found;
    size_t runs_with_fewer, runs;
    double fewer_cpus, more_cpus; /* the median of each mode */
    double speed_with_fewer;      /* as a ratio to the speed with more */
};

struct swap_modes swap_modes_of(struct group rows);
