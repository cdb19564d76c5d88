/* Looks at the threads that a program's exit leaves behind, once they have run as far as they can.
 */
#pragma once
#include <stdbool.h>

/* Threads that wait for each other's mutexes or ends fail the execution. Any other that is blocked
 * sets execution.abandoned_pc. The argument says that a thread which spins is known to be stuck. */
void judge_exit(bool spinners_are_stuck);
