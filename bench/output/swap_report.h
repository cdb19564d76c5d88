/* What the rows of a `swap` say, as text, as JSON and as a figure. */
#pragma once
#include "analysis/swap_ranking.h"
#include "output/document.h"
#include "output/plot/page.h"

#include <jansson.h>

/* `lockbench` is the name under which the user calls this program. */
void add_swap_ranking(struct document *document, const struct swap_ranking *ranking,
                      const char *lockbench);
json_t *swap_ranking_json(const struct swap_ranking *ranking);
/* Adds nothing when no contender has a score. */
void add_swap_figure(struct figures *figures, const struct swap_ranking *ranking,
                     const struct plot_request *request);
