/* If all threads act alike, executions that differ only in which thread is which need one search.
 *
 * Any execution can have its threads renamed so that no thread's first access depends on that of a
 * later thread, and none reads a write that leads to what an earlier thread's first access reads.
 * So each thread waits at its first access until the one before it has made its own. Loads do not
 * count as accesses here, since several threads can load the same write in no order at all. */
#pragma once
#include "verify/explore/path.h"

/* Whether the thread must still wait. */
bool symmetry_holds_back(unsigned thread);
/* Call this when the last point's choice has been made, or its operation postponed. `source` is
 * what that reads, or the newest write so far, or NULL. */
void symmetry_note_choice(const struct choice_point *point, struct event *source);

/* Checks on the code that the threads act alike. The path to each move of moves.h is run again with
 * every thread in every place, in both orders, and must show the same steps. If it does not, this
 * changes the habits and leaves ENDING_RESTART in `execution`. */
void symmetry_check(void);
