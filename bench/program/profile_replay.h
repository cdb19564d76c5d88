/* Picks one site of a profile, for `swap` or for the `mutex` workload to repeat. */
#pragma once
#include "program/profile_waits.h"
#include "record/profile.h"
#include "system/error.h"
#include "workloads/lock_profile.h"

/* `site_name` is NULL for the worst one. Otherwise it is a site's number in the report, its name,
 * or a part of the name that only one site has. */
bool profile_site_load(const char *path, const char *site_name, struct site *site,
                       struct error *error);
bool lock_profile_load(const char *path, const char *site_name, struct lock_profile *loaded,
                       struct error *error);

struct call_stacks {
    ARRAY_OF(struct call_stack);
};
/* The ways from a lock function to the site, which is the last frame of each. There are none for a
 * sampled site, or in an older profile. */
struct call_stacks site_call_paths(const struct site *site);
