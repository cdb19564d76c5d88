/* Runs a program for timing: away from the terminal, and with its output read as it comes. */
#pragma once
#include "program/launch_state.h"

bool timed_run(struct launch *launch, const struct program_start *start, struct error *error);
