/* Rows that a test makes up, with four threads on four CPUs unless the test changes that. */
#pragma once
#include "record/group.h"
#include "system/memory.h"
#include "system/random.h"

#include <math.h>

static inline struct row *add_row(struct group *rows, const char *lock, double rate,
                                  double fairness) {
    struct row *row = pool_alloc(1, sizeof *row);
    *row = row_empty();
    row->at[C_RUN].text = "1";
    row->at[C_LOCK].text = lock;
    row->at[C_STATUS].text = "ok";
    row->at[C_THREADS].number = row->at[C_CPUS].number = 4;
    row->at[C_CS].number = 100;
    row->at[C_THINK].number = 900;
    row->at[C_OPS].number = row->at[C_OPS_PER_S].number = rate;
    row->at[C_JAIN].number = fairness;
    group_add(rows, row);
    return row;
}

/* Three passes, 1% apart. */
static inline void add_cell(struct group *rows, const char *lock, double rate, double fairness) {
    for (int pass = -1; pass <= 1; pass++) add_row(rows, lock, rate * (1 + 0.01 * pass), fairness);
}

/* Sets a column in every row of one lock. */
static inline void set_for_lock(struct group rows, const char *lock, enum column column,
                                union value value) {
    for (size_t i = 0; i < rows.count; i++)
        if (row_says(rows.at[i], C_LOCK, lock)) ((struct row *)rows.at[i])->at[column] = value;
}

static inline double normal_noise(uint64_t *random) {
    return sqrt(-2 * log(1 - random_unit(random))) * cos(2 * M_PI * random_unit(random));
}

/* A trial in one of two conditions, whose rate, CPU time and longest wait all have this noise. */
static inline struct row *add_trial(struct group *rows, const char *lock, unsigned threads,
                                    double rate, double noise) {
    static uint64_t random; /* Each file of tests has a stream of its own. */
    struct row *row = add_row(rows, lock, rate * exp(noise * normal_noise(&random)), 1);
    row->at[C_THREADS].number = threads;
    row->at[C_CONDITION].text = threads > 4 ? "oversubscribed" : "within the CPUs";
    row->at[C_CPU_PER_OP].number = 1000 * exp(noise * normal_noise(&random));
    row->at[C_WAIT_MAX].number = 1e6 * exp(noise * normal_noise(&random));
    row->at[C_WINDOW].number = row->at[C_WAIT_WINDOW].number = 20e6;
    return row;
}
