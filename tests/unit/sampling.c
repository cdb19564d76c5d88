/* Whole races, gates and sweeps, with made-up trials on a made-up clock. */
#include "analysis/decision.h"
#include "cli/request.h"
#include "made_up_rows.h"
#include "sampling/gate_pairs.h"
#include "sampling/race.h"
#include "sampling/sweep_order.h"
#include "sweep/conditions.h"
#include "sweep/windows.h"
#include "unit.h"

#include <stdlib.h>

/* A lock's speed is the number at the end of its label, or else 1. */
static struct world {
    struct runner runner;
    struct group rows;
    struct words verified;
    double now_ns, noise, verifying_ns;
    uint64_t random;
} world;

static bool keep_row(void *context, const struct row *row, struct error *error) {
    struct row *kept = pool_alloc(1, sizeof *kept);
    *kept = *row;
    kept->at[C_RUN].text = "1";
    kept->kind = row_kind_as_stored(kept);
    group_add(&world.rows, kept);
    return true;
}

static bool make_up_trial(void *context, struct planned_trial planned, const struct row **kept,
                          struct error *error) {
    struct row row = planned.cell->row;
    const char *digits = strpbrk(row.at[C_LOCK].text, "0123456789");
    double speed =
        (digits ? strtod(digits, NULL) : 1) * exp(world.noise * normal_noise(&world.random));
    row.at[C_REP].number = planned.rep;
    row.at[C_STATUS].text = status_names[STATUS_OK];
    row.at[C_OPS].number = row.at[C_OPS_PER_S].number = 1e6 * speed;
    row.at[C_CPU_PER_OP].number = 1000 / speed;
    row.at[C_WAIT_MAX].number = row.at[C_TAIL].number = 1e6;
    world.now_ns += planned.cell->expected_ns;
    keep_row(context, &row, error);
    *kept = world.rows.at[world.rows.count - 1];
    return true;
}

static double spent_ns(void *context) {
    return world.now_ns;
}

static bool make_up_verdict(void *context, const struct contender *contender,
                            struct time_to_verify time, const char **passed, struct error *error) {
    words_add(&world.verified, contender->label);
    world.now_ns += fmin(world.verifying_ns, time.most_ns);
    if (world.verifying_ns > time.most_ns)
        return fail_as(error, ERROR_UNSUPPORTED, "%s", NOT_VERIFIED_IN_TIME);
    *passed = "check";
    return !strstr(contender->label, "broken") || fail_as(error, ERROR_LOCK_FAILED, "it failed");
}

static struct request start_world(const char *locks, const char *reads, double noise) {
    static unsigned cpus[] = {0, 1};
    struct invocation invocation = {.command = GATE};
    struct request request;
    struct error error;
    invocation.given[O_LOCKS] = locks;
    invocation.given[GENERAL_OPTIONS + C_READS] = reads;
    world = (struct world){{NULL, make_up_trial, keep_row, spent_ns}, .noise = noise};
    assert_true(request_parse(&invocation, (struct cpu_list){cpus, 2}, &request, &error));
    assert_true(given_contenders(&invocation, NULL, &request.contenders, &error));
    return request;
}

static struct choose_decision race_of(struct request request, double budget_s) {
    struct race race = {&world.runner, make_up_verdict, GOAL_BALANCED, 1, 1e9 * budget_s};
    struct error error;
    assert_true(race_plan(&race, request, &error) && race_run(&race, &error));
    return decide_choice(world.rows, GOAL_BALANCED);
}

static size_t trials_of(const char *label) {
    return group_where(world.rows, C_LOCK, (union value){.text = label}).count;
}

static void a_race_finds_the_best_lock_and_spends_little_on_the_hopeless(void **state) {
    struct choose_decision decision = race_of(
        start_world("spin,queue,best3=futex-mutex,good2=spinbit,slow0.01=mcs-park", NULL, 0.05),
        115);
    assert_string_equal(decision.choice, "best3");
    assert_int_equal(decision.verdict, CHOOSE_CHANGE);
    assert_in_range(trials_of("slow0.01"), 1, 3);
    assert_in_range(world.verified.count, 1, 8);
    assert_near(world.now_ns, 0, 115e9);
}

static void a_race_of_no_better_locks_keeps_the_reference(void **state) {
    struct choose_decision decision = race_of(start_world("same=mcs,slow0.5=clh", NULL, 0.2), 30);
    assert_int_equal(decision.verdict, CHOOSE_KEEP);
    assert_string_equal(decision.choice, "pthread-mutex");
    assert_true(trials_of("slow0.5") < trials_of("pthread-mutex"));
}

static void locks_that_lost_the_heats_to_a_broken_one_all_return_in_the_finals(void **state) {
    struct choose_decision decision =
        race_of(start_world("broken20=ttas,a2=mcs,b2=clh,c2=twa,d2=cna,e2=cohort", NULL, 0.05), 60);
    assert_string_equal(decision.passed_over.at[0]->at[C_LOCK].text, "broken20");
    assert_int_equal(decision.finalists.count, 5 + 1);
}

static void the_budget_bounds_the_heats_and_the_verification(void **state) {
    assert_int_equal(race_of(start_world("all", NULL, 0.05), 1).verdict, CHOOSE_TOO_SHORT);
    assert_near(world.now_ns, 1e9, 0.1e9);
    struct request request = start_world("a2=mcs,b3=clh", NULL, 0.05);
    world.verifying_ns = 100e9;
    assert_int_equal(race_of(request, 20).verdict, CHOOSE_TOO_SHORT);
    assert_near(world.now_ns, 0, 20e9);
}

static void with_reads_the_best_reader_writer_lock_reaches_the_finals(void **state) {
    struct request request = start_world(
        "a9=mcs,b9=clh,c9=twa,d9=cna,e9=cohort,f9=ttas,shared2=bravo,shared1=rw-spin", "90%", 0.05);
    struct duel duel = race_of(request, 115).reader_writer;
    assert_string_equal(duel.own->row->at[C_LOCK].text, "shared2");
    assert_int_equal(duel.payoff, PAYS_NOT);
}

static bool build_slowly(void *context, const struct contender *contender, struct error *error) {
    world.now_ns += 1e9;
    return true;
}

static void a_slow_simulation_leaves_the_time_for_the_finals(void **state) {
    struct request request = start_world("a2=mcs,b3=clh", NULL, 0.05);
    struct race race = {&world.runner, make_up_verdict, GOAL_BALANCED, 1, 20e9};
    struct plan *large = &race.simulation.plan;
    struct error error;
    assert_true(race_plan(&race, request, &error));
    request.contenders = race.contenders;
    assert_true(plan_plain_conditions(request, 2, large, &error));
    assert_int_equal(large->count, 3 * 2);
    for (size_t i = 0; i < large->count; i++)
        large->cells[i].row.at[C_SIMULATED_MACHINE].text = "large";
    race.simulation.build = build_slowly;
    words_add(&race.simulation.variants, NULL);
    assert_true(race_run(&race, &error));
    struct choose_decision decision = decide_choice(world.rows, GOAL_BALANCED);
    assert_string_equal(decision.choice, "b3");
    assert_int_equal(decision.not_simulated.count, 2);
    assert_string_equal(decision.not_simulated.at[0]->at[C_NOTES].text, NOT_SIMULATED_IN_TIME);
    assert_near(world.now_ns, 0, 20e9);
}

static enum verdict gate_of(const char *sides, double noise, double budget_s) {
    struct request request = start_world(sides, NULL, noise);
    struct gate gate = {&world.runner, .budget_ns = 1e9 * budget_s, .most_pairs = MAX_PAIRS};
    struct comparison comparison;
    struct error error;
    assert_true(plan_make(&request, &gate.plan, &error));
    gate.rules = (struct gate_rules){C_OPS_PER_S, 0.05, gate.plan.count / 2};
    for (size_t i = 0; i < gate.plan.count; i++) {
        union value *at = gate.plan.cells[i].row.at;
        at[C_GATE_SIDE].text = i % 2 ? "new" : "base";
        at[C_GATE_METRIC].text = columns[C_OPS_PER_S].name;
        at[C_GATE_THRESHOLD].number = 0.05;
    }
    assert_true(gate_sample(&gate, &error) && comparison_of_gate(world.rows, &comparison, &error));
    return comparison_verdict(&comparison);
}

static void a_gate_stops_when_it_knows_or_when_its_budget_ends(void **state) {
    assert_int_equal(gate_of("a=mcs,b0.8=mcs", 0.02, 60), VERDICT_REGRESSED);
    assert_near(world.now_ns, 0, 20e9);
    assert_int_equal(gate_of("a=mcs,b=mcs", 0.02, 60), VERDICT_PASSED);
    assert_int_equal(gate_of("a=mcs,b0.95=mcs", 0.3, 10), VERDICT_INCONCLUSIVE);
    assert_near(world.now_ns, 10e9, 0.3e9);
}

static void a_sweep_runs_each_missing_trial_once_in_shuffled_passes(void **state) {
    struct request request = start_world("spin", NULL, 0);
    struct plan plan;
    struct error error;
    assert_true(plan_make(&request, &plan, &error));
    struct planned_trials trials = sweep_trials(plan, 3, true, (struct group){0});
    trials.count = plan.count + 5;
    assert_true(run_sweep(&world.runner, trials, 1, &error));
    assert_true(run_sweep(&world.runner, sweep_trials(plan, 3, true, world.rows), 1, &error));
    size_t in_place = 0;
    for (size_t i = 0; i < world.rows.count; i++) {
        assert_int_equal(world.rows.at[i]->at[C_REP].number, i / plan.count + 1);
        in_place += row_says(world.rows.at[i], C_LOCK, plan.cells[i % plan.count].contender->label);
    }
    assert_in_range(in_place, 0, world.rows.count / 2);
    struct groups cells = cells_of(world.rows);
    assert_int_equal(cells.count, plan.count);
    for (size_t i = 0; i < cells.count; i++) assert_int_equal(cells.at[i].count, 3);
}

static const char *counts_in_order(struct planned_trials trials, size_t most) {
    struct words counts = {0};
    for (size_t i = 0; i < trials.count && counts.count < most; i++)
        words_add_once(&counts, text("%s%s", row_show(&trials.at[i].cell->row, C_THREADS),
                                     &"++"[3 - trials.at[i].rep]));
    return words_join(counts, " ");
}

static struct plan long_plan(void) {
    struct request request = start_world("ticket,ttas,mcs,clh,twa,cna", NULL, 0);
    struct plan plan;
    struct error error;
    for (unsigned threads = 3; threads <= 64; threads++)
        values_add(&request.settings[C_THREADS], (union value){threads});
    values_add(&request.settings[C_CS], (union value){1e3});
    values_add(&request.settings[C_CS], (union value){1e4});
    assert_true(plan_make(&request, &plan, &error));
    return plan;
}

static void
a_long_sweep_goes_from_coarse_to_fine_and_repeats_counts_without_neighbours(void **state) {
    struct plan plan = long_plan();
    struct planned_trials trials = sweep_trials(plan, 1, true, (struct group){0});
    assert_string_equal(counts_in_order(trials, 18),
                        "1 2 4 8 16 32 64 1+ 2+ 1++ 2++ 3 6 12 24 48 5 7");
    assert_int_equal(trials.count, plan.count + 4 * plan.count / 64);
    assert_int_equal(sweep_trials(plan, 1, false, (struct group){0}).count, plan.count);
}

static void only_a_long_sweep_for_throughput_gets_brief_windows(void **state) {
    struct plan plan = long_plan(), for_waits = long_plan(), short_plan = long_plan();
    double before_ns = trials_expected_ns(sweep_trials(plan, 1, false, (struct group){0}));
    short_plan.count = 4 * plan.count / 64;
    plan_save_time(plan, 50e6, false);
    plan_save_time(for_waits, 50e6, true);
    plan_save_time(short_plan, 50e6, false);
    assert_near(trials_expected_ns(sweep_trials(plan, 1, false, (struct group){0})) / before_ns,
                0.55, 0.1);
    for (size_t i = 0; i < plan.count; i++) {
        const struct row *row = &plan.cells[i].row;
        if (row->at[C_CS].number < 1e4)
            assert_int_equal(row_says(row, C_WINDOWS, WINDOWS_BRIEF),
                             row->at[C_THREADS].number > 2);
        assert_false(row_says(&for_waits.cells[i].row, C_WINDOWS, WINDOWS_BRIEF) ||
                     row_says(&short_plan.cells[i].row, C_WINDOWS, WINDOWS_BRIEF));
    }
}

SUITE(cmocka_unit_test(a_slow_simulation_leaves_the_time_for_the_finals),
      cmocka_unit_test(a_long_sweep_goes_from_coarse_to_fine_and_repeats_counts_without_neighbours),
      cmocka_unit_test(only_a_long_sweep_for_throughput_gets_brief_windows),
      cmocka_unit_test(a_race_finds_the_best_lock_and_spends_little_on_the_hopeless),
      cmocka_unit_test(a_race_of_no_better_locks_keeps_the_reference),
      cmocka_unit_test(locks_that_lost_the_heats_to_a_broken_one_all_return_in_the_finals),
      cmocka_unit_test(the_budget_bounds_the_heats_and_the_verification),
      cmocka_unit_test(with_reads_the_best_reader_writer_lock_reaches_the_finals),
      cmocka_unit_test(a_gate_stops_when_it_knows_or_when_its_budget_ends),
      cmocka_unit_test(a_sweep_runs_each_missing_trial_once_in_shuffled_passes));
