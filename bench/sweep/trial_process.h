/* Each trial runs in a process of its own, whose main thread starts the workers, keeps time and
 * watches them stop. */
#pragma once
#include "sweep/trial_state.h"

/* This is the body of the child process. */
void trial_process_run(void *process);
