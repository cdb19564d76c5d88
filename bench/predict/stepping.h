/* Drives the simulator's fibers by the timeline: each operation of a thread is carried out when the
 * cost model lets it happen. */
#pragma once
#include "predict/timeline.h"
#include "simulator/operation.h"

/* Runs the threads until nothing more happens before `end`, and returns NULL. If a thread reaches
 * OP_FAIL or OP_UNSUPPORTED first, this returns that operation. The driver's own OP_OWN only waits
 * for everything earlier. */
const struct operation *step_until(int64_t end);
/* Moves the running thread's clock past the spin hints that it has made since its last stop. */
void step_charge_pauses(struct timed_thread *thread);
