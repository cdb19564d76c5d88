/* Plans the conditions that a lock meets in a real program, which `choose` and `gate
 * --conditions=all` go through: alone, within the CPUs, oversubscribed, beside neighbours, behind a
 * stalling holder, and under light bursty load. Each has a short and a long section. A barrier
 * meets some of these, and uneven work. */
#pragma once
#include "sweep/plan.h"

bool workload_has_conditions(const struct workload *workload);
/* The user's settings replace the conditions' own:
 * neighbours, a stall, an imbalance or a rate in the one condition that has them, and the others in
 * all. The contenders of one condition are next to each other in the plan. */
bool plan_conditions(const struct request *request, struct plan *plan, struct error *error);
/* Plans only the plain conditions, for so many unpinned threads. */
bool plan_plain_conditions(struct request request, double threads, struct plan *plan,
                           struct error *error);

/* Says whether the threads simply run flat out, with no neighbours, stalls, imbalance or arrivals.
 */
bool condition_is_plain(const struct row *cell);
