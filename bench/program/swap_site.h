/* Turns one site of a profile into the calls by which the swapping library knows it. */
#pragma once
#include "program/preload/swap/area.h"
#include "system/error.h"

struct swap_site {
    const char *name;
    bool is_rwlock;
    unsigned path_count;
    struct site_path paths[MOST_SITE_PATHS];
};

/* `name` is as for profile_site_load. It fails for a site whose locks cannot be swapped, and if the
 * program has changed since it was profiled. */
bool swap_site_load(const char *path, const char *name, struct swap_site *loaded,
                    struct error *error);
