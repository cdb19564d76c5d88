/* Keeps the other threads waiting for long, and tests the claim that they then sleep. */
#pragma once
#include "verify/check/check_run.h"

/* Thread 0 calls this while the others wait for it. It ends the test if the claim is false. */
void hold_for_long(const struct check_run *run, struct check_thread *holder);
