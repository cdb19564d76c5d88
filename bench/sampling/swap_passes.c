/* Runs the search, and then the winner's fresh pairs. */
#include "sampling/swap_passes.h"

#include "analysis/swap_ranking.h"
#include "system/memory.h"

#include <math.h>

enum { LEAST_FRESH_PAIRS = 10, MOST_FRESH_PAIRS = 200 };
/* The search leaves this share of the budget for the leader's fresh pairs. It leaves less while no
 * lock leads, since there may be none to measure. */
static const double KEPT_FOR_LEADER = 0.6, KEPT_WITHOUT_LEADER = 0.25;

struct entrant {
    const struct cell *cell;
    struct group rows;
    bool is_in;
    double spent_ns; /* on its runs, with all that surrounds them */
};

struct search {
    struct swap_series *series;
    struct entrant *entrants; /* There is one for each cell. */
    unsigned passes;
};

static double run_ns(const struct entrant *entrant) {
    return entrant->rows.count ? entrant->spent_ns / (double)entrant->rows.count
                               : entrant->cell->expected_ns;
}

static double pass_ns(const struct search *search) {
    double sum = 0;
    for (size_t i = 0; i < search->series->plan.count; i++)
        if (search->entrants[i].is_in) sum += run_ns(&search->entrants[i]);
    return sum;
}

static double left_ns(const struct search *search) {
    return search->series->budget_ns - runner_spent_ns(search->series->runner);
}

static bool has_contender(const struct search *search) {
    for (size_t i = 1; i < search->series->plan.count; i++)
        if (search->entrants[i].is_in) return true;
    return false;
}

static bool run_entrant(struct search *search, struct entrant *entrant, struct error *error) {
    struct runner *runner = search->series->runner;
    struct planned_trial trial = {entrant->cell, search->passes, &entrant->rows};
    double start_ns = runner_spent_ns(runner);
    if (!run_in_order(runner, (struct planned_trials){&trial, 1}, INFINITY, error)) return false;
    entrant->spent_ns += runner_spent_ns(runner) - start_ns;
    const struct row *row = entrant->rows.at[entrant->rows.count - 1];
    entrant->is_in = row_status(row) == STATUS_OK;
    return entrant->is_in || entrant->cell->contender ||
           fail(error,
                "the untouched program did not do as in its warm-up, so locks cannot be "
                "compared: %s",
                row->at[C_NOTES].text);
}

static bool run_pass(struct search *search, struct error *error) {
    struct swap_series *series = search->series;
    struct planned_trials order = {0};
    for (size_t i = 0; i < series->plan.count; i++)
        if (search->entrants[i].is_in)
            ARRAY_ADD(&order, (struct planned_trial){series->plan.cells + i});
    shuffle_trials(order, &series->random);
    search->passes++;
    for (size_t i = 0; i < order.count; i++)
        if (!run_entrant(search, &search->entrants[order.at[i].cell - series->plan.cells], error))
            return false;
    return true;
}

static bool rank(const struct search *search, struct swap_ranking *ranking, struct error *error) {
    struct group all = {0};
    for (size_t i = 0; i < search->series->plan.count; i++)
        for (size_t n = 0; n < search->entrants[i].rows.count; n++)
            group_add(&all, search->entrants[i].rows.at[n]);
    return swap_ranking_of(all, ranking, error);
}

static struct entrant *entrant_of(const struct search *search, const struct swap_entry *entry) {
    struct entrant *entrant = search->entrants;
    while (!row_says(entry->rows.at[0], C_LOCK, entrant->cell->row.at[C_LOCK].text)) entrant++;
    return entrant;
}

static bool run_first_passes(struct search *search, struct error *error) {
    struct swap_series *series = search->series;
    while (search->passes < series->first_passes && has_contender(search)) {
        double fresh_ns = 2 * LEAST_FRESH_PAIRS * run_ns(&search->entrants[0]);
        bool could_win = search->passes >= swap_least_runs(series->plan.count - 1, true);
        if (series->budget_cuts_first_passes && search->passes > 0 &&
            left_ns(search) < pass_ns(search) + (could_win ? fresh_ns : 0))
            break;
        series->runner->doing = text("pass %u of %u", search->passes + 1, series->first_passes);
        if (!run_pass(search, error)) return false;
    }
    return true;
}

/* The passes up to a look are run whole or not at all, since the error rate allows for those looks
 * alone. A contender that has been left out does not come back. */
static bool settle_close_calls(struct search *search, struct swap_ranking *ranking,
                               struct error *error) {
    struct swap_series *series = search->series;
    if (isnan(series->budget_ns) || search->passes < series->first_passes) return true;
    for (unsigned look = 1; look < SWAP_LOOKS; look++) {
        for (size_t i = 1; i < ranking->count; i++)
            entrant_of(search, &ranking->at[i])->is_in &= ranking->at[i].is_close_call;
        unsigned goal = (unsigned)fmin(ceil(1.5 * search->passes), MAX_REPS);
        double needed_ns = (goal - search->passes) * pass_ns(search);
        double kept_ns =
            series->budget_ns * (ranking->leader ? KEPT_FOR_LEADER : KEPT_WITHOUT_LEADER);
        if (!has_contender(search) || left_ns(search) - needed_ns < kept_ns) break;
        while (search->passes < goal && has_contender(search)) {
            series->runner->doing = text("pass %u, where the call is close", search->passes + 1);
            if (!run_pass(search, error)) return false;
        }
        if (!rank(search, ranking, error)) return false;
    }
    return true;
}

/* The number of fresh pairs is chosen beforehand, so they are looked at only once. */
static bool measure_afresh(struct search *search, const struct swap_entry *leader,
                           struct error *error) {
    struct swap_series *series = search->series;
    struct entrant *winner = entrant_of(search, leader);
    for (size_t i = 1; i < series->plan.count; i++) search->entrants[i].is_in = false;
    winner->is_in = true;
    for (size_t i = 0; i < series->plan.count; i++)
        series->plan.cells[i].row.at[C_AFRESH].text = "yes";
    double pairs = series->first_passes;
    if (!isnan(series->budget_ns)) {
        pairs = fmin(fmin(swap_fresh_pairs_wanted(leader), MOST_FRESH_PAIRS),
                     floor(left_ns(search) / pass_ns(search)));
        pairs = fmax(pairs, LEAST_FRESH_PAIRS);
    }
    for (unsigned pair = 0; pair < (unsigned)pairs && winner->is_in; pair++) {
        if (pair >= LEAST_FRESH_PAIRS && left_ns(search) < 0) break;
        series->runner->doing =
            text("%s afresh, pair %u of %.0f", winner->cell->row.at[C_LOCK].text, pair + 1, pairs);
        if (!run_pass(search, error)) return false;
    }
    return true;
}

bool run_swap_series(struct swap_series *series, struct error *error) {
    struct search search = {series, pool_alloc(series->plan.count, sizeof *search.entrants)};
    for (size_t i = 0; i < series->plan.count; i++) {
        series->plan.cells[i].row.at[C_AFRESH].text = "no";
        search.entrants[i] = (struct entrant){&series->plan.cells[i], .is_in = true};
    }
    struct swap_ranking ranking;
    return run_first_passes(&search, error) && rank(&search, &ranking, error) &&
           settle_close_calls(&search, &ranking, error) &&
           (!ranking.leader || measure_afresh(&search, ranking.leader, error));
}
