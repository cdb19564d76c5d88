/* Judges the cells of a gate, and says what the gate did not cover. */
#include "analysis/gate_verdicts.h"

#include "analysis/advice.h"
#include "analysis/ideal.h"

#include <math.h>

const char ALL_METRICS[] = "all";

/* One long pair cannot show a small loss, so the long pairs only look for one of this size. */
static const double LONG_THRESHOLD = 0.15;
/* A long trial that could not be checked is repeated, in case the machine was to blame. */
enum { MOST_UNCHECKED_PAIRS = 4 };

static struct group in_long_stage(struct group cell, bool wanted) {
    struct group rows = {0};
    for (size_t i = 0; i < cell.count; i++)
        if (row_in_stage(cell.at[i], STAGE_LONG) == wanted) group_add(&rows, cell.at[i]);
    return rows;
}

static size_t metric_count(struct gate_rules rules) {
    return rules.metric == NO_COLUMN ? MOST_GATE_METRICS : 1;
}

/* Every test that could raise a false alarm takes its share of the one rate. */
static struct rule rule_of(struct gate_rules rules, enum column metric) {
    size_t tests = metric_count(rules);
    if (rules.has_long_trials) tests++;
    struct rule rule = rule_for(metric, rules.threshold, rules.cells * tests);
    rule.is_one_of_many = rules.metric == NO_COLUMN;
    if (rule.is_one_of_many && column_is_wait(metric)) {
        rule.threshold = TAIL_THRESHOLD;
        rule.allowance = WAIT_ALLOWANCE_NS;
    }
    return rule;
}

static double share_of_attainable(const struct row *row) {
    return row->at[C_OPS_PER_S].number / attainable_rate(row);
}

/* The peak is BASE's best with the same length of work, where neither stalls nor arrivals set the
 * pace. */
static double peak_of_base(const struct row *like, struct group all) {
    enum column length = row_has(like, C_CS) ? C_CS : C_THINK;
    struct groups cells = cells_of(side_of(group_where(all, length, like->at[length]), "base"));
    double peak = NAN;
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        const struct row *row = cell->at[0];
        if (row_has(row, C_RATE) || row->at[C_STALL].number > 0) continue;
        peak = fmax(peak, cell_value(*cell, C_OPS_PER_S) / attainable_rate(row));
    }
    return peak;
}

/* A ratio to a lock that has collapsed says nothing, even if it does so only in some trials. */
static bool base_has_collapsed(struct group base, struct group all) {
    if (base.count < 4 || !row_has(base.at[0], C_CONDITION)) return false;
    double peak = peak_of_base(base.at[0], all);
    size_t count = 0;
    for (size_t i = 0; i < base.count; i++)
        count += COLLAPSE_FACTOR * share_of_attainable(base.at[i]) < peak;
    return 4 * count > base.count || cell_notes(base) & 1U << NOTE_OVERLOAD;
}

static void leave_out(struct cell_verdict *judged, const char *why) {
    judged->decision.verdict = VERDICT_LEFT_OUT;
    judged->remark = why;
    judged->settled = true;
}

/* A better p99 can come with a far worse tail, so the reader gets to see that too. */
static void remark_on_tail(struct group cell, struct cell_verdict *judged) {
    static const enum column tails[] = {C_WAIT_P999, C_WAIT_MAX};
    struct group base = side_of(cell, "base"), next = side_of(cell, "new");
    struct words parts = {0};
    if (judged->remark) words_add(&parts, judged->remark);
    for (size_t i = 0; i < 2 && base.count && next.count; i++) {
        enum column wait = tails[i];
        if (columns[judged->metric].role) {
            if (wait != C_WAIT_MAX) continue;
            wait = role_column(columns[judged->metric].role - 1, wait);
        }
        if (wait != judged->metric && !isnan(cell_value(base, wait) + cell_value(next, wait)))
            words_add(&parts, text("%s %s, then %s", columns[wait].title,
                                   show_spread(cell_spread(base, wait), wait),
                                   show_spread(cell_spread(next, wait), wait)));
    }
    if (parts.count) judged->remark = words_join(parts, "; ");
}

static struct cell_verdict judge_short_pairs(struct group cell, enum column metric,
                                             struct gate_rules rules, bool base_collapsed) {
    struct cell_verdict judged = judge_pairs(cell, metric, rule_of(rules, metric));
    if (row_status(cell_worst(cell)) != STATUS_OK) return judged;
    if (base_collapsed) {
        leave_out(&judged, "BASE has collapsed or is overloaded here");
    } else if (rules.metric == NO_COLUMN && metric == C_WAIT_MAX && judged.samples >= 8 &&
               judged.decision.verdict != VERDICT_REGRESSED &&
               2 * judged.base > cell.at[0]->at[C_WAIT_WINDOW].number) {
        leave_out(&judged, "BASE already keeps a thread waiting for most of the window");
    } else if (rules.metric != NO_COLUMN && column_is_wait(metric)) {
        remark_on_tail(cell, &judged);
    }
    return judged;
}

/* The long pairs change the verdict only when NEW fails in them, is much worse, or could not be
 * checked for a hang. Returns whether they have settled that. */
static bool apply_long_pairs(struct group pairs, struct gate_rules rules,
                             struct cell_verdict *judged) {
    struct rule rule = rule_of(rules, judged->metric);
    rule.threshold = fmax(rule.threshold, LONG_THRESHOLD);
    struct cell_verdict in_long = judge_pairs(pairs, judged->metric, rule);
    double ratio = exp(in_long.decision.interval.estimate);
    bool failed = row_status(cell_worst(pairs)) != STATUS_OK;
    bool looks_worse =
        rule.higher_is_better ? ratio < 1 - rule.threshold : ratio > 1 + rule.threshold;
    bool unchecked = cell_notes(side_of(pairs, "new")) & 1U << NOTE_UNCHECKED;
    if (judged->decision.verdict == VERDICT_REGRESSED) return true;
    if (!failed && !looks_worse && !unchecked) return true;
    if (!failed && judged->decision.verdict == VERDICT_LEFT_OUT) return true;
    const char *where = text("in the long trials of %s", row_show(pairs.at[0], C_WINDOW));
    if (failed) {
        in_long.remark = text("%s, %s", where, in_long.remark);
    } else if (in_long.decision.verdict == VERDICT_REGRESSED) {
        in_long.remark = where;
    } else if (unchecked) {
        in_long.decision.verdict = VERDICT_INCONCLUSIVE;
        in_long.remark = text("%s, NEW did not stop in time to be checked for hung threads", where);
    } else {
        in_long.decision.verdict = VERDICT_INCONCLUSIVE;
        in_long.remark =
            text("NEW looks worse %s, and sampling ended before that was decided", where);
    }
    *judged = in_long;
    return failed || in_long.decision.verdict == VERDICT_REGRESSED ||
           (unchecked && in_long.samples >= MOST_UNCHECKED_PAIRS);
}

struct gate_cell judge_gate_cell(struct group cell, struct group all, struct gate_rules rules) {
    struct group short_pairs = in_long_stage(cell, false), long_pairs = in_long_stage(cell, true);
    enum column metrics[] = {C_OPS_PER_S, weighed_tail_column(cell.at[0]), C_CPU_PER_OP};
    struct gate_cell judged = {.count = metric_count(rules)};
    bool collapsed = base_has_collapsed(side_of(short_pairs, "base"), all);
    if (rules.metric != NO_COLUMN) metrics[0] = rules.metric;
    for (size_t i = 0; i < judged.count; i++) {
        judged.verdicts[i] =
            (struct cell_verdict){.row = cell.at[0],
                                  .metric = metrics[i],
                                  .base = NAN,
                                  .next = NAN,
                                  .decision = {VERDICT_INCONCLUSIVE, {NAN, NAN, NAN}},
                                  .remark = "no short pair was run"};
        if (short_pairs.count)
            judged.verdicts[i] = judge_short_pairs(short_pairs, metrics[i], rules, collapsed);
        judged.needs_short_pairs |= !judged.verdicts[i].settled;
    }
    if (long_pairs.count)
        judged.needs_long_pairs = !apply_long_pairs(long_pairs, rules, &judged.verdicts[0]);
    bool regressed = false;
    for (size_t i = 0; i < judged.count; i++)
        regressed |= judged.verdicts[i].decision.verdict == VERDICT_REGRESSED;
    if (regressed || row_status(cell_worst(cell)) != STATUS_OK)
        judged.needs_short_pairs = judged.needs_long_pairs = false;
    return judged;
}

bool is_gate(struct group rows) {
    return rows.count && row_has(rows.at[0], C_GATE_SIDE) &&
           keys_varying(keys_just(C_RUN), rows).count == 0;
}

static struct words not_covered(struct group rows, struct gate_rules rules) {
    struct words gaps = conditions_not_tried(rows);
    double longest = 0;
    for (size_t i = 0; i < rows.count; i++)
        longest = fmax(longest, rows.at[i]->at[C_WINDOW].number);
    if (rules.metric != NO_COLUMN)
        words_add(&gaps, text("any measure but %s", columns[rules.metric].title));
    if (longest > 0)
        words_add(&gaps, text("what happens after more than %s", show_setting(longest, UNIT_TIME)));
    return gaps;
}

static bool read_rules(struct group rows, size_t cells, struct gate_rules *rules,
                       struct error *error) {
    const struct row *first = rows.at[0];
    *rules = (struct gate_rules){NO_COLUMN, first->at[C_GATE_THRESHOLD].number,
                                 (size_t)fmax((double)cells, first->at[C_PLAN_CELLS].number / 2),
                                 in_long_stage(rows, true).count > 0};
    if (!row_has(first, C_GATE_THRESHOLD) || !row_has(first, C_GATE_METRIC) ||
        side_of(rows, "base").count + side_of(rows, "new").count < rows.count)
        return fail(error, "the gate's metric, threshold or sides are missing from the file");
    if (row_says(first, C_GATE_METRIC, ALL_METRICS)) return true;
    return metric_named(first->at[C_GATE_METRIC].text, &rules->metric, error);
}

bool comparison_of_gate(struct group rows, struct comparison *comparison, struct error *error) {
    struct group base = side_of(rows, "base"), next = side_of(rows, "new");
    struct groups cells = group_by(rows, keys_without(keys_of(OF_SETTING), C_CONDITION));
    struct gate_rules rules;
    if (!read_rules(rows, cells.count, &rules, error)) return false;
    *comparison = (struct comparison){
        .base_name = base.count ? row_show(base.at[0], C_CONTENDER) : "-",
        .new_name = next.count ? row_show(next.at[0], C_CONTENDER) : "-",
        .metric = rules.metric,
        .rule = rule_of(rules, rules.metric == NO_COLUMN ? C_OPS_PER_S : rules.metric),
        .paired = true,
        .unmeasured = rules.cells - cells.count,
        .rows = rows,
        .not_covered = not_covered(rows, rules)};
    for (size_t i = 0; i < cells.count; i++) {
        struct gate_cell judged = judge_gate_cell(cells.at[i], rows, rules);
        for (size_t j = 0; j < judged.count; j++) ARRAY_ADD(comparison, judged.verdicts[j]);
    }
    if (comparison->unmeasured)
        words_add(&comparison->warnings,
                  text("%s never ran", text_counted(comparison->unmeasured, "planned cell")));
    return true;
}
