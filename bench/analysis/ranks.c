/* Ranks the cells of a sweep by the view's goal. */
#include "analysis/ranks.h"

#include "analysis/neighbours.h"
#include "system/memory.h"

#include <math.h>

size_t sweep_term_count(enum goal goal) {
    return goal == GOAL_BALANCED ? 3 : 1;
}

/* Single passes borrow their noise from each other, so together they know less than the sum. */
static double most_degrees(struct groups cells) {
    size_t singles = 0, own = 0;
    for (size_t i = 0; i < cells.count; i++) {
        singles += cells.at[i].count == 1;
        own += cells.at[i].count - 1;
    }
    return (double)own + (singles ? scatter_degrees(singles) : 0);
}

bool competitor_has_spread(const struct competitor *competitor) {
    return !isnan(competitor->terms[0].estimate.variance);
}

bool sweep_competitor(const struct view *view, struct groups cells, enum goal goal,
                      struct competitor *competitor) {
    struct term *of_cells = pool_alloc(cells.count, sizeof *of_cells);
    struct term *term = pool_alloc(sweep_term_count(goal), sizeof *term);
    bool measured = true;
    *competitor = (struct competitor){cells.at[0].at[0], term};
    for (enum goal measure = 0; measure < GOAL_BALANCED; measure++) {
        if (!goal_uses(goal, measure)) continue;
        for (size_t i = 0; i < cells.count; i++) {
            of_cells[i] = term_among_neighbours(view, cells.at[i], measure, goal == GOAL_BALANCED);
            measured &=
                row_status(cell_worst(cells.at[i])) == STATUS_OK && !isnan(of_cells[i].log_cost);
        }
        *term = term_mean(of_cells, cells.count);
        if (cells.count > 1)
            term->estimate.degrees = fmin(term->estimate.degrees, most_degrees(cells));
        term++;
    }
    pool_free(of_cells);
    return measured;
}

/* Each lock that is clearly ahead costs one rank, and each undecided one may. So only locks that
 * tie share a rank. */
static struct ranked_cell rank_of(const struct contest *contest, size_t place) {
    struct ranked_cell entry = {*(const struct group *)contest->at[place].details};
    if (!competitor_has_spread(&contest->at[place])) return entry;
    entry.best_rank = entry.worst_rank = 1;
    for (size_t other = 0; other < contest->count; other++) {
        if (other == place) continue;
        enum relation relation = contest_relation(contest, other, place, FALSE_SEPARATION_RATE);
        bool is_ahead = relation == RELATION_APART && other < place;
        entry.best_rank += is_ahead;
        entry.worst_rank += is_ahead || relation == RELATION_UNDECIDED;
    }
    return entry;
}

struct ranked_cells rank_cells(const struct view *view, struct group rows) {
    enum goal goal = view_goal(view, rows.at[0]);
    struct groups cells = cells_of(rows), others = {0};
    struct contest contest = {.term_count = sweep_term_count(goal)};
    for (struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        struct competitor competitor;
        if (view_may_advise(view, cell->at[0]) &&
            sweep_competitor(view, (struct groups){cell, 1}, goal, &competitor)) {
            competitor.details = cell;
            ARRAY_ADD(&contest, competitor);
        } else {
            ARRAY_ADD(&others, *cell);
        }
    }
    struct ranked_cells ranked = {0};
    contest_judge(&contest);
    for (size_t i = 0; i < contest.count; i++) ARRAY_ADD(&ranked, rank_of(&contest, i));
    for (size_t i = 0; i < others.count; i++)
        ARRAY_ADD(&ranked, (struct ranked_cell){others.at[i]});
    return ranked;
}
