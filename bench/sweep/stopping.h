/* Ends a trial: it waits for each thread to finish, and tells a hung thread from a slow one. */
#pragma once
#include "sweep/trial_state.h"
#include "threads/lock_threads.h"

/* Each thread calls this before its loop, with the record of its waits. */
void stopping_watch(const struct worker *worker);

/* Call once the threads have been told to stop. After OUTCOME_STALLED, `why` has the details. */
enum outcome await_stop(struct trial_process *process, struct lock_threads *threads);
