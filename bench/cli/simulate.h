/* With --machine, the rows of a sweep or a gate come from a simulated machine. */
#pragma once
#include "cli/session.h"

/* A simulated gate gives a cell up after this many pairs. That takes seconds, and its budget of
 * time is far longer, so the end does not depend on the host's speed. */
enum { SIMULATED_PAIRS = 120 };
static const double SIMULATED_BUDGET_PER_CELL_NS = 300e9;

/* Reads the machine, and makes it the source of the session's trials. */
bool simulate_start(struct session *session, struct error *error);
/* Takes the place of plan_make. It also builds the contenders for the simulator. */
bool simulate_plan(struct session *session, struct request *request, struct plan *plan,
                   struct error *error);
/* Each pass has a seed of its own, and a few show how much that matters. */
unsigned simulate_default_passes(struct plan plan);
/* Adds a section for `lockbench list`. */
struct document;
void add_simulated_machines(struct document *document);
