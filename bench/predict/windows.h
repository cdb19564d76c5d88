/* Runs the parts of a simulated trial: a warm-up, the window that is counted, time for the window's
 * last waits to end, and the stop. */
#pragma once
#include "record/machine_file.h"
#include "sweep/trial_process.h"

/* Returns the simulated time in which a cell's trial should get enough operations, and enough of
 * the scheduler's rounds, the quota's periods and the arrivals. */
double simulated_window_ns(const struct machine_model *model, const struct cell *cell);

struct simulated_outcome {
    uint64_t transfers; /* Only those in the window count. */
    enum status status;
    bool all_stopped;
    bool shows_fairness; /* The window was long enough for that. */
    bool is_cut_short;   /* It was too costly to follow the scheduler or the arrivals for long. */
};

struct window_rule {
    double length_ns;
    /* Otherwise the window ends early once there is enough to go by, and runs on while there is too
     * little. */
    bool is_exact;
    uint64_t fairness_steps; /* To settle fairness, it may run on until it has taken so many. */
};

struct traffic;

/* Runs a started workload, and fills in the process as a real trial would. Accesses in the window
 * are recorded in `traffic`, which may be NULL. `error` says why a status is not ok. */
struct simulated_outcome run_windows(struct trial_process *process, struct window_rule rule,
                                     struct traffic *traffic, struct error *error);
