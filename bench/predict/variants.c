/* Decides which trials are tried on the variants, which costs up to four more trials each. */
#include "predict/variants.h"

#include "analysis/assumed_costs.h"

/* A gate needs a few pairs to tell a variant's effect from the seeds'. */
enum { VARIED_PAIRS = 6 };

/* An answer covers the thread counts within the CPUs, or those over them. The middle one of
 * either stands for the rest, and so does the highest within the CPUs, which costs far less. */
static bool is_featured(struct values counts, const struct row *row) {
    double own = row->at[C_THREADS].number, cpus = row->at[C_CPUS].number;
    size_t lower = 0, higher = 0;
    for (const union value *count = counts.at; count < counts.at + counts.count; count++) {
        if ((count->number > cpus) != (own > cpus)) continue;
        lower += count->number < own;
        higher += count->number > own;
    }
    if (own > cpus) return lower == higher || lower + 1 == higher;
    return higher == 0 || lower == higher || lower == higher + 1;
}

/* One pass names no winner, a lock with a hazard is never one, and `choose` plans its own trials on
 * the variants. */
static bool is_varied(const struct simulation *simulation, const struct row *row) {
    if (row_has(row, C_GATE_SIDE))
        return simulation->gate_metric != NO_COLUMN &&
               row->at[C_REP].number <= (double)VARIED_PAIRS;
    return simulation->gate_metric == NO_COLUMN && !row_has(row, C_CONDITION) &&
           !row_has(row, C_HAZARD) && row->at[C_REP].number == 1 &&
           row->at[C_PLAN_PASSES].number > 1 && is_featured(simulation->thread_counts, row);
}

bool run_trial_with_variants(const struct simulation *simulation, const struct cell *cell,
                             struct row *row, struct error *error) {
    struct row planned = *row;
    if (!simulation_run_trial(simulation, cell, row, NULL, error)) return false;
    if (row_status(row) != STATUS_OK || !is_varied(simulation, row)) return true;
    struct words names = machine_model_variants(&simulation->model);
    /* Variants come in opposite pairs. If the first changes nothing, its costs were never paid. */
    bool is_unpaid[] = {!(row->at[C_SYS_SHARE].number > 0 || row->at[C_CTX_SWITCHES].number > 0),
                        false};
    for (enum machine_variant variant = 0; variant < MACHINE_VARIANTS; variant++) {
        if (!words_have(names, machine_variant_names[variant])) continue;
        row->at[variant_column(variant)].number = 1;
        if (is_unpaid[variant / 2]) continue;
        struct row varied = planned;
        varied.at[C_VARIED_COSTS].text = machine_variant_names[variant];
        if (!simulation_run_trial(simulation, cell, &varied, NULL, error)) return false;
        if (status_is_failure(row_status(&varied))) {
            *row = planned;
            row_fail(row, row_status(&varied),
                     text("%s, with %s", varied.at[C_NOTES].text, machine_variant_names[variant]));
            return true;
        }
        is_unpaid[variant / 2] = varied.at[C_OPS].number == row->at[C_OPS].number &&
                                 varied.at[C_WAIT_MAX].number == row->at[C_WAIT_MAX].number &&
                                 varied.at[C_TRANSFERS].number == row->at[C_TRANSFERS].number;
        row->at[variant_column(variant)].number =
            gain_on_variant(row, &varied, simulation->gate_metric);
    }
    return true;
}
