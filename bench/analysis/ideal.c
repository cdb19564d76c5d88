/* Computes the ideal rate of a cell from its settings. */
#include "analysis/ideal.h"

#include <math.h>

static double cpus_of(const struct row *row) {
    return fmin(row->at[C_CPUS].number, row->at[C_CPU_QUOTA].number);
}

/* A round lasts as long as its longest work, and as all of its work does on the CPUs. */
double ideal_round_ns(const struct row *row) {
    double threads = row->at[C_THREADS].number;
    double longest = threads > 1 ? 1 + fmax(0, row->at[C_IMBALANCE].number) : 1;
    return row->at[C_THINK].number * fmax(longest, threads / cpus_of(row));
}

/* Writes run one at a time under each lock, and no more threads work than there are CPUs. A holder
 * that stalls keeps the lock, but not its CPU. */
double ideal_rate(const struct row *row) {
    if (row_has(row, C_ROLES) || row_has(row, C_PERMITS)) return NAN;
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
