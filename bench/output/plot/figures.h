/* Makes the pictures that each kind of result gets. */
#pragma once
#include "analysis/comparison.h"
#include "analysis/decision.h"
#include "output/plot/chart.h"

/* Each of these takes the whole result, and leaves out what the request does not pick. */
struct figures figures_of_sweep(const struct view *whole, const struct plot_request *request);
/* Draws the ratio and its interval in each cell. */
struct figures figures_of_comparison(const struct comparison *comparison,
                                     const struct plot_request *request);
/* Draws the heat map of a `choose`. */
struct figures figures_of_decision(const struct choose_decision *decision,
                                   const struct plot_request *request);
