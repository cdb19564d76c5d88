/* Joins what the sampler saw and what the library timed into one profile. */
#pragma once
#include "program/profile_area.h"
#include "program/sampler/sampler.h"
#include "record/profile.h"

/* `area` is NULL for a process that was only sampled. `totals` says how the run went, and receives
 * the other columns that all sites share. The sampler's figures stand in for a CPU time and for
 * context switches that it leaves empty. */
struct profile profile_of_run(const struct sampler_state *sampler, struct profile_area *area,
                              struct site *totals);
