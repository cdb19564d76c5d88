/* Stops threads at random instructions, and lets the others run meanwhile. On one CPU the scheduler
 * hardly ever does that inside the few instructions of a race. */
#pragma once
#include "verify/check/check_run.h"

/* Each thread calls the first and the last. In between, the others stand in for the engine's. */
void stops_begin(struct check_thread *thread);
bool stops_go_on(void);
void stops_delay(enum delay which);
void stops_end(void);
