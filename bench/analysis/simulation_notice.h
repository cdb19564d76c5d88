/* Says what a reader must know of simulated figures: that they are predictions, which of the
 * machine's costs are assumed, and for which of them an error is known. */
#pragma once
#include "record/group.h"

/* Returns the sentences that every output of simulated rows must carry, or NULL when there are no
 * such rows. */
const char *simulation_notice(struct group rows);
/* Does the same where space is short, and claims no accuracy. */
const char *simulation_notice_in_brief(struct group rows);
