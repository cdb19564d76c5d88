/* Picks the choice among the finalists of a `choose`, which are known by their places. */
#pragma once
#include "analysis/choose_decision.h"

/* The finalists must be in order. If the verdict has a choice, that is moved to the front. */
enum choose_verdict put_choice_first(struct choose_decision *decision);

const char *label_at(const struct contest *finalists, size_t place);
/* Returns the place of the first finalist with this text in the column, or else their number. */
size_t first_with(const struct contest *finalists, enum column column, const char *word);
/* Returns a variant of the simulated machine on which the second is no longer behind, or NULL. */
const char *reversed_by(const struct choose_decision *decision, size_t ahead, size_t behind);
/* Does nothing, and returns false, if `variant` is NULL. */
bool note_reversal(struct choose_decision *decision, size_t ahead, size_t behind,
                   const char *variant);
