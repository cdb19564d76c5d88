/* The part of `lockbench explore` that is particular to --weakest. */
#pragma once
#include "cli/options.h"
#include "verify/weakest/weakest.h"

/* This applies with and without --weakest. */
bool check_weakest_options(const struct invocation *invocation, struct error *error);
/* `command` is the plain `explore` of the same code. */
bool run_weakest(struct invocation *invocation, struct weakest_request request, const char *command,
                 struct error *error);
