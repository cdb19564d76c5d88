/* The decision of `choose`, on made-up rows. */
#include "made_up_rows.h"
#include "output/decision_report.h"
#include "output/screen.h"
#include "unit.h"

static void add_lock(struct group *rows, const char *lock, enum stage stage, double within,
                     double over, double noise) {
    for (unsigned i = 0; i < 16; i++) {
        struct row *row = add_trial(rows, lock, i % 2 ? 16 : 4, i % 2 ? over : within, noise);
        row->at[C_STAGE].text = stage_names[stage];
        row->at[C_CONTENDER].text = lock;
        if (stage == STAGE_FINAL) row->at[C_VERIFIED].text = "check";
    }
}

static void the_choice_has_the_smallest_worst_shortfall_in_the_finals(void **state) {
    struct group rows = {0};
    add_lock(&rows, "sprinter", STAGE_FINAL, 4e6, 1e6, 0.01);
    add_lock(&rows, "even", STAGE_FINAL, 3e6, 2e6, 0.01);
    add_lock(&rows, "lucky", STAGE_HEAT, 9e6, 9e6, 0.01);
    add_lock(&rows, "lucky", STAGE_FINAL, 2e6, 2e6, 0.01);
    add_lock(&rows, "broken", STAGE_FINAL, 9e6, 9e6, 0.01);
    row_fail((struct row *)rows.at[rows.count - 1], STATUS_VIOLATION, "");
    add_lock(&rows, "unverified", STAGE_FINAL, 9e6, 9e6, 0.01);
    set_for_lock(rows, "unverified", C_VERIFIED, (union value){.text = NULL});
    struct choose_decision decision = decide_choice(rows, GOAL_BALANCED);
    assert_string_equal(decision.choice, "even");
    assert_int_equal(decision.tied.count + decision.undecided.count, 0);
    assert_near(exp(decision.finalists.at[0].log_shortfall), 4.0 / 3, 0.03);
    assert_int_equal(decision.passed_over.count, 1);
    rows.count = 16 + 4;
    assert_null(decide_choice(rows, GOAL_BALANCED).choice);
}

/* Returns the decision as it is printed, with a line for each block. */
static const char *in_words(struct group rows) {
    struct choose_decision decision = decide_choice(rows, GOAL_BALANCED);
    struct document document = {0};
    struct words lines = {0};
    add_decision(&document, &decision, false);
    for (size_t i = 0; i < document.count; i++) words_add(&lines, document.at[i].text);
    return words_join(lines, "\n");
}

static void a_larger_budget_is_advised_only_where_it_would_help(void **state) {
    struct group rows = {0};
    add_lock(&rows, "slow", STAGE_HEAT, 1e6, 1e6, 0.01);
    assert_contains(in_words(rows), "No choice\nThe run ended before each finalist had 3 passes. "
                                    "Raise --budget");
    add_lock(&rows, "broken", STAGE_FINAL, 9e6, 9e6, 0.01);
    row_fail((struct row *)rows.at[rows.count - 1], STATUS_STALLED, "");
    assert_contains(in_words(rows), "No choice\nEvery finalist was passed over.");
}

static void finals_in_which_nobody_is_beaten_name_the_close_losers_of_the_heats(void **state) {
    struct group rows = {0};
    add_lock(&rows, "first", STAGE_FINAL, 3e6, 3e6, 0);
    add_lock(&rows, "second", STAGE_FINAL, 3e6, 3e6, 0);
    add_lock(&rows, "close", STAGE_HEAT, 2.5e6, 2.5e6, 0);
    add_lock(&rows, "far", STAGE_HEAT, 1e6, 1e6, 0);
    assert_contains(in_words(rows),
                    "Tied with it: second.\nNo finalist was beaten, so close, which "
                    "came close in the heats, may be as good.");
    add_lock(&rows, "beaten", STAGE_FINAL, 2e6, 2e6, 0.01);
    assert_null(strstr(in_words(rows), "may be as good"));
}

static void one_lock_under_several_labels_is_rarely_separated(void **state) {
    int separated = 0;
    for (int run = 0; run < 200; run++) {
        struct group rows = {0};
        for (int label = 0; label < 5; label++)
            add_lock(&rows, text("same%d", label), STAGE_FINAL, 1e6, 1e6, 0.5);
        struct choose_decision decision = decide_choice(rows, GOAL_BALANCED);
        separated += decision.tied.count + decision.undecided.count < 4;
    }
    assert_in_range(separated, 0, 200 * FALSE_SEPARATION_RATE);
}

static void add_reference(struct group *rows, double within, double over, double noise) {
    add_lock(rows, "pthread-mutex", STAGE_FINAL, within, over, noise);
    set_for_lock(*rows, "pthread-mutex", C_VERIFIED, (union value){.text = NULL});
}

static void locks_as_good_as_the_reference_rarely_replace_it(void **state) {
    int changed = 0;
    for (int run = 0; run < 200; run++) {
        struct group rows = {0};
        add_reference(&rows, 1e6, 1e6, 0.3);
        for (int label = 0; label < 5; label++)
            add_lock(&rows, text("same%d", label), STAGE_FINAL, 1e6, 1e6, 0.3);
        changed += decide_choice(rows, GOAL_BALANCED).verdict != CHOOSE_KEEP;
    }
    assert_in_range(changed, 0, 200 * FALSE_SEPARATION_RATE);
}

static void the_reference_is_kept_until_a_lock_outdoes_it(void **state) {
    struct group rows = {0};
    add_reference(&rows, 2e6, 2e6, 0.01);
    add_lock(&rows, "slower", STAGE_FINAL, 1e6, 1e6, 0.01);
    add_lock(&rows, "lopsided", STAGE_FINAL, 3e6, 1e6, 0.01);
    add_lock(&rows, "hardly faster", STAGE_FINAL, 2.04e6, 2.04e6, 0.01);
    assert_contains(in_words(rows), "Choice: keep pthread-mutex\n");
    add_lock(&rows, "faster", STAGE_FINAL, 3e6, 2.5e6, 0.01);
    assert_contains(in_words(rows), "Choice: faster\n");
    assert_contains(in_words(rows), "gains most in: throughput (within the CPUs), ");
}

static void a_run_that_lacked_its_cpus_gives_no_choice_and_says_so_first(void **state) {
    static const char *const disturbances[] = {"busy", "steal", "throttled", "drift"};
    for (size_t i = 0; i < 4; i++) {
        struct group rows = {0};
        add_reference(&rows, 1e6, 1e6, 0.01);
        add_lock(&rows, "faster", STAGE_FINAL, 3e6, 3e6, 0.01);
        set_for_lock(rows, "faster", C_NOTES, (union value){.text = disturbances[i]});
        assert_string_equal(words_split(in_words(rows), '\n').at[0],
                            i < 3 ? "No choice: the run was too disturbed to tell"
                                  : "Choice: faster");
    }
}

static void disturbances_count_together_and_are_named_where_they_may_have_decided(void **state) {
    static const char *const mixed[] = {"busy", "steal", "throttled"};
    struct group rows = {0};
    add_reference(&rows, 2e6, 1e6, 0.01);
    add_lock(&rows, "other", STAGE_FINAL, 2e6, 2e6, 0.01);
    for (size_t i = 1; i < 16; i += 2) ((struct row *)rows.at[i])->at[C_NOTES].text = "busy";
    assert_contains(in_words(rows), "Choice: other\n");
    assert_contains(in_words(rows), "Distrust 1 of the 4 cells (busy)");
    for (size_t i = 0; i < rows.count; i++)
        ((struct row *)rows.at[i])->at[C_NOTES].text = mixed[i % 3];
    assert_int_equal(decide_choice(rows, GOAL_BALANCED).verdict, CHOOSE_DISTURBED);
}

static const char *with_reader_writer_lock(double rate, double noise) {
    struct group rows = {0};
    add_reference(&rows, 2e6, 2e6, noise);
    add_lock(&rows, "other", STAGE_FINAL, rate ? rate : 1e6, rate ? rate : 1e6, noise);
    set_for_lock(rows, "pthread-mutex", C_SHARED_MODE, (union value){.text = "no"});
    set_for_lock(rows, "other", C_SHARED_MODE, (union value){.text = rate ? "yes" : "no"});
    for (size_t i = 0; i < rows.count; i++) ((struct row *)rows.at[i])->at[C_READS].number = 0.9;
    return in_words(rows);
}

static void with_reads_it_says_whether_a_reader_writer_lock_pays(void **state) {
    assert_contains(with_reader_writer_lock(4e6, 0.01), "\nA reader-writer lock pays: ");
    assert_contains(with_reader_writer_lock(1e6, 0.01), "\nA reader-writer lock does not pay: ");
    assert_contains(with_reader_writer_lock(2e6, 0.001), "\nA reader-writer lock does not pay: ");
    assert_contains(with_reader_writer_lock(2e6, 0.5), "cannot tell whether a reader-writer");
    assert_contains(with_reader_writer_lock(0, 0.01), "No finalist is known to be a reader-writer");
}

static struct group with_other_interface(const char *interface, double rate, double retries) {
    struct group rows = {0};
    add_reference(&rows, 2e6, 2e6, 0.01);
    add_lock(&rows, "special", STAGE_FINAL, 8e6, 8e6, 0.01);
    add_lock(&rows, "plain", STAGE_FINAL, rate, rate, 0.01);
    set_for_lock(rows, "special", C_INTERFACE, (union value){.text = interface});
    set_for_lock(rows, "special", C_RETRIES, (union value){retries});
    for (size_t i = 0; i < rows.count; i++)
        ((struct row *)rows.at[i])->at[C_WORKLOAD].text = "mutex";
    return rows;
}

static void a_choice_that_needs_another_interface_says_so_and_names_a_drop_in(void **state) {
    const char *words = in_words(with_other_interface(INTERFACE_EXECUTE, 4e6, NAN));
    assert_contains(words, "Choice: special, which needs another interface\n");
    assert_contains(words, "each critical section must become a function");
    assert_contains(words, "need no such change, the choice is plain.");
    assert_contains(in_words(with_other_interface(INTERFACE_EXECUTE, 2e6, NAN)),
                    "need no such change, the choice is pthread-mutex.");
    assert_contains(in_words(with_other_interface(INTERFACE_EXECUTE, 8.1e6, NAN)),
                    "special needs another interface");
    assert_contains(in_words(with_other_interface(INTERFACE_OPTIMISTIC, 4e6, 0)),
                    "special needs another interface than a mutex: each read");
    assert_contains(in_words(with_other_interface(INTERFACE_OPTIMISTIC, 4e6, NAN)),
                    "Choice: special\n");
}

/* Adds one lock's trial on the large machine, and on its one variant. */
static void add_simulated(struct group *rows, const char *lock, double rate, double varied_rate) {
    for (int varied = 0; varied < 2; varied++) {
        struct row *row = add_trial(rows, lock, 88, varied ? varied_rate : rate, 0);
        row->kind = ROW_SIMULATED;
        row->at[C_SIMULATED_MACHINE].text = "large";
        row->at[C_STAGE].text = stage_names[STAGE_SIMULATION];
        row->at[C_CONTENDER].text = lock;
        row->at[C_VARIED_COSTS].text = varied ? "slow calls" : NULL;
        if (isnan(rate)) row_fail(row, STATUS_UNSUPPORTED, "no compiler");
    }
}

/* On the real machine, `first` leads `second` by 2%, and `beaten` is far behind both. */
static struct group tie_with_simulated_rates(double first, double first_varied, double second) {
    struct group rows = {0};
    add_reference(&rows, 1e6, 1e6, 0);
    add_lock(&rows, "first", STAGE_FINAL, 3.06e6, 3.06e6, 0);
    add_lock(&rows, "second", STAGE_FINAL, 3e6, 3e6, 0);
    add_lock(&rows, "beaten", STAGE_FINAL, 2e6, 2e6, 0);
    add_simulated(&rows, "pthread-mutex", 1e6, 1e6);
    add_simulated(&rows, "first", first, first_varied);
    add_simulated(&rows, "second", second, second);
    add_simulated(&rows, "beaten", 1.9e6, 1.9e6);
    return rows;
}

static void the_large_machine_breaks_a_tie_and_names_a_collapse(void **state) {
    const char *words = in_words(tie_with_simulated_rates(0.2e6, 0.3e6, 1e6));
    assert_contains(words, "Choice: second\nThe measurements do not separate it");
    assert_contains(
        words, "Simulated, not measured: 88 threads on large\n"
               "Collapses, where pthread-mutex has 1.00 M ops/s (oversubscribed): first to 200 k.\n"
               "It breaks the tie with first: second is faster.\n");
    words = in_words(tie_with_simulated_rates(0.9e6, 0.9e6, 1e6));
    assert_contains(words, "Choice: first\n");
    assert_contains(words, "It breaks no tie.\nNone of these collapses.");
    assert_contains(in_words(tie_with_simulated_rates(0.2e6, 0.2e6, 0.2e6)),
                    "Warning: first collapses there.");
}

static void one_screen_names_every_finalist_that_collapses(void **state) {
    struct group rows = {0};
    struct document document = {0};
    struct text_buffer buffer;
    add_reference(&rows, 1e6, 1e6, 0);
    add_simulated(&rows, "pthread-mutex", 1e6, 1e6);
    for (int i = 1; i <= 8; i++) {
        add_lock(&rows, text("finalist-%d", i), STAGE_FINAL, 3e6, 3e6, 0);
        add_simulated(&rows, text("finalist-%d", i), i < 8 ? 5e4 * i : NAN, 5e4 * i);
    }
    struct choose_decision decision = decide_choice(rows, GOAL_BALANCED);
    add_decision(&document, &decision, true);
    for (int i = 0; i < 8; i++) document_add(&document, PARAGRAPH, "It takes up the screen.");
    add_finalists(&document, &decision, false);
    document_fit_screen(&document);
    text_buffer_open(&buffer);
    write_markdown(&document, buffer.out);
    const char *screen = text_buffer_close(&buffer);
    assert_contains(screen, "more remark");
    assert_contains(screen, "7 to 350 k");
    assert_contains(screen, "neither for nor against");
}

static void a_lead_that_rests_on_an_assumed_cost_breaks_no_tie(void **state) {
    const char *words = in_words(tie_with_simulated_rates(0.2e6, 1.1e6, 1e6));
    assert_contains(words, "Choice: first\n");
    assert_contains(words, "Cannot tell whether second leads first: with slow calls");
    assert_contains(words, "first to 200 k. With slow calls that is gone");
}

static void a_finalist_that_is_not_simulated_is_named_and_neither_gains_nor_loses(void **state) {
    const char *words = in_words(tie_with_simulated_rates(NAN, NAN, 9e6));
    assert_contains(words, "Choice: first\n");
    assert_contains(words, "neither for nor against a lock: first (no compiler).");
    words = in_words(tie_with_simulated_rates(0.2e6, 0.2e6, NAN));
    assert_contains(words, "Choice: first\n");
    assert_contains(words, "Tied with it: second.");
    assert_contains(words, "neither for nor against a lock: second (no compiler).");
}

static void a_finalist_that_hangs_on_the_large_machine_is_passed_over(void **state) {
    struct group rows = tie_with_simulated_rates(9e6, 9e6, 1e6);
    row_fail((struct row *)rows.at[4 * 16 + 2], STATUS_STALLED, "all wait");
    assert_contains(in_words(rows), "Choice: second\n");
    assert_contains(in_words(rows), "first is passed over: stalled (oversubscribed, simulated on");
}

/* The reference has a rate of 1 M on the machine and its variant, and `third` of 0.9 M on the
 * first.
 */
static const char *simulated_race(double rate, double varied_rate, double third_varied) {
    struct group rows = {0};
    add_reference(&rows, 1e6, 1e6, 0);
    add_lock(&rows, "other", STAGE_FINAL, rate, rate, 0);
    add_lock(&rows, "third", STAGE_FINAL, 0.9e6, 0.9e6, 0);
    const char *locks[] = {"pthread-mutex", "other", "third"};
    double rates[] = {1e6, varied_rate, third_varied};
    for (size_t i = 0; i < 3; i++) {
        struct row *row = add_trial(&rows, locks[i], 4, rates[i], 0);
        row->at[C_STAGE].text = stage_names[STAGE_SIMULATION];
        row->at[C_VARIED_COSTS].text = "slow calls";
    }
    for (size_t i = 0; i < rows.count; i++) {
        ((struct row *)rows.at[i])->kind = ROW_SIMULATED;
        ((struct row *)rows.at[i])->at[C_SIMULATED_MACHINE].text = "large";
    }
    return in_words(rows);
}

static void a_simulated_verdict_that_flips_with_an_assumed_cost_is_cannot_tell(void **state) {
    assert_contains(simulated_race(2e6, 1.5e6, 0.9e6), "Choice: other (simulated on large)\n");
    assert_contains(simulated_race(2e6, 1.5e6, 0.9e6), "It beats every other finalist.");
    assert_contains(simulated_race(2e6, 0.8e6, 0.9e6), "No choice: cannot tell (simulated");
    assert_contains(simulated_race(2e6, 0.8e6, 0.9e6),
                    "whether other leads pthread-mutex: with slow");
    assert_contains(simulated_race(2e6, 1.5e6, 1.6e6), "cannot tell it from third.\nCannot tell");
    assert_contains(simulated_race(0.5e6, 1e6, 0.9e6), "Choice: keep pthread-mutex (simulated");
    assert_contains(simulated_race(0.5e6, 2e6, 0.9e6), "No choice: cannot tell (simulated");
}

static void simulated_waits_that_outlast_the_window_count_alike(void **state) {
    struct group rows = {0};
    struct row *row = add_trial(&rows, "lock", 16, 1e6, 0);
    row->kind = ROW_SIMULATED;
    row->at[C_WAIT_MAX].number = 30e6;
    double shorter = term_of(rows, GOAL_LATENCY, true).log_cost;
    row->at[C_WAIT_MAX].number = 50e6;
    assert_near(term_of(rows, GOAL_LATENCY, true).log_cost, shorter, 0);
}

SUITE(cmocka_unit_test(one_screen_names_every_finalist_that_collapses),
      cmocka_unit_test(the_large_machine_breaks_a_tie_and_names_a_collapse),
      cmocka_unit_test(a_lead_that_rests_on_an_assumed_cost_breaks_no_tie),
      cmocka_unit_test(a_finalist_that_is_not_simulated_is_named_and_neither_gains_nor_loses),
      cmocka_unit_test(a_finalist_that_hangs_on_the_large_machine_is_passed_over),
      cmocka_unit_test(a_simulated_verdict_that_flips_with_an_assumed_cost_is_cannot_tell),
      cmocka_unit_test(simulated_waits_that_outlast_the_window_count_alike),
      cmocka_unit_test(a_choice_that_needs_another_interface_says_so_and_names_a_drop_in),
      cmocka_unit_test(disturbances_count_together_and_are_named_where_they_may_have_decided),
      cmocka_unit_test(the_choice_has_the_smallest_worst_shortfall_in_the_finals),
      cmocka_unit_test(a_larger_budget_is_advised_only_where_it_would_help),
      cmocka_unit_test(finals_in_which_nobody_is_beaten_name_the_close_losers_of_the_heats),
      cmocka_unit_test(one_lock_under_several_labels_is_rarely_separated),
      cmocka_unit_test(locks_as_good_as_the_reference_rarely_replace_it),
      cmocka_unit_test(the_reference_is_kept_until_a_lock_outdoes_it),
      cmocka_unit_test(a_run_that_lacked_its_cpus_gives_no_choice_and_says_so_first),
      cmocka_unit_test(with_reads_it_says_whether_a_reader_writer_lock_pays));
