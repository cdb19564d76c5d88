/* Computes the ratios of one cell, and doubts the verdicts that its figures cannot support. */
#include "analysis/cell_verdict.h"

#include "analysis/assumed_costs.h"
#include "analysis/summary.h"
#include "system/memory.h"

#include <math.h>

enum { LEAST_REPS = 3 };

bool metric_named(const char *name, enum column *metric, struct error *error) {
    struct words names = {0};
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (columns[column].better && !columns[column].role)
            words_add(&names, columns[column].name);
    *metric = column_named(name);
    if (*metric != COLUMNS && columns[*metric].better) return true;
    return fail(error, "'%s' is not a metric: there are %s, and the columns of the roles%s", name,
                words_join(names, ", "), suggest_name(name, names));
}

struct rule rule_for(enum column metric, double threshold, size_t cells) {
    return (struct rule){threshold, columns[metric].better > 0, cells};
}

/* A window without operations stands for half of one, so that it still has a ratio. */
static double log_value(const struct row *row, enum column metric) {
    double value = row->at[metric].number, elapsed = row->at[C_ELAPSED].number;
    if (value != 0) return log(value);
    return log(columns[metric].range.unit == UNIT_RATE ? 0.5e9 / elapsed : 0.5);
}

/* A trial that is far slower than its partner can have too few operations for the metric. Dropping
 * that pair would hide the worst trials, so it counts as a loss the size of the slowdown. */
static double log_ratio(const struct row *base, const struct row *next, enum column metric,
                        struct rule rule) {
    if (row_has(base, metric) && row_has(next, metric) && rule.allowance > 0)
        return log((next->at[metric].number + rule.allowance) /
                   (base->at[metric].number + rule.allowance));
    if (row_has(base, metric) == row_has(next, metric))
        return log_value(next, metric) - log_value(base, metric);
    double speed = log_value(next, C_OPS_PER_S) - log_value(base, C_OPS_PER_S);
    bool far_slower = (row_has(base, metric) ? -speed : speed) > log(10);
    return far_slower ? speed * columns[metric].better : NAN;
}

static double share_without(struct group cell, enum column metric) {
    double count = 0;
    for (size_t i = 0; i < cell.count; i++) count += !row_has(cell.at[i], metric);
    return count / (double)cell.count;
}

static const char *failure_of(const char *side, struct group cell) {
    const struct row *worst = cell_worst(cell);
    if (row_status(worst) == STATUS_OK) return NULL;
    return text("%s %s: %s", side, worst->at[C_STATUS].text, row_show(worst, C_NOTES));
}

/* Fills in all but the decision. Returns whether there is anything to decide. */
static bool begin_cell_verdict(struct group base, struct group next, enum column metric,
                               struct cell_verdict *judged) {
    struct group either = next.count ? next : base;
    *judged = (struct cell_verdict){.row = either.count ? either.at[0] : NULL,
                                    .metric = metric,
                                    .base = base.count ? cell_median(base, metric) : NAN,
                                    .next = next.count ? cell_median(next, metric) : NAN,
                                    .decision = {VERDICT_INCONCLUSIVE, {NAN, NAN, NAN}}};
    if (next.count && status_is_failure(row_status(cell_worst(next))))
        judged->decision.verdict = VERDICT_REGRESSED;
    if (next.count) judged->remark = failure_of("NEW", next);
    if (base.count && !judged->remark) judged->remark = failure_of("BASE", base);
    judged->settled = judged->remark != NULL;
    if (!judged->remark && (!base.count || !next.count))
        judged->remark = base.count ? "missing from NEW" : "missing from BASE";
    return !judged->remark;
}

static bool mostly_lower_bounds(struct group cell, enum column metric) {
    size_t count = 0;
    for (size_t i = 0; i < cell.count; i++) count += row_is_lower_bound(cell.at[i], metric);
    return 2 * count >= cell.count;
}

/* The longest wait is kept in such a cell, as a lower bound. */
static bool needs_longer_window(struct group cell, enum column metric) {
    return cell_notes(cell) & 1U << NOTE_SHORT_WINDOW && !column_is_longest(metric) &&
           (metric == C_JAIN || column_is_wait(metric));
}

/* Some figures cannot support the verdict that their arithmetic gives. */
static void apply_doubts(struct group base, struct group next, struct rule rule,
                         struct cell_verdict *judged) {
    enum column metric = judged->metric;
    bool regressed = judged->decision.verdict == VERDICT_REGRESSED;
    const char *doubt = NULL;
    if (needs_longer_window(base, metric) || needs_longer_window(next, metric))
        doubt = text("too little time was simulated to judge %s; try --duration=1s",
                     columns[metric].name);
    else if (!regressed && (!(cell_value(next, C_OPS) >= (double)FEW_OPS) ||
                            cell_notes(next) & 1U << NOTE_FEW_OPS))
        doubt = "NEW has too few operations to judge; raise --duration";
    else if (!regressed && (isnan(judged->base) || isnan(judged->next)))
        doubt = text("most trials have no %s", columns[metric].name);
    else if (!regressed && share_without(next, metric) > share_without(base, metric) + 0.1)
        doubt = text("NEW has no %s in more trials than BASE", columns[metric].name);
    else if (!rule.is_one_of_many && mostly_lower_bounds(regressed ? base : next, metric))
        doubt = "waits outlasted the window; raise --duration";
    else if (!regressed && cell_notes(next) & 1U << NOTE_UNCHECKED)
        doubt = "NEW did not stop in time to be checked for hung threads and its invariant";
    else if (!regressed && row_is_floor(next.at[0]))
        doubt = "NEW is no lock at all";
    judged->settled = doubt || judged->decision.verdict != VERDICT_INCONCLUSIVE;
    if (!doubt) return;
    judged->decision.verdict = VERDICT_INCONCLUSIVE;
    judged->remark = doubt;
}

/* Noise evens out as pairs are added, so this doubt leaves the cell open. */
static void doubt_outliers(const double *ratios, struct rule rule, struct cell_verdict *judged) {
    struct outliers outliers =
        count_outliers(ratios, judged->samples, judged->decision.interval.estimate, rule);
    if (judged->decision.verdict == VERDICT_REGRESSED || judged->remark || !outliers.matter) return;
    judged->decision.verdict = VERDICT_INCONCLUSIVE;
    judged->settled = false;
    judged->remark = text("NEW was over twice as bad in %zu of the pairs, and BASE in %zu",
                          outliers.losses, outliers.gains);
}

static void doubt_assumed_costs(struct group base, struct group next, struct rule rule,
                                struct cell_verdict *judged) {
    enum verdict verdict = judged->decision.verdict;
    if (verdict == VERDICT_INCONCLUSIVE || judged->row->kind != ROW_SIMULATED) return;
    bool regressed = verdict == VERDICT_REGRESSED;
    const char *variant = variant_that_flips(base, next, judged->metric, rule.threshold, regressed);
    if (!variant) return;
    judged->decision.verdict = VERDICT_INCONCLUSIVE;
    judged->remark =
        text("cannot tell: it would %s with %s", regressed ? "pass" : "regress", variant);
}

struct group side_of(struct group rows, const char *side) {
    return group_where(rows, C_GATE_SIDE, (union value){.text = side});
}

struct cell_verdict judge_pairs(struct group cell, enum column metric, struct rule rule) {
    struct group base = side_of(cell, "base"), next = side_of(cell, "new");
    struct cell_verdict judged;
    if (!begin_cell_verdict(base, next, metric, &judged)) return judged;
    struct groups of_base = group_by(base, keys_just(C_REP));
    double *ratios = pool_alloc(next.count, sizeof *ratios);
    for (size_t i = 0; i < next.count && judged.samples < MAX_PAIRS; i++) {
        const struct group *partner = groups_find(of_base, keys_just(C_REP), next.at[i]);
        double ratio = partner ? log_ratio(partner->at[0], next.at[i], metric, rule) : NAN;
        if (isfinite(ratio)) ratios[judged.samples++] = ratio;
    }
    if (judged.samples) judged.decision = decide_pairs(ratios, judged.samples, rule);
    apply_doubts(base, next, rule, &judged);
    doubt_outliers(ratios, rule, &judged);
    doubt_assumed_costs(base, next, rule, &judged);
    if (!judged.settled && !judged.remark) judged.remark = "sampling ended before it was decided";
    return judged;
}

static size_t log_values(struct group cell, enum column metric, double **values) {
    size_t count = 0;
    *values = pool_alloc(cell.count, sizeof **values);
    for (size_t i = 0; i < cell.count; i++) {
        double value = log_value(cell.at[i], metric);
        if (isfinite(value)) (*values)[count++] = value;
    }
    return count;
}

struct cell_verdict judge_runs(struct group base, struct group next, enum column metric,
                               struct rule rule, double least_drift) {
    struct cell_verdict judged;
    if (!begin_cell_verdict(base, next, metric, &judged)) return judged;
    double *before = NULL, *after = NULL, drift = 0;
    size_t base_count = log_values(base, metric, &before);
    size_t next_count = log_values(next, metric, &after);
    judged.samples = base_count < next_count ? base_count : next_count;
    judged.remark = text("too few repetitions: each side needs %d", LEAST_REPS);
    if (judged.samples >= LEAST_REPS) {
        judged.decision =
            decide_blocks(before, base_count, after, next_count, rule, least_drift, &drift);
        judged.remark = text("allows for %s drift", show_measure(drift, UNIT_SHARE));
    }
    apply_doubts(base, next, rule, &judged);
    return judged;
}
