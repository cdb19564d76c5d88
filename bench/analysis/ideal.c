/* Computes the ideal rate of a cell from its settings. */
#include "analysis/ideal.h"

#include <math.h>

static double cpus_of(const struct row *row) {
    return fmin(row->at[C_CPUS].number, fmin(row->at[C_CPU_QUOTA].number, row_quota(row)));
}

/* A round lasts as long as its longest work, and as all of its work does on the CPUs. */
double ideal_round_ns(const struct row *row) {
    double threads = row->at[C_THREADS].number;
    double longest = threads > 1 ? 1 + fmax(0, row->at[C_IMBALANCE].number) : 1;
    return row->at[C_THINK].number * fmax(longest, threads / cpus_of(row));
}

/* Each side works only on its own threads, unless a single thread plays both parts. */
static double ideal_handoff_rate(const struct row *row) {
    double consuming = row->at[C_CS].number,
           producing = row->at[C_THINK].number / row->at[C_PERMITS].number;
    double threads = row->at[C_THREADS].number, producers = row->at[C_PRODUCERS].number;
    double cpus = cpus_of(row);
    if (!(consuming + producing > 0) || isnan(cpus)) return NAN;
    double by_cpus = fmin(cpus, threads) / (consuming + producing);
    if (threads <= producers) return 1e9 * by_cpus;
    return 1e9 * fmin(by_cpus, fmin(producers / producing, (threads - producers) / consuming));
}

/* Writes run one at a time under each lock, and no more threads work than there are CPUs. A holder
 * that stalls keeps the lock, but not its CPU. */
double ideal_rate(const struct row *row) {
    if (row_has(row, C_PERMITS)) return ideal_handoff_rate(row);
    if (row_has(row, C_ROLES) || row_has(row, C_PATTERN)) return NAN;
    double cs = fmax(0, row->at[C_CS].number), think = row->at[C_THINK].number;
    double stall = fmax(0, row->at[C_STALL].number / row->at[C_STALL_EVERY].number);
    double cpus = cpus_of(row);
    if (!(cs + think > 0) || isnan(cpus)) return NAN;
    if (row_is_of_barrier(row)) return 1e9 / ideal_round_ns(row);
    double by_cpus = cpus / (cs + think),
           by_threads = row->at[C_THREADS].number / (cs + stall + think);
    double writes = 1 - fmax(0, row->at[C_READS].number);
    double by_locks = fmax(1, row->at[C_LOCK_COUNT].number) / ((cs + stall) * writes);
    return 1e9 * fmin(fmin(by_cpus, by_threads), by_locks);
}

double attainable_rate(const struct row *row) {
    return fmin(ideal_rate(row), row->at[C_RATE].number);
}
