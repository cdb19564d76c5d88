/* Works out the default window of a cell, and estimates the time of its trials. */
#include "sweep/windows.h"

#include "system/memory.h"
#include "system/work.h"

#include <math.h>

static const double SLICE_NS = 4e6, ROUNDS_PER_WINDOW = 3.5;
/* A window is stretched this far for better figures, and further only for sound ones. */
static const double LONG_WINDOW_NS = 3e9, LONG_ARRIVALS_WINDOW_NS = 1e9;
/* A plan whose one pass takes longer than this gets brief windows, of so many rounds. */
static const double LONG_PASS_NS = 120e9, BRIEF_ROUNDS = 1.5, BRIEF_WAIT_ROUNDS = 1;
/* Timing a wait costs two readings of the clock, which is about 1% of such a section. */
static const double SLOW_SECTION_NS = 10e3, QUICK_CLOCK_NS = 100;
enum { LEAST_OPS = 20, WAITS_FOR_P999 = 2000 };

double round_ns(const struct row *cell) {
    double runnable = cell->at[C_THREADS].number + fmax(0, cell->at[C_NEIGHBOURS].number);
    double cpus = cell->at[C_CPUS].number;
    return runnable > cpus ? SLICE_NS * runnable / cpus : 0;
}

static double time_to_serve_all_ns(const struct cell *cell) {
    return cell->row.at[C_THREADS].number * cell->workload->estimate(&cell->row).exclusive_ns;
}

double shortest_sound_window_ns(const struct cell *cell) {
    const struct row *row = &cell->row;
    double together = fmax(row->at[C_BURST].number, row->at[C_PERMITS].number);
    double between_bursts_ns = 1e9 * together / row->at[C_RATE].number;
    double running_ns = fmax((double)LEAST_OPS * cell->workload->estimate(row).longest_op_ns,
                             ROUNDS_PER_WINDOW * time_to_serve_all_ns(cell));
    return fmax(running_ns / row_running_share(row), (double)LEAST_OPS * between_bursts_ns);
}

static double window_for_enough_ops_ns(const struct cell *cell) {
    const struct row *row = &cell->row;
    double mean_op_ns = fmax(cell->workload->estimate(row).mean_op_ns / row_running_share(row),
                             1e9 / row->at[C_RATE].number);
    return fmax(shortest_sound_window_ns(cell),
                fmin(LONG_WINDOW_NS, 1.2 * (double)FEW_OPS * mean_op_ns));
}

static double in_whole_milliseconds(double window_ns) {
    return fmin(fmax(1, round(window_ns / 1e6)) * 1e6, columns[C_WINDOW].range.max);
}

static double window_of_rounds_ns(const struct cell *cell, double least_ns, double rounds) {
    double window = fmax(least_ns, rounds * round_ns(&cell->row) / row_running_share(&cell->row));
    return in_whole_milliseconds(fmax(window, window_for_enough_ops_ns(cell)));
}

double default_window_ns(const struct cell *cell, double least_ns, bool times_waits) {
    double for_tail_ns = 1.1e9 * (double)WAITS_FOR_P999 / cell->row.at[C_RATE].number;
    if (times_waits && row_has(&cell->row, C_RATE))
        least_ns = fmax(least_ns, fmin(LONG_ARRIVALS_WINDOW_NS, for_tail_ns));
    /* The waits should include a stop that ends well within the window. */
    if (times_waits && !isnan(row_quota(&cell->row)))
        least_ns = fmax(least_ns, 2 * (double)QUOTA_PERIOD_NS);
    return window_of_rounds_ns(cell, least_ns, ROUNDS_PER_WINDOW);
}

/* The window lasts one round of the scheduler for every 10 ms of `least_ns`, and never less than
 * one: in part of a round, the neighbours may have had every CPU. */
double short_window_ns(const struct cell *cell, double least_ns) {
    return window_of_rounds_ns(cell, least_ns, fmax(1, least_ns / 10e6));
}

double default_long_window_ns(const struct cell *cell) {
    double wrapping_ns =
        0x1p17 * cell->workload->estimate(&cell->row).mean_op_ns / row_running_share(&cell->row);
    return in_whole_milliseconds(fmax(300e6, fmin(LONG_WINDOW_NS / 2, wrapping_ns)));
}

/* Most of the set-up of many locks is getting their memory, and giving it back. */
static double set_up_ns(const struct cell *cell) {
    struct workload_estimate estimate = cell->workload->estimate(&cell->row);
    struct lock_set locks = {cell->contender->entry->lock, NULL,
                             (unsigned)cell->row.at[C_THREADS].number, 1, estimate.locks};
    double bytes = (double)lock_set_bytes(&locks) + estimate.data_bytes;
    return bytes > 4e6 ? bytes * shared_memory_ns_per_byte() : 0;
}

/* Starting takes most of a round when the threads spin. After the stop, each thread still finishes
 * the operation that it has begun. */
static double cell_expected_ns(const struct cell *cell) {
    const struct row *row = &cell->row;
    double entering = row_says(row, C_SLEEPS, "yes") ? 0 : round_ns(row);
    double starting = (round_ns(row) > 0 ? 11e6 : 3e6) + entering + set_up_ns(cell);
    double stopping = time_to_serve_all_ns(cell) + cell->workload->estimate(row).finishing_ns;
    double waits = row_says(row, C_WINDOWS, WINDOWS_MERGED) ? 0 : row->at[C_WAIT_WINDOW].number;
    return starting + row->at[C_WINDOW].number + waits + stopping;
}

/* In a part of a period, the threads would get more than the quota, or less. */
static double in_whole_periods(const struct row *cell, double window_ns) {
    double period_ns = QUOTA_PERIOD_NS;
    return isnan(row_quota(cell)) ? window_ns : ceil(window_ns / period_ns) * period_ns;
}

void cell_set_windows(struct cell *cell, double window_ns, double wait_window_ns) {
    cell->row.at[C_WINDOW].number = in_whole_periods(&cell->row, window_ns);
    cell->row.at[C_WAIT_WINDOW].number = in_whole_periods(&cell->row, wait_window_ns);
    cell->expected_ns = cell_expected_ns(cell);
}

double trials_expected_ns(struct planned_trials trials) {
    double total = 0;
    for (size_t i = 0; i < trials.count; i++) total += trials.at[i].cell->expected_ns;
    return total;
}

static double pass_ns(struct plan plan) {
    double total = 0;
    for (size_t i = 0; i < plan.count; i++) total += plan.cells[i].expected_ns;
    return total;
}

/* With arrivals or roles, some thread's operations may be quick, or its waits all that matters. A
 * quota's windows are counted in periods. */
static void save_time(struct cell *cell, double least_ns, bool clock_is_quick, bool is_brief) {
    struct row *row = &cell->row;
    if (row_has(row, C_RATE) || row_has(row, C_ROLES) || !isnan(row_quota(row))) return;
    if (clock_is_quick && row->at[C_CS].number >= SLOW_SECTION_NS &&
        !row_has(row, C_PROFILE_HASH)) {
        double rounds = is_brief ? BRIEF_ROUNDS + BRIEF_WAIT_ROUNDS : ROUNDS_PER_WINDOW;
        double window = window_of_rounds_ns(cell, least_ns, rounds);
        row->at[C_WINDOWS].text = WINDOWS_MERGED;
        cell_set_windows(cell, window, window);
    } else if (is_brief && round_ns(row) > 0) {
        row->at[C_WINDOWS].text = WINDOWS_BRIEF;
        cell_set_windows(cell, window_of_rounds_ns(cell, least_ns, BRIEF_ROUNDS),
                         window_of_rounds_ns(cell, least_ns / 2, BRIEF_WAIT_ROUNDS));
    }
}

void plan_save_time(struct plan plan, double least_ns, bool ranks_by_waits) {
    bool clock_is_quick = (double)clock_cost_ns() < QUICK_CLOCK_NS;
    bool is_brief = !ranks_by_waits && pass_ns(plan) > LONG_PASS_NS;
    for (size_t i = 0; i < plan.count; i++)
        save_time(&plan.cells[i], least_ns, clock_is_quick, is_brief);
}

unsigned plan_default_passes(struct plan plan) {
    return (unsigned)fmin(7, fmax(1, round(LONG_PASS_NS / pass_ns(plan))));
}
