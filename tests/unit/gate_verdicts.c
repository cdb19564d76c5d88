/* The gate's long trials and conditions, on made-up rows. */
#include "analysis/gate_verdicts.h"
#include "made_up_rows.h"
#include "unit.h"

static void add_pairs(struct group *rows, unsigned threads, unsigned pairs, double base,
                      double next, bool is_long) {
    for (unsigned i = 0; i < 2 * pairs; i++) {
        size_t pair = rows->count / 2;
        struct row *row = add_trial(rows, i % 2 ? "b" : "a", threads, i % 2 ? next : base, 0.005);
        row->at[C_REP].number = (double)pair;
        row->at[C_GATE_SIDE].text = i % 2 ? "new" : "base";
        row->at[C_GATE_METRIC].text = ALL_METRICS;
        row->at[C_GATE_THRESHOLD].number = 0.2;
        if (is_long) row->at[C_STAGE].text = stage_names[STAGE_LONG];
    }
}

static struct comparison gate_of(struct group rows) {
    struct comparison comparison;
    struct error error;
    assert_true(comparison_of_gate(rows, &comparison, &error));
    return comparison;
}

static enum verdict with_long_pairs(unsigned pairs, double next) {
    struct group rows = {0};
    add_pairs(&rows, 4, 24, 1e6, 1e6, false);
    add_pairs(&rows, 4, pairs, 1e6, next, true);
    struct comparison comparison = gate_of(rows);
    return comparison_verdict(&comparison);
}

static void a_loss_in_the_long_trials_alone_never_passes(void **state) {
    assert_int_equal(with_long_pairs(1, 0.95e6), VERDICT_PASSED);
    assert_int_equal(with_long_pairs(1, 0.25e6), VERDICT_INCONCLUSIVE);
    assert_int_equal(with_long_pairs(24, 0.25e6), VERDICT_REGRESSED);
}

static void a_long_trial_that_was_not_checked_never_passes(void **state) {
    struct group rows = {0}, long_rows = {0};
    add_pairs(&rows, 4, 24, 1e6, 1e6, false);
    add_pairs(&long_rows, 4, 1, 1e6, 1e6, true);
    set_for_lock(long_rows, "b", C_NOTES, (union value){.text = "unchecked"});
    for (size_t i = 0; i < long_rows.count; i++) group_add(&rows, long_rows.at[i]);
    struct comparison comparison = gate_of(rows);
    assert_int_equal(comparison_verdict(&comparison), VERDICT_INCONCLUSIVE);
    assert_non_null(strstr(comparison.at[0].remark, "did not stop in time"));
}

static void a_condition_is_left_out_only_where_base_has_collapsed(void **state) {
    struct group rows = {0}, healthy_base = {0};
    add_pairs(&rows, 4, 24, 2e6, 2e6, false);
    add_pairs(&rows, 16, 24, 1e4, 1e3, false);
    struct comparison comparison = gate_of(rows);
    assert_int_equal(count_verdicts(&comparison, VERDICT_LEFT_OUT), 3);
    assert_int_equal(comparison_verdict(&comparison), VERDICT_PASSED);
    row_fail((struct row *)rows.at[rows.count - 1], STATUS_STALLED, "");
    comparison = gate_of(rows);
    assert_int_equal(comparison_verdict(&comparison), VERDICT_REGRESSED);
    add_pairs(&healthy_base, 4, 24, 2e6, 2e6, false);
    add_pairs(&healthy_base, 16, 24, 1.5e6, 0.5e6, false);
    comparison = gate_of(healthy_base);
    assert_int_equal(count_verdicts(&comparison, VERDICT_REGRESSED), 1);
}

static void cpu_and_tail_regress_at_equal_throughput(void **state) {
    static const enum column measures[] = {C_CPU_PER_OP, C_WAIT_MAX};
    for (size_t i = 0; i < 2; i++) {
        struct group rows = {0};
        add_pairs(&rows, 4, 24, 1e6, 1e6, false);
        set_for_lock(rows, "b", measures[i], (union value){i ? 5e6 : 1500});
        struct comparison comparison = gate_of(rows);
        assert_int_equal(count_verdicts(&comparison, VERDICT_REGRESSED), 1);
    }
}

/* Sixteen pairs that all agree have a chance of 1 in 65,536, which is too much for a hundred cells.
 */
static void the_false_alarm_rate_is_divided_over_the_cells(void **state) {
    double ratios[16];
    for (int i = 0; i < 16; i++) ratios[i] = -0.5 - 0.01 * i;
    assert_int_equal(decide_pairs(ratios, 16, (struct rule){0.05, true, 1}).verdict,
                     VERDICT_REGRESSED);
    assert_int_equal(decide_pairs(ratios, 16, (struct rule){0.05, true, 100}).verdict,
                     VERDICT_INCONCLUSIVE);
    struct group rows = {0};
    add_pairs(&rows, 4, 16, 1e6, 0.5e6, false);
    struct comparison comparison = gate_of(rows);
    assert_int_equal(comparison_verdict(&comparison), VERDICT_REGRESSED);
    set_for_lock(rows, "a", C_PLAN_CELLS, (union value){200});
    comparison = gate_of(rows);
    assert_int_equal(comparison.at[0].decision.verdict, VERDICT_INCONCLUSIVE);
}

SUITE(cmocka_unit_test(a_loss_in_the_long_trials_alone_never_passes),
      cmocka_unit_test(a_long_trial_that_was_not_checked_never_passes),
      cmocka_unit_test(a_condition_is_left_out_only_where_base_has_collapsed),
      cmocka_unit_test(cpu_and_tail_regress_at_equal_throughput),
      cmocka_unit_test(the_false_alarm_rate_is_divided_over_the_cells));
