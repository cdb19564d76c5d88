/* Shares the simulated CPUs among the threads and the busy neighbours. Each CPU has a run queue,
 * whose tasks take turns in slices. A task that is not pinned wakes on an idle CPU if one is near,
 * and is moved when the queues are uneven.
 *
 * Whatever a thread calls here, it must be the first on the timeline. */
#pragma once
#include "predict/timeline.h"
#include "system/placement.h"

/* Thread i starts on the i-th CPU of the order, which starts over when there are more threads.
 * Neighbours are never pinned. Call it after timeline_init. */
void scheduler_init(const struct machine_model *model, const struct placement *placement,
                    unsigned neighbours);
/* These give the CPU and the NUMA node of each thread, and stay up to date. */
const unsigned *scheduler_cpus(void);
const unsigned *scheduler_nodes(void);

/* Returns the time in which the longest queue at the start gives each task a slice, or 0 if every
 * task has a CPU of its own. */
int64_t scheduler_round(void);

/* The thread leaves its CPU. It wakes at `deadline`, which may be END_OF_TIME, or when woken. */
void scheduler_sleep(struct timed_thread *thread, int64_t deadline);
/* The sleeper can run from `time` on. For a thread that no longer sleeps, nothing happens. */
void scheduler_wake(const struct timed_thread *sleeper, int64_t time);
/* Says whether waking it now would rouse an idle CPU, which is what makes a wake-up slow. */
bool scheduler_wakes_idle_cpu(const struct timed_thread *sleeper);
/* Returns true if the thread has lost its CPU. It is due again when it has one. */
bool scheduler_yield(struct timed_thread *thread);

/* Takes all threads off their CPUs, or lets them back. Neighbours go on. */
void scheduler_hold_threads(bool holds, int64_t now);
int64_t scheduler_time_held(int64_t now);
/* Makes the slices very short from now on, so that spinning threads soon get to stop. */
void scheduler_hurry(int64_t now);

struct scheduler_totals {
    int64_t threads, neighbours;
    uint64_t switches; /* A thread has left its CPU this many times. */
};
struct scheduler_totals scheduler_totals(int64_t now);
