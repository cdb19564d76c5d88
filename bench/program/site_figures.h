/* The counts and lengths of the sites that the profiling library timed. */
#pragma once
#include "program/profile_area.h"
#include "record/profile.h"

enum { NO_SITE = -1 };

struct timed_paths {
    const struct profile_area *area;
    const struct path_total *totals;
    int site_of[MAX_PATHS]; /* an index into the profile */
};

/* Every site must be that of some path, and have its name. */
void fill_timed_figures(const struct timed_paths *paths, struct profile *profile);
