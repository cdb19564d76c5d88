/* Makes the decision of `choose`, computed from its rows alone, so that `report` gives the same
 * one. */
#pragma once
#include "analysis/choose_decision.h"

enum { LEAST_FINAL_PASSES = 3 };

/* These are the notes of a lock whose verification, or simulation, the budget cut short. */
extern const char NOT_VERIFIED_IN_TIME[], NOT_SIMULATED_IN_TIME[];

/* Returns the contender that users have already, which a choice must beat. */
const char *reference_for(const struct row *row);
/* Says whether these are the rows of one `choose`. */
bool is_choose_run(struct group rows);
struct choose_decision decide_choice(struct group rows, enum goal goal);
/* Says whether the finals ran long enough to give figures, even if they were disturbed. */
bool decision_has_finals(const struct choose_decision *decision);
/* Returns a lock's worst shortfall in one condition, as a factor from 1 up, or NaN if it did not
 * run there. */
double shortfall_in_condition(const struct choose_decision *decision, const struct competitor *lock,
                              size_t condition);
/* Says whether the row stands for a trial that the simulator did not run. */
bool is_not_simulated(const struct row *row);
