/* Turns what the profiling library recorded into sites. */
#pragma once
#include "program/preload/profile/area.h"
#include "record/profile.h"

/* The sites of a finished run, worst first. Each starts as a copy of `common`. */
struct profile profile_of_area(const struct profile_area *area, const struct site *common);
