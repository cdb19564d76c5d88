/* Holds the finals of a simulated `choose` once more for each variant of its machine, which has
 * some assumed costs at one end of their plausible range. */
#pragma once
#include "analysis/course.h"

struct cost_range {
    ARRAY_OF(struct contest);
};

/* `rows` are those of the stage `simulation`, for the locks that are still in the finals. */
struct cost_range cost_range_of(struct group rows, enum goal goal);
/* Returns the name of a variant on which the rival's worst shortfall is smaller than the lock's by
 * the factor whose logarithm is given, or NULL if there is none. */
const char *variant_that_favours(const struct cost_range *range, const char *rival,
                                 const char *lock, double log_factor);
