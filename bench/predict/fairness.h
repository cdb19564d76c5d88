/* Watches the threads' shares and waits during a simulated window, and says whether they describe
 * the lock or only the window.
 *
 * A lock that lets one thread run for a few milliseconds at a time looks, in a short window, just
 * like one that starves the others. So equal shares and short waits are believed at once, but
 * anything else only after a long window. */
#pragma once
#include "sweep/trial_process.h"

/* Call this at every tick of the window, once the process has its opening snapshot. Times are those
 * of the timeline. */
void fairness_watch(const struct trial_process *process, int64_t now);
bool fairness_is_settled(void);
/* Estimates how many times as long the window must become to settle it. */
double fairness_window_factor(void);

/* Takes the figures that depend on it out of a row. Returns the notes that the row then has. */
unsigned fairness_leave_out(struct row *row, unsigned set);
