/* Turns what the profiling library recorded, and what was sampled from outside, into sites. */
#pragma once
#include "program/profile_waits.h"
#include "record/profile.h"

extern const char *const lock_kind_names[LOCK_KINDS];

/* The sites of a finished run, worst first. Each starts as a copy of `common`. `area` is NULL if
 * the program did not run under the library. */
struct profile profile_of_waits(const struct profile_area *area, struct sampled_waits sampled,
                                const struct site *common);
