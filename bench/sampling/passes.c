/* This is the one loop that runs trials. */
#include "sampling/passes.h"

#include "record/group.h"
#include "system/random.h"

bool run_in_order(struct runner *runner, struct planned_trials trials, double deadline_ns,
                  struct error *error) {
    for (size_t i = 0; i < trials.count && runner_spent_ns(runner) < deadline_ns; i++) {
        const struct row *row = NULL;
        if (!runner->run_trial(runner->context, trials.at[i], &row, error)) return false;
        if (trials.at[i].rows) group_add(trials.at[i].rows, row);
    }
    return true;
}

void shuffle_trials(struct planned_trials trials, uint64_t *random) {
    for (uint32_t i = 0; i < trials.count; i++) {
        uint32_t place = random_below(random, i + 1);
        struct planned_trial trial = trials.at[i];
        trials.at[i] = trials.at[place];
        trials.at[place] = trial;
    }
}

bool run_shuffled(struct runner *runner, struct planned_trials trials, uint64_t *random,
                  double deadline_ns, struct error *error) {
    shuffle_trials(trials, random);
    if (trials.count) trials.at[0].starts_pass = true;
    return run_in_order(runner, trials, deadline_ns, error);
}
