/* Finds the simulated verdicts that depend on a machine's assumed costs. Some trials are run again
 * on each variant of the machine, and their rows say how many times better the lock then did, by
 * the gate's metric or the sweep's goal. */
#pragma once
#include "analysis/choice.h"
#include "record/machine_range.h"

/* Returns the column that holds this variant's factor. */
static inline enum column variant_column(enum machine_variant variant) {
    return (enum column)(C_IF_FAST_KERNEL + (int)variant);
}

/* Returns how many times better the second trial is, or NaN. NO_COLUMN stands for the goal. */
double gain_on_variant(const struct row *row, const struct row *varied, enum column metric);

/* Returns words such as "ticket with a slower processor" for each lock that the choice rules out,
 * and that would beat all the locks that it names on some variant. `labels` gets their labels. */
struct words rivals_on_variants(const struct view *view, struct group rows,
                                const struct choice *choice, struct words *labels);
/* Says whether the variants were judged by another goal than the view has. */
bool variants_miss_goal(const struct view *view, struct group rows);

/* Returns the variant on which NEW would clearly lie on the other side of the threshold, or NULL.
 */
const char *variant_that_flips(struct group base, struct group next, enum column metric,
                               double threshold, bool regressed);
