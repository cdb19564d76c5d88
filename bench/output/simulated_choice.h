/* Shows what a decision of `choose` owes to the simulator, for people and for programs. */
#pragma once
#include "analysis/decision.h"
#include "output/document.h"

#include <jansson.h>

/* Names the locks that were not simulated. With `is_brief`, the reasons may be left out. */
struct words not_simulated_in_words(const struct choose_decision *decision, bool is_brief);
/* Returns a sentence on each finding that depends on an assumed cost. */
struct words cost_doubts_in_words(const struct choose_decision *decision);
/* For a measured race, it adds a section on the large machine, if there was one. */
void add_large_machine(struct document *document, const struct choose_decision *decision,
                       bool is_brief);
/* Returns the keys that the decision's object gets for all of this. */
json_t *simulated_choice_json(const struct choose_decision *decision);
