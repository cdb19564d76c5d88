/* Ranks the locks at one setting and thread count. */
#pragma once
#include "analysis/view.h"

struct ranked_cell {
    struct group cell;
    /* The lock's rank lies between these two, which differ where the run leaves it undecided. Ranks
     * start at 1. A lock that may not be advised, or that shows no spread, has 0. */
    size_t best_rank, worst_rank;
};

struct ranked_cells {
    ARRAY_OF(struct ranked_cell);
};

/* The best comes first, and those that may not be advised come last. */
struct ranked_cells rank_cells(const struct view *view, struct group rows);

/* Computes a lock's terms for the goal, each as the geometric mean over its cells. Returns false
 * when a cell lacks a measure that the goal needs. */
bool sweep_competitor(const struct view *view, struct groups cells, enum goal goal,
                      struct competitor *competitor);
bool competitor_has_spread(const struct competitor *competitor);
size_t sweep_term_count(enum goal goal);
