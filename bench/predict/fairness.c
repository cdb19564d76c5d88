/* Follows how the threads' shares even out as a simulated window grows. */
#include "predict/fairness.h"

#include "predict/scheduler.h"
#include "predict/workload.h"
#include "system/memory.h"

#include <math.h>

/* This is a Jain's index of 0.95, which no longer window can raise by the gate's usual threshold.
 */
static const double EVEN = 1 / 0.95 - 1;
/* Random turns leave a quarter of the unevenness after four times as long, and a bias all of it. */
static const double LASTING_SHARE = 0.7;
static const double LEAST_ROUNDS = 3.5;
static const double TELLING_PS = (double)TELLING_WINDOW_NS * (double)PS_PER_NS,
                    AMPLE_PS = 1e9 * (double)PS_PER_NS;

struct look {
    int64_t length; /* The window had been open for this long. */
    double unevenness;
};

static struct {
    struct look latest;
    struct {
        ARRAY_OF(struct look);
    } earlier;
    int64_t longest_wait;
    double least_length; /* A shorter window would show the scheduler's turns as the lock's. */
} seen;

/* Returns the variance of the threads' operations over the square of their mean, which is
 * 1 / jain - 1. Threads with different roles are not meant to get equal shares. */
static double unevenness_of(const struct trial_process *process) {
    const struct trial *trial = &process->trial;
    double sum = 0, squares = 0, count = 0;
    if (row_has(trial->cell, C_ROLES)) return 0;
    for (unsigned i = 0; i < trial->threads; i++) {
        if (trial->workers[i].only_produces) continue;
        double ops = (double)(count_of(&trial->workers[i], OPS) - process->opened.counts[i][OPS]);
        sum += ops;
        squares += ops * ops;
        count++;
    }
    return sum > 0 ? count * squares / (sum * sum) - 1 : count - 1;
}

void fairness_watch(const struct trial_process *process, int64_t now) {
    size_t count = seen.earlier.count;
    double period = trial_setting(&process->trial, C_QUOTA) > 0 ? QUOTA_PERIOD_NS : 0;
    double rounds = LEAST_ROUNDS * (double)scheduler_round() + (double)scheduler_time_held(now);
    seen.least_length = fmax(rounds, period * (double)PS_PER_NS);
    seen.latest = (struct look){now - workload.opens_at, unevenness_of(process)};
    if (count == 0 || 4 * seen.latest.length >= 5 * seen.earlier.at[count - 1].length)
        ARRAY_ADD(&seen.earlier, seen.latest);
    for (unsigned i = 0; i < timeline.thread_count; i++) {
        int64_t waited = now - workload_waiting_since(i);
        if (waited > seen.longest_wait) seen.longest_wait = waited;
    }
}

static bool has_stopped_evening_out(void) {
    double at_a_quarter = INFINITY;
    for (size_t i = 0; i < seen.earlier.count; i++)
        if (4 * seen.earlier.at[i].length <= seen.latest.length)
            at_a_quarter = seen.earlier.at[i].unevenness;
    return seen.latest.unevenness >= LASTING_SHARE * at_a_quarter;
}

/* One starved thread among many hardly moves the index, but its wait fills the window. */
bool fairness_is_settled(void) {
    double length = (double)seen.latest.length;
    bool is_even = seen.latest.unevenness <= EVEN;
    if (length < seen.least_length) return false;
    if (length < TELLING_PS) return is_even && 2 * seen.longest_wait <= seen.latest.length;
    return is_even || has_stopped_evening_out() || length >= AMPLE_PS;
}

double fairness_window_factor(void) {
    double length = (double)seen.latest.length;
    double for_shares =
        fmin(seen.latest.unevenness / EVEN, (length < TELLING_PS ? TELLING_PS : AMPLE_PS) / length);
    return fmax(for_shares, seen.least_length / length);
}

/* The longest wait stays, as a lower bound. A percentile is not even that: the same few waits
 * outlast a window of any length, and are a smaller share of a longer one's. */
unsigned fairness_leave_out(struct row *row, unsigned set) {
    row->at[C_JAIN].number = NAN;
    row->at[C_THREAD_OPS_MIN].number = row->at[C_THREAD_OPS_MAX].number = NAN;
    set = notes_without_bounds(set) | 1U << NOTE_SHORT_WINDOW;
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (!column_is_wait(column) || !row_has(row, column)) continue;
        if (column_is_longest(column))
            set |= 1U << columns[column].bound_note;
        else
            row->at[column].number = NAN;
    }
    return set;
}
