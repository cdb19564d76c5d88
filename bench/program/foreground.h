/* Runs a process as if the user had started it: it has lockbench's streams and terminal, and gets
 * each signal that is sent to lockbench exactly once. SIGKILL ends both, SIGSTOP stops only
 * lockbench, and SIGCHLD is lockbench's own. */
#pragma once
#include "program/launch_state.h"

/* Signals that would end lockbench stay blocked afterwards, so that a second Ctrl-C cannot cost the
 * user the results. */
bool foreground_run(struct launch *launch, const struct program_start *start, struct error *error);
