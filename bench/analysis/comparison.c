/* Compares two stored runs cell by cell, and adds the verdicts of any comparison up to one. */
#include "analysis/comparison.h"

#include "analysis/summary.h"

#include <math.h>

struct words machine_differences(const struct row *first, const struct row *second) {
    struct words differences = {0};
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (!columns[column].describes_machine) continue;
        union value a = first->at[column], b = second->at[column];
        bool is_measured = columns[column].kind == OF_RUN;
        bool differs =
            is_measured ? fabs(log(a.number / b.number)) > 0.2 : value_compare(column, a, b) != 0;
        if (differs)
            words_add(&differences, text("%s: %s, then %s", columns[column].name,
                                         row_show(first, column), row_show(second, column)));
    }
    return differences;
}

static void warn_of_differences(struct comparison *comparison, const struct row *base,
                                const struct row *next) {
    struct words differences = machine_differences(base, next);
    for (size_t i = 0; i < differences.count; i++)
        words_add_once(&comparison->warnings,
                       text("a different machine or build; %s", differences.at[i]));
    if (value_compare(C_WINDOW, base->at[C_WINDOW], next->at[C_WINDOW]) != 0)
        words_add_once(&comparison->warnings, "the two runs used windows of different lengths");
    if (value_compare(C_CONTENDER, base->at[C_CONTENDER], next->at[C_CONTENDER]) != 0)
        words_add_once(&comparison->warnings,
                       text("%s is %s, then %s", base->at[C_LOCK].text, row_show(base, C_CONTENDER),
                            row_show(next, C_CONTENDER)));
}

bool comparison_of_runs(struct group base, struct group next, double least_drift,
                        struct comparison *comparison, struct error *error) {
    if (value_compare(C_SIMULATED_MACHINE, base.at[0]->at[C_SIMULATED_MACHINE],
                      next.at[0]->at[C_SIMULATED_MACHINE]) != 0)
        return fail(error,
                    "%s and %s cannot be compared: simulated rows go only with rows for the same "
                    "simulated machine",
                    comparison->base_name, comparison->new_name);
    struct keys keys = keys_without(keys_of(OF_SETTING), C_RUN);
    keys.at[keys.count++] = C_LOCK;
    struct groups before = group_by(base, keys), after = group_by(next, keys);
    comparison->rule = rule_for(comparison->metric, comparison->rule.threshold, before.count);
    size_t common = 0, only_new = 0;
    for (const struct group *cell = before.at; cell < before.at + before.count; cell++) {
        const struct group *match = groups_find(after, keys, cell->at[0]);
        if (row_is_floor(cell->at[0]) ||
            (match && row_status(cell_worst(*cell)) == STATUS_UNSUPPORTED &&
             row_status(cell_worst(*match)) == STATUS_UNSUPPORTED))
            continue;
        common += match != NULL;
        if (match) warn_of_differences(comparison, cell->at[0], match->at[0]);
        ARRAY_ADD(comparison, judge_runs(*cell, match ? *match : (struct group){0},
                                         comparison->metric, comparison->rule, least_drift));
    }
    for (const struct group *cell = after.at; cell < after.at + after.count; cell++) {
        if (groups_find(before, keys, cell->at[0])) continue;
        only_new++;
        if (status_is_failure(row_status(cell_worst(*cell))))
            ARRAY_ADD(comparison, judge_runs((struct group){0}, *cell, comparison->metric,
                                             comparison->rule, 0));
    }
    if (only_new)
        words_add(&comparison->warnings, text("%s only in NEW", text_counted(only_new, "cell")));
    for (size_t i = 0; i < comparison->count; i++)
        group_add(&comparison->rows, comparison->at[i].row);
    if (common > 0) return true;
    return fail(error, "%s and %s have no cell in common: cells match by label and settings",
                comparison->base_name, comparison->new_name);
}

size_t count_verdicts(const struct comparison *comparison, enum verdict verdict) {
    size_t count = verdict == VERDICT_INCONCLUSIVE ? comparison->unmeasured : 0;
    for (size_t i = 0; i < comparison->count; i++)
        count += comparison->at[i].decision.verdict == verdict;
    return count;
}

enum verdict comparison_verdict(const struct comparison *comparison) {
    if (count_verdicts(comparison, VERDICT_REGRESSED)) return VERDICT_REGRESSED;
    if (count_verdicts(comparison, VERDICT_INCONCLUSIVE) ||
        count_verdicts(comparison, VERDICT_LEFT_OUT) == comparison->count)
        return VERDICT_INCONCLUSIVE;
    return VERDICT_PASSED;
}
