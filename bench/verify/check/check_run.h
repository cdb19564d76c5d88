/* Runs one scenario on real threads, in a process of its own whose main thread watches for a stall.
 * Nothing here judges by speed, so a slow lock or a busy machine only takes longer. */
#pragma once
#include "contenders/contender.h"
#include "kinds/kind.h"
#include "kinds/stage.h"
#include "system/cpus.h"
#include "threads/lock_threads.h"

struct check_thread {
    alignas(CLEARANCE) _Atomic uint64_t progress;
    struct check_run *run;
    unsigned index;
    uint64_t random;
};

/* The scenario's process shares this with its parent, which reads the outcome from it. */
struct check_run {
    struct check_thread threads[MAX_STAGE_THREADS];
    struct stage_state stage;
    const struct contender *contender;
    struct lock_set locks;
    /* The lock is told of two nodes on any machine, so that its paths for remote threads run. */
    unsigned numa_nodes[MAX_STAGE_THREADS];
    struct lock_threads lock_threads;
    struct cpu_mask cpus;
    uint64_t start_ns, deadline_ns;
    unsigned round;

    /* This counts how often the lock's memory was seen to change while nobody was served. */
    atomic_uint idle_changes;

    bool set_up_ended;
    atomic_bool failed;
    struct error failure;
};

/* Returns true when the lock passes. It fails with ERROR_LOCK_FAILED for a finding, and with
 * ERROR_UNSUPPORTED when the scenario could not judge the lock, as when the deadline came first.
 * The memory around the lock normally holds a pattern. With zeroes there, a lock that is larger
 * than it says gets to write outside before it hangs. */
bool check_run_scenario(const struct scenario *scenario, const struct contender *contender,
                        struct cpu_list cpus, uint64_t deadline_ns, bool amid_zeroes,
                        struct error *error);

/* Returns the timeout for a child process, cut short so that it ends by the deadline. */
uint64_t timeout_within(uint64_t timeout_ns, uint64_t deadline_ns);
