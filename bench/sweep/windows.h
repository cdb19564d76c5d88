/* Decides how long a cell's windows should be, and how long its trials will take. */
#pragma once
#include "sweep/cell.h"

/* Returns the time in which the scheduler runs each thread and neighbour once, or 0 when each has a
 * CPU. */
double round_ns(const struct row *cell);

/* Returns `least_ns`, or more where the cell needs it for a sound measurement. */
double default_window_ns(const struct cell *cell, double least_ns, bool times_waits);
/* Returns a shorter default, for commands that make up for it with many trials. */
double short_window_ns(const struct cell *cell, double least_ns);
/* A gate's long trial gets a window in which a 16-bit counter wraps twice. */
double default_long_window_ns(const struct cell *cell);
/* In a shorter window than this, one operation more or less changes the rate by over 5%, or a fair
 * lock could not serve every thread. */
double shortest_sound_window_ns(const struct cell *cell);

/* Call this after cell_complete. The wait window is 0 when waits are not timed. Under a quota,
 * both are rounded up to whole periods. */
void cell_set_windows(struct cell *cell, double window_ns, double wait_window_ns);
/* Changes a sweep's default windows: slow operations get one window for two. A long plan also gets
 * briefer ones where threads outnumber CPUs, unless its goal needs the longest waits. */
void plan_save_time(struct plan plan, double least_ns, bool ranks_by_waits);

double trials_expected_ns(struct planned_trials trials);
/* Returns as many passes as fit in about two minutes, from 1 to 7. */
unsigned plan_default_passes(struct plan plan);
