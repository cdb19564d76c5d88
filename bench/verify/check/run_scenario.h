/* Runs one scenario on real threads, in a process of its own whose main thread watches for a stall.
 * Nothing here judges by speed, so a slow lock or a busy machine only takes longer. */
#pragma once
#include "verify/check/check_run.h"

/* Returns true when the lock passes. It fails with ERROR_LOCK_FAILED for a finding, and with
 * ERROR_UNSUPPORTED when the scenario could not judge the lock, as when the deadline came first.
 * The memory around the lock normally holds a pattern. With zeroes there, a lock that is larger
 * than it says gets to write outside before it hangs. */
bool check_run_scenario(const struct scenario *scenario, const struct contender *contender,
                        struct cpu_list cpus, uint64_t deadline_ns, bool amid_zeroes,
                        struct error *error);
