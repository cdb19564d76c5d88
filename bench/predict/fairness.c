/* Follows how the threads' shares even out as a simulated window grows. */
#include "predict/fairness.h"

#include "predict/scheduler.h"
#include "predict/workload.h"

#include <math.h>

/* This is a Jain's index of 0.95, which no longer window can raise by the gate's usual threshold.
 */
static const double EVEN = 1 / 0.95 - 1;
static const double LEAST_ROUNDS = 3.5;
/* Even shares stand after this long, whatever the waits were. It is twice a real trial's window. */
static const double EVEN_WINDOW_PS = 100e6 * (double)PS_PER_NS;
static const double TELLING_PS = (double)TELLING_WINDOW_NS * (double)PS_PER_NS;

static struct {
    double length;       /* The window has been open for this long. */
    double least_length; /* A shorter one would show the scheduler's turns as the lock's. */
    double time_held;    /* A quota kept all threads from running for so much of it. */
    double unevenness, longest_wait;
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
    double period = trial_setting(&process->trial, C_QUOTA) > 0 ? QUOTA_PERIOD_NS : 0;
    seen.time_held = (double)scheduler_time_held(now);
    double rounds = LEAST_ROUNDS * (double)scheduler_round() + seen.time_held;
    seen.least_length = fmax(rounds, period * (double)PS_PER_NS);
    seen.length = (double)(now - workload.opens_at);
    seen.unevenness = unevenness_of(process);
    for (unsigned i = 0; i < timeline.thread_count; i++)
        seen.longest_wait = fmax(seen.longest_wait, (double)(now - workload_waiting_since(i)));
}

/* One starved thread among many hardly moves the index, but its wait fills the window. */
bool fairness_is_settled(void) {
    if (seen.length < seen.least_length) return false;
    if (seen.length - seen.time_held >= TELLING_PS) return true;
    return seen.unevenness <= EVEN &&
           (seen.length >= EVEN_WINDOW_PS || 2 * seen.longest_wait <= seen.length);
}

/* Random turns leave half of the unevenness after twice as long. */
double fairness_window_factor(void) {
    return fmax(fmin(seen.unevenness / EVEN, TELLING_PS / (seen.length - seen.time_held)),
                seen.least_length / seen.length);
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
