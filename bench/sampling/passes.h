/* Runs trials pass by pass. Everything in this folder decides which trial runs next, and gets its
 * trials and its clock from a runner, which in a test may make both up. */
#pragma once
#include "sweep/plan.h"

struct runner {
    void *context;
    /* Runs the trial and keeps its row. `row` receives that as a reader will find it. */
    bool (*run_trial)(void *context, struct planned_trial planned, const struct row **row,
                      struct error *error);
    /* Keeps a row for which no trial ran. */
    bool (*keep_row)(void *context, const struct row *row, struct error *error);
    double (*spent_ns)(void *context);
    const char *doing; /* The progress line shows this, or for NULL a count of the trials. */
};

static inline double runner_spent_ns(const struct runner *runner) {
    return runner->spent_ns(runner->context);
}

/* No trial starts after `deadline_ns` has been spent. */
bool run_in_order(struct runner *runner, struct planned_trials trials, double deadline_ns,
                  struct error *error);
void shuffle_trials(struct planned_trials trials, uint64_t *random);
/* Shuffles the trials first, so that no contender always follows the same one. */
bool run_shuffled(struct runner *runner, struct planned_trials trials, uint64_t *random,
                  double deadline_ns, struct error *error);
