/* These are the parts of a report on a sweep. Each adds its heading and content, or nothing. */
#pragma once
#include "analysis/view.h"
#include "output/document.h"
#include "output/exports.h"

/* Says which lock to use, what it costs, and where locks collapse. */
void add_answer(struct document *document, const struct view *view);
/* Adds a ranked table for each panel, the runs side by side, the failures, and what to distrust. */
void add_rankings(struct document *document, const struct view *view, bool all_threads);
/* These three take their place on one screen. The ranking is a single table of one run. */
void add_brief_answer(struct document *document, const struct view *view);
void add_brief_ranking(struct document *document, const struct view *view, size_t most_rows);
void add_failures(struct document *document, const struct view *view);
/* These hold what the answer and the rankings say, for every setting and thread count. */
json_t *answer_json(const struct view *view);
json_t *rankings_json(const struct view *view);
/* Describes the machine of each run. */
void add_machines(struct document *document, struct group all);
/* Gives the command that runs each file again. */
void add_reproduction(struct document *document, const struct results *results);
