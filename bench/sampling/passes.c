/* This is the one loop that runs trials, and the order in which a sweep goes through it. */
#include "sampling/passes.h"

#include "record/group.h"
#include "system/random.h"

#include <math.h>

bool run_in_order(struct runner *runner, struct planned_trials trials, double deadline_ns,
                  struct error *error) {
    for (size_t i = 0; i < trials.count && runner_spent_ns(runner) < deadline_ns; i++) {
        const struct row *row = NULL;
        if (!runner->run_trial(runner->context, trials.at[i], &row, error)) return false;
        if (trials.at[i].rows) group_add(trials.at[i].rows, row);
    }
    return true;
}

bool run_shuffled(struct runner *runner, struct planned_trials trials, uint64_t *random,
                  double deadline_ns, struct error *error) {
    for (uint32_t i = 0; i < trials.count; i++) {
        uint32_t place = random_below(random, i + 1);
        struct planned_trial trial = trials.at[i];
        trials.at[i] = trials.at[place];
        trials.at[place] = trial;
    }
    if (trials.count) trials.at[0].starts_pass = true;
    return run_in_order(runner, trials, deadline_ns, error);
}

struct planned_trials sweep_trials(struct plan plan, unsigned passes, struct group done) {
    struct keys keys = keys_without(keys_of(OF_SETTING | OF_CONTENDER), C_RUN);
    keys.at[keys.count++] = C_REP;
    struct groups finished = group_by(done, keys);
    struct planned_trials trials = {0};
    for (unsigned pass = 1; pass <= passes; pass++)
        for (const struct cell *cell = plan.cells; cell < plan.cells + plan.count; cell++) {
            struct row row = cell->row;
            row.at[C_REP].number = pass;
            if (!groups_find(finished, keys, &row))
                ARRAY_ADD(&trials, (struct planned_trial){cell, pass});
        }
    return trials;
}

bool run_sweep(struct runner *runner, struct planned_trials trials, uint32_t seed,
               struct error *error) {
    for (size_t first = 0, end = 0; first < trials.count; first = end) {
        uint64_t random = random_stream(seed, trials.at[first].rep - 1);
        while (end < trials.count && trials.at[end].rep == trials.at[first].rep) end++;
        if (!run_shuffled(runner, (struct planned_trials){trials.at + first, end - first}, &random,
                          INFINITY, error))
            return false;
    }
    return true;
}
