/* Checks on the code that the search has left out nothing but repeats.
 *
 * A twin is a thread whose locals differ from those of a searched one: by rounds of a loop that
 * were dropped or leapt over, or by another reading of the clock. It is taken through every move
 * that the searched thread has made from there, in any execution, with the same inputs. It must do
 * the same in each, until their locals agree again or the call is over. Then each execution that
 * was left out has a twin among those that were run.
 *
 * A loop's twins are all tried. A clock's are a sample: no advance, each power of two, and more
 * where two neighbours act differently. Each must act as one of the readings that the search makes.
 */
#pragma once
#include "verify/explore/path.h"

/* If a twin does something else, this changes the habits and leaves ENDING_RESTART in `execution`.
 * Only the final check, when all moves are known, leaves nothing out. */
void twins_check(bool is_final);
