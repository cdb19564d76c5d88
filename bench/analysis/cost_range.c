/* Ranks the finalists on each variant of a simulated machine. */
#include "analysis/cost_range.h"

#include <math.h>

struct cost_range cost_range_of(struct group rows, enum goal goal) {
    struct cost_range range = {0};
    struct groups variants = group_by(rows, keys_just(C_VARIED_COSTS));
    for (const struct group *all = variants.at; all < variants.at + variants.count; all++) {
        struct course course = course_of(*all, goal);
        struct groups locks = group_by(*all, keys_just(C_LOCK));
        struct contest contest = {.term_count = course.term_count};
        for (size_t i = 0; i < locks.count; i++)
            ARRAY_ADD(&contest, course_competitor(&course, locks.at[i]));
        contest_judge(&contest);
        ARRAY_ADD(&range, contest);
    }
    return range;
}

static double log_shortfall_of(const struct contest *contest, const char *label) {
    for (size_t i = 0; i < contest->count; i++)
        if (row_says(contest->at[i].row, C_LOCK, label)) return contest->at[i].log_shortfall;
    return NAN;
}

/* A lock that is missing from a variant has not been shown to lead there. */
const char *variant_that_favours(const struct cost_range *range, const char *rival,
                                 const char *lock, double log_factor) {
    for (const struct contest *variant = range->at; variant < range->at + range->count; variant++)
        if (!(log_shortfall_of(variant, lock) < log_shortfall_of(variant, rival) + log_factor))
            return row_show(variant->at[0].row, C_VARIED_COSTS);
    return NULL;
}
