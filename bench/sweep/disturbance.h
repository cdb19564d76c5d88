/* Notices what else went on during a trial, and turns it into notes on the row. */
#pragma once
#include "system/machine.h"

/* These are the running totals at one moment. */
struct machine_activity {
    uint64_t time_ns;
    uint64_t own_cpu_ns; /* The driver has used this much CPU time. */
    uint64_t throttled;
    struct cpu_times times;
};

/* This sums up the latest trials on one number of CPUs. Older ones count for less. */
struct recent_losses {
    double cpus, wall_ns, others_ns, stolen_ns;
};

struct disturbance {
    struct machine_activity before, after;
    double cpus;           /* The trial could use this many CPUs. */
    double runnable;       /* This counts its threads and neighbours. */
    uint64_t trial_cpu_ns; /* Its process and the neighbours used this much CPU time. */
    /* This is the time of a step of work afterwards, over the calibrated time. */
    double speed_ratio;
};

struct machine_activity read_activity(const struct machine *machine, struct cpu_list cpus);
/* Returns a set of the notes busy, steal, throttled and drift, and adds the trial to `recent`. */
unsigned disturbance_notes(const struct disturbance *disturbance, struct recent_losses *recent);
