/* From rows to choices and verdicts, on rows made up for the purpose. */
#include "analysis/choice.h"
#include "analysis/comparison.h"
#include "analysis/ideal.h"
#include "made_up_rows.h"
#include "unit.h"

static struct choice choose(struct group rows) {
    struct view view = view_of(rows);
    return choice_among(&view, rows);
}

static void no_lock_wins_by_starving_threads_and_ties_are_ties(void **state) {
    struct group rows = {0};
    add_cell(&rows, "greedy", 3e6, 0.3);
    add_cell(&rows, "fair", 2e6, 1);
    add_cell(&rows, "close", 1.95e6, 0.9);
    add_cell(&rows, "slow", 1e6, 1);
    add_cell(&rows, "none", 9e6, 1);
    struct choice choice = choose(rows);
    assert_string_equal(words_join(choice.tied, " "), "fair close");
    assert_string_equal(choice.faster.row->at[C_LOCK].text, "greedy");
    assert_near(choice.best.ideal_share, 0.5, 1e-9);
    row_fail(add_row(&rows, "fair", 0, 0), STATUS_VIOLATION, "");
    assert_string_equal(words_join(choose(rows).tied, " "), "close");
}

static const char *chosen_beside_a_greedy_lock(double rate, double ops) {
    struct group rows = {0};
    for (int pass = 0; pass < 3; pass++) add_row(&rows, "even", rate, 1)->at[C_OPS].number = ops;
    add_cell(&rows, "greedy", 1e6, 0.6);
    return words_join(choose(rows).tied, " ");
}

static void no_lock_wins_by_collapsing_fairly(void **state) {
    assert_string_equal(chosen_beside_a_greedy_lock(5e4, 2500), "even");
    assert_string_equal(chosen_beside_a_greedy_lock(5e4, 50), "greedy");
    assert_string_equal(chosen_beside_a_greedy_lock(5e5, 50), "even");
    assert_string_equal(chosen_beside_a_greedy_lock(5e3, 2500), "greedy");
}

/* The fastest fair lock is far behind at one count, and must not beat the one that is left. */
static void a_lock_that_is_far_behind_does_not_empty_the_tie(void **state) {
    struct group rows = {0};
    add_cell(&rows, "greedy", 1e6, 0.3);
    add_cell(&rows, "ticket-like", 5e4, 1);
    add_cell(&rows, "fair", 2e4, 1);
    set_for_lock(rows, "ticket-like", C_OPS, (union value){75});
    assert_string_equal(words_join(choose(rows).tied, " "), "fair");
}

static void a_choice_owns_up_to_its_worst_thread_count_and_to_locks_left_out(void **state) {
    struct group rows = {0};
    struct row *crowded = add_row(&rows, "a", 1e6, 0.5);
    crowded->at[C_THREADS].number = 64;
    add_row(&rows, "a", 1e6, 1);
    add_cell(&rows, "partial", 9e6, 1);
    struct choice choice = choose(rows);
    assert_string_equal(words_join(choice.best.starves_at, " "), "64");
    assert_string_equal(words_join(choice.incomplete, " "), "partial");
    assert_false(choice.best.p99.lower_bound);
    crowded->at[C_WAIT_P90].number = 9e5;
    struct row *late = add_row(&rows, "a", 1e6, 1);
    late->at[C_THREADS].number = 128;
    late->at[C_WAIT_P99].number = 100;
    assert_near(choose(rows).best.p99.value, 9e5, 0);
    assert_true(choose(rows).best.p99.lower_bound);
}

static void one_bad_pass_in_six_does_not_make_a_tie(void **state) {
    struct group rows = {0};
    for (int i = 0; i < 5; i++) add_row(&rows, "fast", i ? 2e6 : 1e3, 1);
    add_cell(&rows, "slow", 1e6, 1);
    add_cell(&rows, "far slower", 1e4, 1);
    assert_string_equal(words_join(choose(rows).tied, " "), "fast");
    assert_string_equal(words_join(choose(rows).undecided, " "), "slow");
    add_row(&rows, "fast", 2e6, 1);
    assert_int_equal(choose(rows).tied.count + choose(rows).undecided.count, 1);
}

static void the_ideal_rate_is_bound_by_the_section_or_by_the_cpus(void **state) {
    struct group rows = {0};
    struct row *row = add_row(&rows, "a", 1, 1);
    assert_near(ideal_rate(row), 4e6, 1);
    row->at[C_THREADS].number = 64;
    assert_near(ideal_rate(row), 4e6, 1);
    row->at[C_CPUS].number = 64;
    assert_near(ideal_rate(row), 1e7, 1);
    row->at[C_READS].number = 0.5;
    assert_near(ideal_rate(row), 2e7, 1);
}

static void a_median_is_a_lower_bound_only_if_an_open_wait_could_move_it(void **state) {
    struct group rows = {0};
    struct row *passes[3];
    for (int i = 0; i < 3; i++)
        (passes[i] = add_row(&rows, "a", 1, 1))->at[C_WAIT_P99].number = i + 1;
    passes[2]->at[C_NOTES].text = "open-tail";
    assert_false(cell_spread(rows, C_WAIT_P99).lower_bound);
    passes[0]->at[C_NOTES].text = "few-ops; open-tail";
    assert_true(cell_spread(rows, C_WAIT_P99).lower_bound);
    assert_near(cell_value(rows, C_WAIT_P99), 2, 0);
}

static enum verdict gate(enum column metric, double base, double next, const char *notes_of_new) {
    struct group rows = {0};
    for (int i = 0; i < 32; i++) {
        struct row *row = add_row(&rows, "a", 1e6, 1);
        int pair = i / 2;
        row->at[C_REP].number = pair;
        row->at[C_ELAPSED].number = 1e7;
        row->at[C_GATE_SIDE].text = i % 2 ? "new" : "base";
        row->at[C_NOTES].text = i % 2 ? notes_of_new : NULL;
        row->at[metric].number = (i % 2 ? next : base) * (1 + 0.001 * (i % 5));
        row->at[C_OPS].number = floor(row->at[C_OPS_PER_S].number / 100);
    }
    return judge_pairs(rows, metric, rule_for(metric, 0.05, 1)).decision.verdict;
}

static void a_gate_judges_each_metric_in_its_direction_and_doubts_weak_figures(void **state) {
    assert_int_equal(gate(C_JAIN, 0.9, 0.6, NULL), VERDICT_REGRESSED);
    assert_int_equal(gate(C_WAIT_P99, 900, 600, NULL), VERDICT_IMPROVED);
    assert_int_equal(gate(C_WAIT_P99, 900, 600, "open-tail"), VERDICT_INCONCLUSIVE);
    assert_int_equal(gate(C_WAIT_P99, 600, 900, "open-tail"), VERDICT_REGRESSED);
    assert_int_equal(gate(C_WAIT_P99, 600, NAN, NULL), VERDICT_INCONCLUSIVE);
    assert_int_equal(gate(C_OPS_PER_S, 1e6, 1e6, NULL), VERDICT_PASSED);
    assert_int_equal(gate(C_OPS_PER_S, 1e6, 1e6, "unchecked"), VERDICT_INCONCLUSIVE);
    assert_int_equal(gate(C_OPS_PER_S, 1e6, 0, NULL), VERDICT_REGRESSED);
    assert_int_equal(gate(C_OPS_PER_S, 0, 0, NULL), VERDICT_INCONCLUSIVE);
}

static enum verdict gate_with_collapses(int pairs_in_ten) {
    struct group rows = {0};
    for (int i = 0; i < 80; i++) {
        int pair = i / 2;
        bool collapses = i % 2 && pair % 10 < pairs_in_ten;
        struct row *row = add_row(&rows, "a", collapses ? 50 : 1e6, collapses ? NAN : 1);
        row->at[C_REP].number = pair;
        row->at[C_GATE_SIDE].text = i % 2 ? "new" : "base";
    }
    return judge_pairs(rows, C_JAIN, rule_for(C_JAIN, 0.05, 1)).decision.verdict;
}

static void a_collapse_that_empties_the_metric_is_not_dropped(void **state) {
    assert_int_equal(gate_with_collapses(0), VERDICT_PASSED);
    assert_int_equal(gate_with_collapses(2), VERDICT_INCONCLUSIVE);
    assert_int_equal(gate_with_collapses(10), VERDICT_REGRESSED);
}

/* Of 80 pairs, NEW is `factor` off in the first `of_new`, and BASE in the last `of_base`. */
static struct cell_verdict gate_with_outliers(enum column metric, double factor, int of_new,
                                              int of_base) {
    struct group rows = {0};
    for (int i = 0; i < 160; i++) {
        int pair = i / 2;
        struct row *row = add_row(&rows, "a", 1e6, 1);
        row->at[C_REP].number = pair;
        row->at[C_GATE_SIDE].text = i % 2 ? "new" : "base";
        row->at[metric].number =
            1e6 * ((i % 2 ? pair < of_new : pair >= 80 - of_base) ? factor : 1);
    }
    return judge_pairs(rows, metric, rule_for(metric, 0.05, 1));
}

static void a_lock_that_is_far_worse_now_and_then_does_not_pass(void **state) {
    struct cell_verdict judged = gate_with_outliers(C_OPS_PER_S, 0.001, 10, 0);
    assert_int_equal(judged.decision.verdict, VERDICT_INCONCLUSIVE);
    assert_false(judged.settled);
    assert_string_equal(judged.remark,
                        "NEW was over twice as bad in 10 of the pairs, and BASE in 0");
    assert_int_equal(gate_with_outliers(C_OPS_PER_S, 0.001, 10, 8).decision.verdict,
                     VERDICT_PASSED);
    assert_int_equal(gate_with_outliers(C_OPS_PER_S, 0.001, 3, 0).decision.verdict, VERDICT_PASSED);
    assert_int_equal(gate_with_outliers(C_OPS_PER_S, 400, 10, 0).decision.verdict, VERDICT_PASSED);
    judged = gate_with_outliers(C_WAIT_MAX, 400, 10, 0);
    assert_int_equal(judged.decision.verdict, VERDICT_INCONCLUSIVE);
    assert_near(judged.next, 1e6, 0);
}

SUITE(cmocka_unit_test(a_lock_that_is_far_behind_does_not_empty_the_tie),
      cmocka_unit_test(no_lock_wins_by_collapsing_fairly),
      cmocka_unit_test(a_choice_owns_up_to_its_worst_thread_count_and_to_locks_left_out),
      cmocka_unit_test(a_lock_that_is_far_worse_now_and_then_does_not_pass),
      cmocka_unit_test(a_collapse_that_empties_the_metric_is_not_dropped),
      cmocka_unit_test(no_lock_wins_by_starving_threads_and_ties_are_ties),
      cmocka_unit_test(one_bad_pass_in_six_does_not_make_a_tie),
      cmocka_unit_test(the_ideal_rate_is_bound_by_the_section_or_by_the_cpus),
      cmocka_unit_test(a_median_is_a_lower_bound_only_if_an_open_wait_could_move_it),
      cmocka_unit_test(a_gate_judges_each_metric_in_its_direction_and_doubts_weak_figures));
