/* A run is the trials of one command. This is what all of its rows share: the machine, the seed,
 * the calibration, and where the trials come from. */
#pragma once
#include "sweep/disturbance.h"
#include "sweep/plan.h"

/* A source gives a cell its row without a real trial. It works as trial_run does. */
struct trial_source {
    bool (*run)(void *context, const struct cell *cell, struct row *row, struct error *error);
    void *context;
};

struct run {
    struct machine machine;
    struct row common;
    struct trial_source source; /* All zero means real trials on this machine. */
    /* This many of the latest trials in succession had the note `drift`. */
    unsigned trials_off_speed;
    uint64_t calibrated_ns;
    struct recent_losses recent_losses;
    double trials_ns, repeated_ns; /* All trials took this long, and those that were run again. */
};

/* Describes the machine, and chooses the run's id and seed. */
bool run_start(struct run *run, struct error *error);
/* Measures the speed of work and of the spin hint. Real trials need this first. */
void run_calibrate(struct run *run);

/* Completes the row with the run's columns. */
struct row run_row(const struct run *run, const struct row *row);
/* A disturbed trial is run again, within a share of the time. A lock that fails gives a row with
 * that status. False means that nothing can be measured. */
bool run_trial(struct run *run, struct planned_trial planned, struct row *row, struct error *error);
