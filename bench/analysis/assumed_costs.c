/* Judges a sweep's choice and a gate's cell again, as each variant of the machine would have them.
 */
#include "analysis/assumed_costs.h"

#include "stats/sample.h"
#include "system/memory.h"

#include <math.h>
#include <string.h>

static enum goal recorded_goal(const struct row *row) {
    return view_goal(&(struct view){0}, row);
}

static double log_cost(const struct row *row, enum goal measure, bool weighed) {
    return term_of((struct group){&row, 1}, measure, weighed).log_cost;
}

double gain_on_variant(const struct row *row, const struct row *varied, enum column metric) {
    double sum = 0, count = 0;
    if (metric != NO_COLUMN) {
        sum = columns[metric].better * log(varied->at[metric].number / row->at[metric].number);
        return isfinite(sum) ? exp(sum) : NAN;
    }
    enum goal goal = recorded_goal(row);
    for (enum goal measure = 0; measure < GOAL_BALANCED; measure++) {
        if (!goal_uses(goal, measure)) continue;
        sum += log_cost(row, measure, goal == GOAL_BALANCED) -
               log_cost(varied, measure, goal == GOAL_BALANCED);
        count++;
    }
    return exp(sum / count);
}

/* Returns the geometric mean over those rows that have the factor, or 1. */
static double usual_gain(struct group rows, enum column factor) {
    double sum = 0, count = 0;
    for (size_t i = 0; i < rows.count; i++) {
        if (!(rows.at[i]->at[factor].number > 0)) continue;
        sum += log(rows.at[i]->at[factor].number);
        count++;
    }
    return count > 0 ? exp(sum / count) : 1;
}

/* Returns how many times better the best lock is. That is 1 for the others that the choice names,
 * and infinite for one that it rules out for another reason than its figures. */
static double lead_over(const struct choice *choice, const char *label) {
    if (words_have(choice->tied, label) || words_have(choice->undecided, label)) return 1;
    for (size_t i = 0; i < choice->beaten.count; i++)
        if (strcmp(choice->beaten.at[i].label, label) == 0) return choice->beaten.at[i].lead;
    return INFINITY;
}

bool variants_miss_goal(const struct view *view, struct group rows) {
    bool has_factors = false;
    for (size_t i = 0; i < rows.count; i++)
        for (enum machine_variant variant = 0; variant < MACHINE_VARIANTS; variant++)
            has_factors |= row_has(rows.at[i], variant_column(variant));
    return has_factors && view_goal(view, rows.at[0]) != recorded_goal(rows.at[0]);
}

struct words rivals_on_variants(const struct view *view, struct group rows,
                                const struct choice *choice, struct words *labels) {
    struct words rivals = {0};
    if (rows.at[0]->kind != ROW_SIMULATED || variants_miss_goal(view, rows)) return rivals;
    struct groups locks = group_by(rows, keys_of(OF_CONTENDER));
    for (enum machine_variant variant = 0; variant < MACHINE_VARIANTS; variant++) {
        double best_named = 0, best_other = 0;
        const char *other = NULL;
        for (const struct group *lock = locks.at; lock < locks.at + locks.count; lock++) {
            const char *label = lock->at[0]->at[C_LOCK].text;
            double lead = lead_over(choice, label);
            double merit = usual_gain(*lock, variant_column(variant)) / lead;
            if (lead <= 1) {
                best_named = fmax(best_named, merit);
            } else if (merit > best_other) {
                best_other = merit;
                other = label;
            }
        }
        if (best_other <= (1 + LEAST_DIFFERENCE) * best_named) continue;
        words_add(&rivals, text("%s with %s", other, machine_variant_names[variant]));
        words_add_once(labels, other);
    }
    return rivals;
}

const char *variant_that_flips(struct group base, struct group next, enum column metric,
                               double threshold, bool regressed) {
    double least_gain = columns[metric].better > 0 ? log1p(-threshold) : -log1p(threshold);
    double *gains = pool_alloc(next.count, sizeof *gains);
    for (enum machine_variant variant = 0; variant < MACHINE_VARIANTS; variant++) {
        enum column factor = variant_column(variant);
        size_t count = 0;
        for (size_t i = 0; i < next.count; i++) {
            const struct row *own = next.at[i];
            if (!row_has(own, factor)) continue;
            struct group partner = group_where(base, C_REP, own->at[C_REP]);
            if (partner.count == 0) continue;
            gains[count] = log(gain_on_variant(partner.at[0], own, metric) *
                               own->at[factor].number / partner.at[0]->at[factor].number);
            if (isfinite(gains[count])) count++;
        }
        double margin = mean_of(gains, count) - least_gain;
        double noise = 2 * sqrt(variance_of(gains, count) / (double)count);
        if ((regressed ? margin : -margin) > noise) return machine_variant_names[variant];
    }
    return NULL;
}
