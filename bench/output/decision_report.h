/* Shows the decision of `choose`, for people and for programs. */
#pragma once
#include "analysis/decision.h"
#include "output/document.h"

#include <jansson.h>

/* Returns words such as "Choice: mcs". */
const char *decision_headline(const struct choose_decision *decision);
/* Adds the choice, its rivals, how it compares, and which locks were passed over. Then it adds
 * how the finalists fared on a large simulated machine. */
void add_decision(struct document *document, const struct choose_decision *decision, bool is_brief);
/* `all_locks` adds those that left in the heats. */
void add_finalists(struct document *document, const struct choose_decision *decision,
                   bool all_locks);
/* Adds the heat map as a table. */
void add_shortfalls(struct document *document, const struct choose_decision *decision);
json_t *decision_json(const struct choose_decision *decision);
