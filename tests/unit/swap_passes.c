/* Whole series of `swap`, with made-up runs on a made-up clock. */
#include "sampling/swap_passes.h"

#include "analysis/swap_ranking.h"
#include "made_up_rows.h"
#include "unit.h"

#include <stdlib.h>

/* A lock's speed is the number at the end of its label, or else 1. Each run takes a second. */
static struct world {
    struct runner runner;
    struct group rows;
    double now_ns, noise;
} world;
static uint64_t dice = 1;

static double true_speed(const struct row *row) {
    const char *label = row->at[C_LOCK].text, *digits = strpbrk(label, "0123456789");
    bool is_spent = strstr(label, "lucky") && row_says(row, C_AFRESH, "yes");
    if (strstr(label, "drifting")) return world.now_ns < 250e9 ? 2 : 3;
    return digits && !is_spent ? strtod(digits, NULL) : 1;
}

static bool make_up_run(void *context, struct planned_trial planned, const struct row **kept,
                        struct error *error) {
    struct row *row = pool_alloc(1, sizeof *row);
    *row = planned.cell->row;
    row->at[C_REP].number = planned.rep;
    row->at[C_STATUS].text = status_names[STATUS_OK];
    row->at[C_OPS_PER_S].number = true_speed(row) * exp(world.noise * normal_noise(&dice));
    row->at[C_CPU_PER_OP].number = 1;
    world.now_ns += 1e9;
    group_add(&world.rows, row);
    *kept = row;
    return true;
}

static double spent_ns(void *context) {
    return world.now_ns;
}

static struct swap_ranking series_of(const char *locks, double noise, double budget_s) {
    struct words labels = words_split(text("native,%s", locks), ',');
    struct swap_series series = {&world.runner, .random = dice, .first_passes = 12,
                                 .budget_ns = 1e9 * budget_s,
                                 .budget_cuts_first_passes = !isnan(budget_s)};
    world = (struct world){{NULL, make_up_run, NULL, spent_ns}, .noise = noise};
    series.plan.cells = pool_alloc(labels.count, sizeof *series.plan.cells);
    for (; series.plan.count < labels.count; series.plan.count++) {
        struct row *row = &series.plan.cells[series.plan.count].row;
        *row = row_of_kind(ROW_PROGRAM);
        row->at[C_LOCK].text = labels.at[series.plan.count];
        row->at[C_BUDGET].number = series.budget_ns;
        row->at[C_PLAN_PASSES].number = series.first_passes;
    }
    struct swap_ranking ranking;
    struct error error;
    assert_true(run_swap_series(&series, &error) && swap_ranking_of(world.rows, &ranking, &error));
    return ranking;
}

static size_t runs_of(const char *label, const char *afresh) {
    struct group rows = group_where(world.rows, C_LOCK, (union value){.text = label});
    return group_where(rows, C_AFRESH, (union value){.text = afresh}).count;
}

static void only_a_close_call_gets_more_pairs(void **state) {
    struct swap_ranking ranking = series_of("a2,b1.8,c1.02,d0.5", 0.1, 5000);
    assert_string_equal(ranking.best->rows.at[0]->at[C_LOCK].text, "a2");
    assert_in_range(runs_of("b1.8", "no"), 18, 140);
    assert_int_equal(runs_of("c1.02", "no"), 12);
    assert_int_equal(runs_of("d0.5", "no"), 12);
    assert_int_equal(runs_of("b1.8", "yes"), 0);
    assert_int_equal(runs_of("a2", "yes"), ranking.best->rows.count);
    assert_near(ranking.best->speed_up.high / ranking.best->speed_up.low, 1.13, 0.09);
    series_of("a2,b1.8", 0.1, NAN);
    assert_int_equal(world.rows.count, 3 * 12 + 2 * 12);
}

static void the_budget_holds_and_leaves_room_for_the_winner(void **state) {
    assert_non_null(series_of("a3,b3", 0.3, 200).best);
    assert_near(world.now_ns, 199e9, 1e9);
    assert_in_range(runs_of("native", "yes"), 50, 100);
    assert_int_equal(series_of("a3,b3", 0.01, 10).at[1].verdict, SWAP_TOO_FEW_RUNS);
    assert_near(world.now_ns, 9e9, 1e9);
}

static void a_gain_is_announced_only_from_fresh_pairs(void **state) {
    struct swap_ranking ranking = series_of("lucky2", 0.01, 1000);
    assert_null(ranking.best);
    assert_near(ranking.leader_in_search, 2, 0.05);
    assert_near(ranking.leader->speed_up.estimate, 1, 0.03);
    series_of("a2", 0.01, 1000);
    world.rows.count = 24; /* It was interrupted after the search. */
    struct error error;
    assert_true(swap_ranking_of(world.rows, &ranking, &error));
    assert_true(ranking.leader && !ranking.best);
}

static void a_gain_that_the_search_only_suspects_can_still_win(void **state) {
    unsigned wins = 0;
    for (unsigned series = 0; series < 20; series++)
        wins += series_of("a1.3,b,c,d", 0.2, 160).best != NULL;
    assert_in_range(wins, 15, 20);
}

static void a_machine_that_drifts_widens_the_winners_interval(void **state) {
    struct interval speed_up = series_of("drifting", 0.3, 1000).best->speed_up;
    assert_true(speed_up.high / speed_up.low > 1.5);
}

/* The stated rate is 1% for faster and 1% for slower. */
static void a_swap_keeps_its_error_rate_over_its_looks(void **state) {
    unsigned false_calls = 0;
    for (unsigned series = 0; series < 300; series++) {
        struct swap_ranking ranking = series_of("same", 0.5, 260);
        false_calls += ranking.at[1].verdict == SWAP_FASTER || ranking.at[1].verdict == SWAP_SLOWER;
    }
    assert_in_range(false_calls, 0, 9);
}

static void the_best_of_equal_locks_is_not_flattered(void **state) {
    double in_search = 0, announced = 0;
    for (unsigned series = 0; series < 40; series++) {
        struct swap_ranking ranking = series_of("a3,b3,c3,d3,e3,f3", 0.3, NAN);
        in_search += log(ranking.leader_in_search / 3) / 40;
        announced += log(ranking.leader->speed_up.estimate / 3) / 40;
    }
    assert_near(in_search, 0.11, 0.05);
    assert_near(announced, 0, 0.05);
}

/* Every fourth run gets `cpus` in place of 2, and has that speed in place of 1. */
static struct swap_modes modes_of(double cpus, double speed) {
    struct results results = {0};
    for (unsigned run = 0; run < 12; run++) {
        struct row row = row_of_kind(ROW_PROGRAM);
        row.at[C_STATUS].text = status_names[STATUS_OK];
        row.at[C_CPUS_USED].number = run % 4 ? 2 : cpus;
        row.at[C_OPS_PER_S].number = run % 4 ? 1 : speed;
        results_add(&results, &row);
    }
    return swap_modes_of(results.rows);
}

static void modes_differ_in_both_cpus_and_speed(void **state) {
    assert_true(modes_of(1, 3).are_found);
    assert_int_equal(modes_of(1, 3).runs_with_fewer, 3);
    assert_near(modes_of(1, 3).speed_with_fewer, 3, 0);
    assert_false(modes_of(1.9, 3).are_found || modes_of(1, 1.05).are_found);
}

SUITE(cmocka_unit_test(a_machine_that_drifts_widens_the_winners_interval),
      cmocka_unit_test(a_gain_that_the_search_only_suspects_can_still_win),
      cmocka_unit_test(modes_differ_in_both_cpus_and_speed),
      cmocka_unit_test(only_a_close_call_gets_more_pairs),
      cmocka_unit_test(the_budget_holds_and_leaves_room_for_the_winner),
      cmocka_unit_test(a_gain_is_announced_only_from_fresh_pairs),
      cmocka_unit_test(a_swap_keeps_its_error_rate_over_its_looks),
      cmocka_unit_test(the_best_of_equal_locks_is_not_flattered));
