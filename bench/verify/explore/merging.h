/* Executions that differ only in their past, such as in which stale value a failed attempt read, go
 * on in the same ways. The search remembers each state from which it has covered everything, and
 * does not go on from it again. */
#pragma once
#include "verify/explore/path.h"

void merging_reset(void);
/* Call this for a new last point. If its state is known, this counts the executions from there,
 * allows for their writes, and returns true. */
bool merging_arrive(struct choice_point *point);
/* Call this for the last point when the search is done with it. */
void merging_leave(const struct choice_point *point);
/* What the search makes of the present execution rests on the thread's round from that point. */
void merging_note_round(unsigned thread, uint32_t start);
/* The executions from each of the present points on are not all covered. */
void merging_spoil_path(void);
