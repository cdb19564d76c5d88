/* A cell with a single pass shows no noise of its own. The cells of the same lock at neighbouring
 * thread counts do: they scatter around a smooth curve. */
#pragma once
#include "analysis/view.h"

/* A count with fewer neighbours than this is better measured again. */
enum { FEW_NEIGHBOURS = 4 };

/* A lock's curve may jump between these, so only counts of the same crowding are neighbours. */
enum crowding { CROWDING_ALONE, CROWDING_WITHIN_CPUS, CROWDING_OVER_CPUS, CROWDINGS };
enum crowding crowding_of(const struct row *row);

/* Works as term_of does, but gives a single pass the variance of its neighbours, if it has two. */
struct term term_among_neighbours(const struct view *view, struct group cell, enum goal measure,
                                  bool weighed);
