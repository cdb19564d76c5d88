/* Finds a cell's neighbours on its lock's curve, and estimates its noise from them. */
#include "analysis/neighbours.h"

#include <math.h>

enum { MOST_POINTS = 9 };

enum crowding crowding_of(const struct row *row) {
    double threads = row->at[C_THREADS].number;
    if (threads > row->at[C_CPUS].number) return CROWDING_OVER_CPUS;
    return threads == 1 ? CROWDING_ALONE : CROWDING_WITHIN_CPUS;
}

/* Only the first pass of a neighbour counts, since a median of several would hide its noise. */
static double log_cost_at(const struct view *view, size_t place, enum goal measure, bool weighed) {
    return term_of((struct group){view->curve_points.at[place].at, 1}, measure, weighed).log_cost;
}

static bool is_neighbour(const struct view *view, const struct row *row, size_t place,
                         enum goal measure, bool weighed) {
    if (place >= view->curve_points.count) return false;
    const struct row *other = view->curve_points.at[place].at[0];
    for (const enum column *key = view->curve_keys.at; *key != C_THREADS; key++)
        if (value_compare(*key, row->at[*key], other->at[*key]) != 0) return false;
    return crowding_of(other) == crowding_of(row) &&
           !isnan(log_cost_at(view, place, measure, weighed));
}

struct term term_among_neighbours(const struct view *view, struct group cell, enum goal measure,
                                  bool weighed) {
    struct term term = term_of(cell, measure, weighed);
    const struct group *own = groups_find(view->curve_points, view->curve_keys, cell.at[0]);
    if (cell.count > 1 || !own || isnan(term.log_cost)) return term;
    size_t first = (size_t)(own - view->curve_points.at), count = 1;
    for (size_t before = 0; before < count && count + 1 < MOST_POINTS;) {
        before = count;
        count += is_neighbour(view, cell.at[0], first + count, measure, weighed);
        if (!is_neighbour(view, cell.at[0], first - 1, measure, weighed)) continue;
        first--;
        count++;
    }
    double log_threads[MOST_POINTS], log_costs[MOST_POINTS];
    for (size_t i = 0; i < count; i++) {
        log_threads[i] = log(view->curve_points.at[first + i].at[0]->at[C_THREADS].number);
        log_costs[i] = log_cost_at(view, first + i, measure, weighed);
    }
    term.estimate.variance = scatter_variance(log_threads, log_costs, count);
    term.estimate.degrees = scatter_degrees(count);
    return term;
}
