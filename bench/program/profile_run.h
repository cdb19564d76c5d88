/* Runs a program under the profiling library, and makes a profile of what it recorded. */
#pragma once
#include "program/launch.h"
#include "program/preload/profile/area.h"
#include "program/profile.h"

struct profile_run {
    struct launch launch;
    struct profile profile;
    struct site totals; /* the columns that all its sites have in common */
};

/* `labels` has the columns that name the run and its command. */
bool profile_run(struct words command, const struct site *labels, struct profile_run *run,
                 struct error *error);

/* The sites of a finished run, worst first. Each starts as a copy of `common`. */
struct profile profile_of_area(const struct profile_area *area, const struct site *common);
