/* A snapshot holds the counters and clocks of a trial's process at one moment. Two of them bound
 * the first window. */
#pragma once
#include "sweep/neighbours.h"
#include "workloads/workload.h"

#include <time.h>

struct snapshot {
    uint64_t time_ns;
    uint64_t cpu_ns; /* This covers every thread but the main one, whoever started it. */
    double user_ns, system_ns, switches;
    uint64_t (*counts)[COUNTERS]; /* Each thread has its own counts. */
    uint64_t neighbour_steps;
};

struct thread_clocks {
    ARRAY_OF(clockid_t);
};

/* Returns the CPU clock of each thread that the process has now, the lock's own threads among
 * them. */
struct thread_clocks find_thread_clocks(void);
/* Call these from the main thread. */
uint64_t cpu_of_other_threads(struct thread_clocks clocks);
void take_snapshot(const struct trial *trial, struct thread_clocks clocks,
                   struct neighbours neighbours, struct snapshot *snapshot);
