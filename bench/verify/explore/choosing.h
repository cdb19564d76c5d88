/* Makes the moves of the exhaustive search, and takes back those that end a futile round. */
#pragma once
#include "verify/explore/choices.h"

/* Makes the last point's choice, or the next one that is not refused. If none is left, it postpones
 * the operation, or drops the execution. */
void choose(struct choice_point *point, const struct choices *choices);
/* Runs a thread that has started, been woken or joined another, up to its next choice point. */
void move_without_choice(unsigned thread);
/* Whether the thread's postponed operation, and the rest of its loop, would read the same for ever.
 */
bool is_stuck(unsigned thread);
