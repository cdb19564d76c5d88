/* A primitive as the subject of an execution: its memory, its set-up, and a scenario for its
 * threads. */
#pragma once
#include "verify/explore/simulated_engine.h"

/* It holds until the next call. The primitive's library must have been loaded. */
const struct subject *lock_subject(const struct lb_lock *lock, const int64_t *params,
                                   struct staging staging);
