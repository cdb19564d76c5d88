/* Runs the user's program, with or without a preloaded library, and waits for it. */
#pragma once
#include "program/launch_state.h"

/* False only when the program could not be started, or was a server that failed. */
bool launch_run(struct launch *launch, struct error *error);
/* The program's exit code, or 128 plus the signal that ended it, as in a shell. */
int launch_exit_code(const struct launch *launch);
/* Like child_end_in_words, but it also explains a death by seccomp. */
const char *launch_end_in_words(const struct launch *launch);
bool launch_died_of_seccomp(const struct launch *launch);
/* "the locks of X cannot be seen, because ..." for the programs that the library could not follow,
 * or NULL if there were none. */
const char *launch_unseen(const struct launch *launch);
/* Why a command showed no lock calls. */
const char *launch_why_no_locks(const struct launch *launch);
