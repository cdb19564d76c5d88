/* Chooses which pair of trials a gate runs next, and when it stops. */
#include "sampling/gate_pairs.h"

#include "analysis/summary.h"
#include "sweep/conditions.h"
#include "sweep/windows.h"
#include "system/memory.h"

#include <math.h>

enum { MOST_LONG_PAIRS = 54, EARLY_PAIRS = 8 };

struct sampled_cell {
    const struct cell *sides;
    struct cell long_sides[2];
    struct group rows;
    unsigned short_pairs, long_pairs;
    bool needs_short_pairs, needs_long_pairs;
};

double long_window_of(const struct gate *gate, const struct cell *cell) {
    if (row_has(&cell->row, C_CONDITION) && !condition_is_plain(&cell->row)) return 0;
    double window =
        isnan(gate->long_window_ns) ? default_long_window_ns(cell) : gate->long_window_ns;
    return window > cell->row.at[C_WINDOW].number ? window : 0;
}

static struct sampled_cell start_cell(const struct gate *gate, const struct cell *sides) {
    struct sampled_cell cell = {sides, {sides[0], sides[1]}, .needs_short_pairs = true};
    double window = long_window_of(gate, sides);
    bool times_waits = column_is_wait(gate->rules.metric);
    cell.needs_long_pairs = window > 0;
    for (size_t i = 0; i < 2; i++) {
        cell_set_windows(&cell.long_sides[i], window, times_waits ? window : 0);
        cell.long_sides[i].row.at[C_STAGE].text = stage_names[STAGE_LONG];
    }
    return cell;
}

/* Only the kind of pair that was just looked at may be declared done, because the false-alarm rate
 * allows for a fixed number of looks at each kind. */
static void look_at(const struct gate *gate, struct sampled_cell *cell, bool at_long_pairs) {
    struct gate_cell judged = judge_gate_cell(cell->rows, gate->rows, gate->rules);
    bool failed = row_status(cell_worst(cell->rows)) != STATUS_OK;
    if (at_long_pairs || failed) cell->needs_long_pairs = judged.needs_long_pairs;
    if (!at_long_pairs || failed) cell->needs_short_pairs = judged.needs_short_pairs;
    if (!at_long_pairs && !judged.needs_long_pairs) cell->needs_long_pairs = false;
}

/* A long pair comes first, to find a hang early. Any further ones wait for the first look at the
 * short pairs, which may make them needless. */
static bool run_pair(struct gate *gate, struct sampled_cell *cell, struct error *error) {
    bool is_long = cell->needs_long_pairs && (cell->long_pairs == 0 || !cell->needs_short_pairs ||
                                              cell->short_pairs >= FIRST_LOOK);
    const struct cell *sides = is_long ? cell->long_sides : cell->sides;
    unsigned number = cell->short_pairs + cell->long_pairs + 1;
    struct planned_trial pair[] = {{sides, number, &cell->rows}, {sides + 1, number, &cell->rows}};
    if (!run_shuffled(gate->runner, (struct planned_trials){pair, 2}, &gate->random, INFINITY,
                      error))
        return false;
    for (size_t i = cell->rows.count - 2; i < cell->rows.count; i++)
        group_add(&gate->rows, cell->rows.at[i]);
    if (is_long)
        cell->long_pairs++;
    else
        cell->short_pairs++;
    unsigned pairs = is_long ? cell->long_pairs : cell->short_pairs;
    /* So few pairs cannot show a regression, but they can show that there is no use in going on. */
    bool is_early =
        is_long ? pairs <= EARLY_PAIRS : pairs == EARLY_PAIRS && row_has(&sides->row, C_CONDITION);
    if (is_early || is_look(pairs) || row_status(cell_worst(cell->rows)) != STATUS_OK)
        look_at(gate, cell, is_long);
    if (cell->short_pairs >= gate->most_pairs) cell->needs_short_pairs = false;
    if (cell->long_pairs >= fmin(gate->most_pairs, MOST_LONG_PAIRS)) cell->needs_long_pairs = false;
    return true;
}

static bool is_open(const struct sampled_cell *cell) {
    return cell->needs_short_pairs || cell->needs_long_pairs;
}

/* The cells alternate, so that a noisy moment does not fall on one alone. */
bool gate_sample(struct gate *gate, struct error *error) {
    size_t count = gate->rules.cells, open = count;
    struct sampled_cell *cells = pool_alloc(count, sizeof *cells);
    for (size_t i = 0; i < count; i++) cells[i] = start_cell(gate, &gate->plan.cells[2 * i]);
    double start = runner_spent_ns(gate->runner), spent = 0;
    for (size_t i = 0; open > 0 && spent < gate->budget_ns; i = (i + 1) % count) {
        if (!is_open(&cells[i])) continue;
        gate->runner->doing = text("%zu of %zu settings decided", count - open, count);
        if (!run_pair(gate, &cells[i], error)) return false;
        if (!is_open(&cells[i])) open--;
        spent = runner_spent_ns(gate->runner) - start;
    }
    return true;
}
