/* Connects the race of `choose` to the simulator. */
#pragma once
#include "cli/session.h"
#include "sampling/race.h"

/* With --machine, call this before race_plan. */
void race_on_machine(const struct session *session, struct race *race);
/* Otherwise call this after it. It plans the finalists' trials on a large machine, unless this one
 * can run as many threads at once. */
bool plan_large_machine(struct session *session, struct race *race, struct request request,
                        struct error *error);
