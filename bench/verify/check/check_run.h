/* Holds the state of one run of a scenario on real threads. */
#pragma once
#include "contenders/contender.h"
#include "kinds/kind.h"
#include "kinds/stage.h"
#include "system/clock.h"
#include "system/cpus.h"
#include "threads/lock_threads.h"

struct check_thread {
    alignas(CLEARANCE) _Atomic uint64_t progress;
    struct check_run *run;
    unsigned index;
    uint64_t random;
    pid_t id;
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

/* Returns the timeout for a child process, cut short so that it ends by the deadline. */
static inline uint64_t timeout_within(uint64_t timeout_ns, uint64_t deadline_ns) {
    uint64_t now = now_ns(), left_ns = deadline_ns > now ? deadline_ns - now : 0;
    return timeout_ns < left_ns ? timeout_ns : left_ns;
}
