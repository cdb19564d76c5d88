/* Holds a trial's process to --quota, as the kernel holds a container to its CPU limit: once the
 * threads have used their share of a period, all of them stop until the next one. Time that they
 * leave unused is lost, and time that they overdraw is taken from the next period.
 *
 * The process's main thread watches the CPU time, and stops the process. A small process beside it,
 * the waker, continues it. */
#pragma once
#include "sweep/snapshot.h"

#include <semaphore.h>

/* It starts zeroed, in memory that forked processes share. */
struct quota {
    uint64_t share_ns;    /* The threads get this much CPU time in each period. 0 means no quota. */
    double most_cpus;     /* They can keep this many busy. */
    uint64_t patience_ns; /* The driver gives up on the trial when a period is this late. */
    struct thread_clocks clocks;
    uint64_t period_start_ns;
    uint64_t limit_ns; /* The period's share is spent when their CPU time reaches this. */
    _Atomic uint64_t stopped_until_ns; /* It is 0 while the process runs. */
    sem_t stops;                       /* It is posted for each stop. */
};

/* Call every function from the main thread, and this one before there are others. It does nothing
 * for a cell without a quota. The waker dies with the process. */
bool quota_prepare(struct quota *quota, const struct row *cell, struct error *error);
/* The first period begins at the snapshot. */
void quota_begin(struct quota *quota, struct thread_clocks clocks, const struct snapshot *first);
/* Enforces the quota for whole periods. It returns once the last one is over or its share is spent,
 * so that the threads have done all that they will do in it. */
void quota_enforce(struct quota *quota, uint64_t length_ns);
/* One of these must follow. Both stop the process for the rest of that period, and return when the
 * next one began. The second delays that until the overdrawn time is paid for, so that the threads
 * have had just their quota by then. */
uint64_t quota_await_period(struct quota *quota);
uint64_t quota_pay_off(struct quota *quota);
