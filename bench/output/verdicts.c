/* Writes the verdicts of a gate or a comparison as a table, as JSON, or as JUnit XML. */
#include "output/verdicts.h"

#include "analysis/gate_verdicts.h"
#include "analysis/view.h"
#include "output/traffic_report.h"

#include <math.h>
#include <string.h>

/* Returns the columns that set one cell apart from the others. */
static struct keys verdict_keys(const struct comparison *comparison) {
    if (comparison->paired && row_has(comparison->rows.at[0], C_CONDITION))
        return keys_just(C_CONDITION);
    struct keys keys = keys_without(keys_without(keys_of(OF_SETTING), C_RUN), C_THREADS);
    keys = keys_varying(keys, comparison->rows);
    keys.at[keys.count++] = C_THREADS;
    if (!comparison->paired) keys.at[keys.count++] = C_LOCK;
    return keys;
}

const char *verdict_cell_name(const struct comparison *comparison,
                              const struct cell_verdict *judged) {
    const struct row *row = judged->row;
    const char *name = comparison->paired && row_has(row, C_CONDITION)
                           ? row->at[C_CONDITION].text
                           : settings_in_words(row, verdict_keys(comparison));
    return comparison->metric == NO_COLUMN ? text("%s: %s", name, columns[judged->metric].title)
                                           : name;
}

static const char *show_ratio(double log_ratio) {
    double ratio = exp(log_ratio);
    if (isnan(ratio)) return "-";
    if (isinf(ratio)) return "∞";
    if (ratio >= 999.5) return ">999";
    if (ratio > 0 && ratio < 0.001) return "<0.001";
    return text(ratio < 0.1 || ratio >= 100 ? "%.3g" : "%.3f", ratio);
}

static const char *show_interval(struct interval interval) {
    if (isnan(interval.estimate)) return "-";
    return text("%s to %s", show_ratio(interval.low), show_ratio(interval.high));
}

static const char *verdict_in_words(const struct comparison *comparison) {
    static const enum verdict order[] = {VERDICT_REGRESSED, VERDICT_INCONCLUSIVE, VERDICT_IMPROVED,
                                         VERDICT_PASSED, VERDICT_LEFT_OUT};
    struct words counts = {0};
    for (size_t i = 0; i < sizeof order / sizeof *order; i++) {
        size_t count = count_verdicts(comparison, order[i]);
        if (count) words_add(&counts, text("%zu %s", count, verdict_name(order[i])));
    }
    return text("Verdict: %s (%s%s: %s)", verdict_name(comparison_verdict(comparison)),
                simulation_notice(comparison->rows) ? "simulated " : "",
                comparison->metric == NO_COLUMN ? "measures" : "cells", words_join(counts, ", "));
}

static struct table verdict_table(const struct comparison *comparison) {
    static const enum tone tones[] = {[VERDICT_INCONCLUSIVE] = TONE_DOUBTFUL,
                                      [VERDICT_IMPROVED] = TONE_GOOD,
                                      [VERDICT_REGRESSED] = TONE_BAD,
                                      [VERDICT_LEFT_OUT] = TONE_DOUBTFUL};
    bool has_many_metrics = comparison->metric == NO_COLUMN;
    struct keys keys = verdict_keys(comparison);
    struct table table = {.expendable = "pairs,passes,BASE,NEW,interval"};
    for (size_t i = 0; i < keys.count; i++)
        table_column(&table, columns[keys.at[i]].title, column_is_text(keys.at[i]) ? 'l' : 'r');
    if (has_many_metrics) table_column(&table, "measure", 'l');
    table_columns(&table, "BASE,NEW,NEW/BASE,interval", 'r');
    table_column(&table, comparison->paired ? "pairs" : "passes", 'r');
    table_columns(&table, "verdict,remark", 'l');
    for (size_t i = 0; i < comparison->count; i++) {
        const struct cell_verdict *judged = &comparison->at[i];
        struct line *line = table_line(&table);
        line->tone = tones[judged->decision.verdict];
        for (size_t key = 0; key < keys.count; key++)
            words_add(&line->cells, row_show(judged->row, keys.at[key]));
        enum unit unit = columns[judged->metric].range.unit;
        if (has_many_metrics) words_add(&line->cells, columns[judged->metric].title);
        LINE_ADD(line, show_measure(judged->base, unit), show_measure(judged->next, unit),
                 show_ratio(judged->decision.interval.estimate),
                 show_interval(judged->decision.interval), text("%zu", judged->samples),
                 verdict_name(judged->decision.verdict), judged->remark ? judged->remark : "");
    }
    return table;
}

static const char *rule_in_words(const struct comparison *comparison) {
    const char *threshold = show_setting(comparison->rule.threshold, UNIT_SHARE);
    if (comparison->metric == NO_COLUMN)
        return text("Thresholds: %s for throughput and CPU, and twice the wait, with 0.5 ms added "
                    "to both sides",
                    threshold);
    return text("Metric: %s (%s is better), threshold %s", columns[comparison->metric].title,
                comparison->rule.higher_is_better ? "higher" : "lower", threshold);
}

static const char *not_covered_in_words(const struct comparison *comparison) {
    return text("Not covered: %s.", words_join(comparison->not_covered, "; "));
}

void add_verdicts(struct document *document, const struct comparison *comparison) {
    const char *shared = shared_settings_in_words(comparison->rows),
               *notice = simulation_notice(comparison->rows);
    document_add(document, TITLE,
                 text("NEW %s against BASE %s", comparison->new_name, comparison->base_name));
    document_add(document, PARAGRAPH,
                 text("%s%s%s.", rule_in_words(comparison), *shared ? "; " : "", shared));
    if (notice) document_add(document, PARAGRAPH, notice);
    document_add_table(document, verdict_table(comparison));
    if (!comparison->paired)
        document_add(
            document, PARAGRAPH,
            "The runs were not interleaved, so each interval is widened to allow for drift "
            "between them. 'lockbench gate' runs both sides in pairs, and decides far "
            "smaller changes.");
    if (comparison->not_covered.count)
        document_add(document, PARAGRAPH, not_covered_in_words(comparison));
    document_add_list(document, "Warnings", comparison->warnings);
    document_add(document, HEADING, verdict_in_words(comparison))->is_verdict = true;
}

static json_t *cell_json(const struct comparison *comparison, const struct cell_verdict *judged) {
    struct interval interval = judged->decision.interval;
    json_t *object = json_columns(judged->row, OF_SETTING);
    json_object_set_new(object, "metric", json_string(columns[judged->metric].name));
    if (!comparison->paired)
        json_object_set_new(object, "lock", json_string(judged->row->at[C_LOCK].text));
    json_object_update_new(
        object,
        json_pack("{so so so so so sI ss ss?}", "base", json_figure(judged->base), "new",
                  json_figure(judged->next), "ratio", json_figure(exp(interval.estimate)),
                  "ratio_low", json_figure(exp(interval.low)), "ratio_high",
                  json_figure(exp(interval.high)), "samples", (json_int_t)judged->samples,
                  "verdict", verdict_name(judged->decision.verdict), "remark", judged->remark));
    return object;
}

void write_verdicts_json(const struct comparison *comparison,
                         const struct traffic_findings *traffic, FILE *out) {
    json_t *cells = json_array();
    for (size_t i = 0; i < comparison->count; i++)
        json_array_append_new(cells, cell_json(comparison, &comparison->at[i]));
    const char *notice = simulation_notice(comparison->rows);
    put_json(
        json_pack("{ss ss ss ss sf sb ss* so so so so*}", "verdict",
                  verdict_name(comparison_verdict(comparison)), "base",
                  text_printable(comparison->base_name), "new",
                  text_printable(comparison->new_name), "metric",
                  comparison->metric == NO_COLUMN ? ALL_METRICS : columns[comparison->metric].name,
                  "threshold", comparison->rule.threshold, "paired", comparison->paired,
                  "simulated", notice ? text_printable(notice) : NULL, "cells", cells,
                  "not_covered", json_words(comparison->not_covered), "warnings",
                  json_words(comparison->warnings), "cache_lines", traffic_json(traffic)),
        JSON_INDENT(2), out);
    fputc('\n', out);
}

static void put_test_case(FILE *out, const char *name, enum verdict verdict, const char *message) {
    static const char *const tags[] = {[VERDICT_INCONCLUSIVE] = "error",
                                       [VERDICT_REGRESSED] = "failure",
                                       [VERDICT_LEFT_OUT] = "skipped"};
    fputs("  <testcase classname=\"lockbench\" name=\"", out);
    put_markup_text(out, name);
    fputs("\">", out);
    if (tags[verdict]) {
        fprintf(out, "<%s", tags[verdict]);
        if (verdict != VERDICT_LEFT_OUT) fprintf(out, " type=\"%s\"", verdict_name(verdict));
        fputs(" message=\"", out);
        put_markup_text(out, message);
        fputs("\"/>", out);
    }
    fputs("<system-out>", out);
    put_markup_text(out, message);
    fputs("</system-out></testcase>\n", out);
}

/* GitLab drops cases of the same name, so a name holds all that sets one gate apart from the next.
 * BASE often lies in a temporary folder, which is left out so that the name stays the same. */
static const char *test_case_prefix(const struct comparison *comparison) {
    const char *shared = shared_settings_in_words(comparison->rows);
    return text("%s against %s%s%s%s%s: ", comparison->new_name, basename(comparison->base_name),
                comparison->metric == NO_COLUMN ? "" : ", ",
                comparison->metric == NO_COLUMN ? "" : columns[comparison->metric].title,
                *shared ? ", " : "", shared);
}

void write_verdicts_junit(const struct comparison *comparison, FILE *out) {
    const char *prefix = test_case_prefix(comparison),
               *notice = simulation_notice(comparison->rows);
    size_t left_out = count_verdicts(comparison, VERDICT_LEFT_OUT);
    bool has_gap = comparison->unmeasured > 0 || left_out == comparison->count;
    fprintf(out,
            "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites>\n"
            "<testsuite name=\"lockbench\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" "
            "skipped=\"%zu\">\n",
            comparison->count + has_gap, count_verdicts(comparison, VERDICT_REGRESSED),
            count_verdicts(comparison, VERDICT_INCONCLUSIVE) - comparison->unmeasured + has_gap,
            left_out);
    for (size_t i = 0; i < comparison->count; i++) {
        const struct cell_verdict *judged = &comparison->at[i];
        struct decision decision = judged->decision;
        struct words parts = {0};
        words_add(&parts, text("%s: %s NEW/BASE %s (%s)", verdict_name(decision.verdict),
                               columns[judged->metric].name, show_ratio(decision.interval.estimate),
                               show_interval(decision.interval)));
        if (judged->remark) words_add(&parts, judged->remark);
        if (notice) words_add(&parts, notice);
        put_test_case(out, text("%s%s", prefix, verdict_cell_name(comparison, judged)),
                      decision.verdict, words_join(parts, "; "));
    }
    if (comparison->unmeasured)
        put_test_case(out,
                      text("%s%s", prefix, text_counted(comparison->unmeasured, "planned cell")),
                      VERDICT_INCONCLUSIVE, "never ran");
    else if (has_gap)
        put_test_case(out, text("%sall conditions", prefix), VERDICT_INCONCLUSIVE,
                      "every one was left out");
    if (comparison->not_covered.count) {
        fputs("  <system-out>", out);
        put_markup_text(out, not_covered_in_words(comparison));
        fputs("</system-out>\n", out);
    }
    fputs("</testsuite>\n</testsuites>\n", out);
}
