/* Profiles a process that is already running, by sampling alone. */
#pragma once
#include "record/profile.h"
#include "system/error.h"

#include <stdint.h>
#include <sys/types.h>

/* Finds the process's command, or says why it cannot be sampled. */
bool command_of_process(pid_t process, struct words *command, struct error *error);

/* Samples the process and its descendants, until the time is up, they have all ended, or lockbench
 * is told to stop. `labels` has the columns that name the run. The profile is empty if that was too
 * short for an account. */
struct profile profile_attach(pid_t process, uint64_t duration_ns, const struct site *labels);
