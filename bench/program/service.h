/* Launches a program as a server: starts it, waits until it is ready, runs its client, and stops
 * it. What the launch then reports is the client's interval. */
#pragma once
#include "program/launch_state.h"

/* Runs a command that is no server, such as the client. */
typedef bool plain_launcher(struct launch *launch, struct error *error);

bool service_run(struct launch *launch, const struct program_start *start, plain_launcher *run,
                 struct error *error);
