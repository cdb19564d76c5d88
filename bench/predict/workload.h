/* Runs a workload's loop on simulated threads. It performs the operations that a real trial
 * draws, and counts into the same workers. */
#pragma once
#include "predict/timeline.h"
#include "predict/traffic.h"
#include "workloads/workload.h"

/* With this as a row's work_ns_per_step, the workload draws its lengths in simulated time. */
enum { PS_PER_WORK_STEP = 100 };

extern struct timed_workload {
    /* The driver sets these. A wait is recorded if it begins in the window, or spans all of it. */
    int64_t opens_at, closes_at;
    bool checks_exclusion; /* It starts as true. */

    bool stops;
    bool can_be_preempted; /* Threads share CPUs, or have a quota. */
    uint64_t ops;
    unsigned finished;     /* This counts threads. */
    const char *violation; /* It is NULL as long as the lock has kept its holders apart. */
} workload;

/* Takes a prepared trial whose `locks.lock` is the loaded library's. It places the locks, runs
 * their set-up and each thread's, and leaves every fiber at its first operation. */
bool workload_start(const struct workload *simulated_workload, struct trial *trial,
                    struct error *error);
struct traffic_layout workload_layout(void);
/* Gives threads the open waits that only the workload knows of. Call it once, before the stop. */
void workload_find_open_waits(const struct workload *simulated_workload);
/* Tells the threads to stop, and wakes those that sleep until their next arrival. */
void workload_stop(int64_t now);
/* Returns when the thread began the wait that it is in, or END_OF_TIME. */
int64_t workload_waiting_since(unsigned thread);
