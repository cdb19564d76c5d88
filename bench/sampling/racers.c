/* Runs racers through a condition, and ranks them by their rows so far. */
#include "sampling/racers.h"

#include "analysis/summary.h"

bool track_has_time(const struct track *track) {
    return runner_spent_ns(track->runner) < track->budget_ns;
}

bool run_condition(struct track *track, struct racers racers, size_t condition,
                   struct error *error) {
    struct planned_trials trials = {0};
    for (size_t i = 0; i < racers.count; i++) {
        struct racer *racer = racers.at[i];
        struct cell *cell = &racer->cells[condition];
        size_t earlier = group_where(racer->rows, C_CONDITION, cell->row.at[C_CONDITION]).count;
        cell->row.at[C_STAGE].text = stage_names[track->stage];
        if (!racer->failed)
            ARRAY_ADD(&trials, (struct planned_trial){cell, (unsigned)earlier + 1, &racer->rows});
    }
    if (!run_shuffled(track->runner, trials, &track->random, track->budget_ns, error)) return false;
    for (size_t i = 0; i < racers.count; i++) {
        struct racer *racer = racers.at[i];
        if (racer->rows.count == 0) continue;
        racer->failed |= row_status(cell_worst(racer->rows)) != STATUS_OK;
        racer->score = course_competitor(&track->course, racer->rows);
    }
    return true;
}

struct contest rank_racers(const struct track *track, struct racers *racers) {
    struct contest contest = {.term_count = track->course.term_count};
    struct racers ranked = {0};
    for (size_t i = 0; i < racers->count; i++)
        if (!racers->at[i]->failed && racers->at[i]->rows.count)
            ARRAY_ADD(&contest, racers->at[i]->score);
    contest_judge(&contest);
    for (size_t place = 0; place < contest.count; place++)
        for (size_t i = 0; i < racers->count; i++) {
            if (racers->at[i]->score.terms != contest.at[place].terms) continue;
            racers->at[i]->score = contest.at[place];
            ARRAY_ADD(&ranked, racers->at[i]);
        }
    *racers = ranked;
    return contest;
}

bool racers_have(struct racers racers, const struct racer *racer) {
    for (size_t i = 0; i < racers.count; i++)
        if (racers.at[i] == racer) return true;
    return false;
}
