/* How often equal locks are set apart, and what the answer does with noise, hazards and goals. */
#include "analysis/ranks.h"
#include "analysis/advice.h"
#include "made_up_rows.h"
#include "unit.h"

#include <stdlib.h>

enum noise { NORMAL, HEAVY_TAILS, RARE_SLOW_PASSES };

/* All are far wider than the 5% rule, so that only the test keeps equal locks together. */
static double noisy_factor(enum noise kind, uint64_t *random) {
    double noise = 0.3 * normal_noise(random);
    if (kind == HEAVY_TAILS) noise /= sqrt(0.05 + random_unit(random));
    if (kind == RARE_SLOW_PASSES && random_below(random, 10) == 0) noise -= 2;
    return exp(noise);
}

static bool is_any_set_apart(struct ranked_cells ranked) {
    for (size_t i = 0; i < ranked.count; i++)
        if (ranked.at[i].best_rank > 1) return true;
    return false;
}

/* The first lock is `lead` times as fast as the others, which are equal. */
static double share_separated(size_t locks, int passes, enum noise kind, double lead) {
    enum { TABLES = 400 };
    uint64_t random = 7;
    double separated = 0;
    for (int table = 0; table < TABLES; table++) {
        struct group rows = {0};
        for (size_t lock = 0; lock < locks; lock++)
            for (int pass = 0; pass < passes; pass++)
                add_row(&rows, text("lock%zu", lock),
                        1e6 * (lock ? 1 : lead) * noisy_factor(kind, &random), 1);
        struct ranked_cells ranked = rank_cells(&(struct view){0}, rows);
        separated += is_any_set_apart(ranked);
        for (size_t i = 0; i < rows.count; i++) pool_free((void *)rows.at[i]);
    }
    return separated / TABLES;
}

static void equal_locks_get_different_ranks_at_most_at_the_stated_rate(void **state) {
    static const size_t fields[] = {2, 6, 20};
    static const int passes[] = {2, 3, 6};
    /* Three standard errors of a share of 400 tables are allowed for the test's own sampling. */
    double limit = FALSE_SEPARATION_RATE + 0.033;
    for (enum noise kind = NORMAL; kind <= RARE_SLOW_PASSES; kind++)
        for (size_t f = 0; f < 3; f++)
            for (size_t p = 0; p < 3; p++)
                /* Outside CI, each noise, field and count of passes is tried once. */
                if (in_ci() || (f == kind && p == 2 - f))
                    assert_near(share_separated(fields[f], passes[p], kind, 1), 0, limit);
}

static void a_lock_that_really_leads_is_set_apart(void **state) {
    assert_near(share_separated(6, 6, NORMAL, 4), 1, 0.05);
    assert_near(share_separated(6, 2, NORMAL, 1e4), 1, 0.05);
}

static struct choice choice_for(struct group rows, enum goal goal) {
    struct view view = view_of(rows);
    view.has_goal = true;
    view.goal = goal;
    return choice_among(&view, rows);
}

static const char *ranks_of(struct group rows) {
    struct view view = view_of(rows);
    struct ranked_cells ranked = rank_cells(&view, rows);
    struct words ranks = {0};
    for (size_t i = 0; i < ranked.count; i++)
        words_add(&ranks, text("%zu-%zu", ranked.at[i].best_rank, ranked.at[i].worst_rank));
    return words_join(ranks, " ");
}

static void noise_is_not_a_tie(void **state) {
    struct group rows = {0};
    add_cell(&rows, "steady", 4.01e6, 1);
    add_cell(&rows, "twin", 4e6, 1);
    add_row(&rows, "wild", 0.2e6, 1);
    add_row(&rows, "wild", 2.68e6, 1);
    add_row(&rows, "wild", 6.3e6, 1);
    struct choice choice = choice_for(rows, GOAL_THROUGHPUT);
    assert_string_equal(words_join(choice.tied, " "), "steady twin");
    assert_string_equal(words_join(choice.undecided, " "), "wild");
    assert_string_equal(ranks_of(rows), "1-2 1-2 1-3");
}

static void only_a_tie_shares_a_rank(void **state) {
    struct group decided = {0}, too_short = {0};
    add_cell(&decided, "first", 4.01e6, 1);
    add_cell(&decided, "twin", 4e6, 1);
    add_cell(&decided, "third", 2e6, 1);
    assert_string_equal(ranks_of(decided), "1-1 1-1 3-3");
    add_row(&too_short, "fast and noisy", 29e6, 1);
    add_row(&too_short, "fast and noisy", 78e6, 1);
    add_row(&too_short, "slow and steady", 6.65e6, 1);
    add_row(&too_short, "slow and steady", 6.77e6, 1);
    assert_string_equal(ranks_of(too_short), "1-2 1-2");
}

static void a_lock_with_a_hazard_is_neither_ranked_nor_advised(void **state) {
    struct group rows = {0};
    add_cell(&rows, "risky", 3e6, 1);
    add_cell(&rows, "safe", 1e6, 1);
    set_for_lock(rows, "risky", C_HAZARD, (union value){.text = "can hang"});
    struct view view = view_of(rows);
    assert_string_equal(words_join(choice_among(&view, rows).tied, " "), "safe");
    assert_string_equal(ranks_of(rows), "1-1 0-0");
}

static void add_lock(struct group *rows, const char *lock, double rate, double tail, double cpu) {
    add_cell(rows, lock, rate, 1);
    set_for_lock(*rows, lock, C_WAIT_P999, (union value){tail});
    set_for_lock(*rows, lock, C_TAIL, (union value){tail});
    set_for_lock(*rows, lock, C_WAIT_MAX, (union value){2 * tail});
    set_for_lock(*rows, lock, C_CPU_PER_OP, (union value){cpu});
}

static void each_goal_has_its_own_winner(void **state) {
    struct group rows = {0};
    add_lock(&rows, "fast", 4e6, 50e6, 2000);
    add_lock(&rows, "prompt", 1e6, 1e6, 2000);
    add_lock(&rows, "thrifty", 1e6, 50e6, 500);
    add_lock(&rows, "even", 3e6, 2e6, 700);
    assert_string_equal(words_join(choice_for(rows, GOAL_THROUGHPUT).tied, " "), "fast");
    assert_string_equal(words_join(choice_for(rows, GOAL_LATENCY).tied, " "), "prompt");
    assert_string_equal(words_join(choice_for(rows, GOAL_CPU).tied, " "), "thrifty");
    assert_string_equal(words_join(choice_for(rows, GOAL_BALANCED).tied, " "), "even");
    set_for_lock(rows, "prompt", C_NOTES, (union value){.text = "open-p999"});
    set_for_lock(rows, "prompt", C_WAIT_MAX, (union value){40e6});
    assert_string_equal(words_join(choice_for(rows, GOAL_LATENCY).tied, " "), "even");
}

static struct group random_sweep(uint64_t *random, bool *has_sound_lock) {
    struct group rows = {0};
    uint32_t locks = 1 + random_below(random, 5), passes = 2 + random_below(random, 3);
    *has_sound_lock = false;
    for (uint32_t lock = 0; lock < locks; lock++) {
        const char *label = text("lock%u", lock);
        uint32_t trouble = random_below(random, 8);
        *has_sound_lock |= trouble > 1;
        for (unsigned threads = 8; threads <= 16; threads *= 2) {
            double rate = random_below(random, 12) ? pow(10, 7 * random_unit(random)) : 0;
            double fairness = random_below(random, 6) ? random_unit(random) : NAN;
            for (uint32_t pass = 0; pass < passes; pass++) {
                struct row *row =
                    add_row(&rows, label, rate * exp(0.2 * normal_noise(random)), fairness);
                row->at[C_THREADS].number = threads;
                row->at[C_OPS].number = floor(row->at[C_OPS_PER_S].number / 20);
                if (trouble == 0) row->at[C_HAZARD].text = "can hang";
                if (trouble == 1 && threads == 16 && pass == 0) row_fail(row, STATUS_STALLED, "");
            }
        }
    }
    return rows;
}

static void any_sweep_with_a_sound_lock_gets_advice_and_never_an_unsound_one(void **state) {
    uint64_t random = 11;
    for (int i = 0; i < 1500; i++) {
        bool has_sound_lock = false;
        struct group rows = random_sweep(&random, &has_sound_lock);
        struct view view = view_of(rows);
        struct advices advices = advise(&view, 1);
        assert_int_equal(advices.count, has_sound_lock);
        if (advices.count == 0) continue;
        const struct choice *choice = &advices.at[0].choice;
        assert_string_equal(choice->tied.at[0], choice->best.row->at[C_LOCK].text);
        for (size_t n = 0; n < rows.count; n++) {
            const char *label = rows.at[n]->at[C_LOCK].text;
            bool named = words_have(choice->tied, label) || words_have(choice->undecided, label);
            assert_false(named &&
                         (row_has(rows.at[n], C_HAZARD) || row_status(rows.at[n]) != STATUS_OK));
        }
    }
}

static struct choice beside_a_lock_of_fairness(double fairness, double noise) {
    struct group rows = {0};
    add_cell(&rows, "a", 1e6, 0.75);
    for (int pass = -1; pass <= 1; pass++) add_row(&rows, "b", 1e6, fairness + pass * noise);
    return choice_for(rows, GOAL_THROUGHPUT);
}

static void a_lock_that_may_be_under_the_least_fairness_by_chance_is_undecided(void **state) {
    assert_string_equal(words_join(beside_a_lock_of_fairness(0.65, 0.1).undecided, " "), "b");
    assert_string_equal(words_join(beside_a_lock_of_fairness(0.65, 0.1).tied, " "), "a");
    assert_int_equal(beside_a_lock_of_fairness(0.65, 0.005).undecided.count, 0);
    assert_int_equal(beside_a_lock_of_fairness(0.4, 0.3).undecided.count, 0);
}

static void a_window_too_short_for_every_thread_shows_no_starvation(void **state) {
    struct group rows = {0};
    add_cell(&rows, "a", 1, NAN);
    set_for_lock(rows, "a", C_THREAD_OPS_MIN, (union value){0});
    set_for_lock(rows, "a", C_WINDOW, (union value){50e6});
    assert_true(choice_for(rows, GOAL_THROUGHPUT).best.starves);
    set_for_lock(rows, "a", C_CS, (union value){1e9});
    assert_false(choice_for(rows, GOAL_THROUGHPUT).best.starves);
}

/* One pass over 4 CPUs, on a curve that bends. The first lock is `lead` times as fast as the rest.
 */
static struct group single_pass(size_t locks, const char *counts, enum noise kind, double lead,
                                uint64_t *random) {
    struct group rows = {0};
    struct words threads = words_split(counts, ' ');
    for (size_t lock = 0; lock < locks; lock++)
        for (size_t i = 0; i < threads.count; i++) {
            double count = strtod(threads.at[i], NULL), rate = 1e6 * (1 + 4 / count);
            add_row(&rows, text("lock%zu", lock),
                    rate * (lock ? 1 : lead) * noisy_factor(kind, random), 1)
                ->at[C_THREADS]
                .number = count;
        }
    return rows;
}

static const char FINE[] = "5 6 7 8 9 10 11 12 13 14 15 16", COARSE[] = "8 16 32 64";

static void neighbouring_counts_separate_equal_locks_at_most_at_the_stated_rate(void **state) {
    enum { SWEEPS = 200 };
    uint64_t random = 3;
    for (unsigned shape = 0; shape < 12; shape += in_ci() ? 1 : 5) {
        size_t locks = shape % 2 ? 6 : 2;
        double ranks = 0, answers = 0;
        for (size_t sweep = 0; sweep < SWEEPS; sweep++) {
            struct group rows =
                single_pass(locks, shape / 2 % 2 ? FINE : COARSE, shape / 4, 1, &random);
            struct view view = view_of(rows);
            union value count = rows.at[sweep % (rows.count / locks)]->at[C_THREADS];
            struct choice choice = choice_among(&view, rows);
            assert_true(choice.repeated);
            answers += choice.tied.count + choice.undecided.count < locks;
            ranks += is_any_set_apart(rank_cells(&view, group_where(rows, C_THREADS, count)));
            for (size_t i = 0; i < rows.count; i++) pool_free((void *)rows.at[i]);
        }
        /* Three standard errors are allowed for the test's own sampling. */
        assert_near(fmax(ranks, answers) / SWEEPS, 0, FALSE_SEPARATION_RATE + 0.046);
    }
}

static void one_pass_over_many_counts_names_a_real_winner_even_if_interrupted(void **state) {
    uint64_t random = 3;
    struct group rows = single_pass(3, FINE, NORMAL, 3, &random);
    for (size_t i = 0; i < rows.count; i++)
        ((struct row *)rows.at[i])->at[C_PLAN_CELLS].number = 192;
    rows.count--;
    struct view view = view_of(rows);
    struct advices advices = advise(&view, 1);
    const struct choice *choice = &advices.at[0].choice;
    assert_string_equal(words_join(choice->tied, " "), "lock0");
    assert_int_equal(choice->undecided.count + choice->incomplete.count, 0);
    assert_string_equal(advice_threads_in_words(&advices.at[0]), "5-15 (over CPUs)");
    view = view_of(single_pass(3, "2 4 8 16", NORMAL, 3, &random));
    assert_int_equal(advise(&view, 1).count, 0);
}

/* Of the leader's six passes, the first `disturbed` have this note and rate. Its others have 1 M.
 */
static bool is_doubted(const char *note, unsigned disturbed, double rate, double rival) {
    struct group rows = {0};
    for (unsigned pass = 0; pass < 6; pass++) {
        struct row *row = add_row(&rows, "leader", (pass < disturbed ? rate : 1e6) + pass, 1);
        row->at[C_NOTES].text = pass < disturbed ? note : NULL;
        add_row(&rows, "rival", rival + pass, 1);
    }
    struct view view = view_of(rows);
    forget_harmless_doubts(&view);
    return view_doubts(&view).count > 0;
}

static void a_disturbance_is_a_doubt_only_where_it_could_change_the_answer(void **state) {
    assert_false(is_doubted("drift", 4, 1.1e6, 0.9e6));
    assert_false(is_doubted("busy", 4, 0.9e6, 0.5e6));
    assert_false(is_doubted("drift", 6, 1e6, 0.5e6));
    assert_true(is_doubted("drift", 5, 2e6, 1.5e6));
    assert_true(is_doubted("drift", 6, 1e6, 0.9e6));
    assert_true(is_doubted("busy", 6, 1e6, 0.5e6));
    assert_true(is_doubted("unchecked", 4, 1e6, 0.5e6));
}

static void load_on_some_counts_of_one_pass_is_a_doubt_if_it_turns_the_answer(void **state) {
    for (int turns = 0; turns <= 1; turns++) {
        struct group rows = {0};
        for (unsigned threads = 5; threads < 35; threads++) {
            bool is_busy = threads < 19;
            struct row *row = add_row(&rows, "good", is_busy && turns ? 0.4e6 : 0.8e6, 1);
            row->at[C_NOTES].text = is_busy ? "busy" : NULL;
            row->at[C_THREADS].number = threads;
            add_row(&rows, "fair", 0.7e6, 1)->at[C_THREADS].number = threads;
        }
        struct view view = view_of(rows);
        forget_harmless_doubts(&view);
        assert_int_equal(view_doubts(&view).count, turns);
    }
}

SUITE(cmocka_unit_test(a_lock_that_may_be_under_the_least_fairness_by_chance_is_undecided),
      cmocka_unit_test(load_on_some_counts_of_one_pass_is_a_doubt_if_it_turns_the_answer),
      cmocka_unit_test(neighbouring_counts_separate_equal_locks_at_most_at_the_stated_rate),
      cmocka_unit_test(one_pass_over_many_counts_names_a_real_winner_even_if_interrupted),
      cmocka_unit_test(a_disturbance_is_a_doubt_only_where_it_could_change_the_answer),
      cmocka_unit_test(equal_locks_get_different_ranks_at_most_at_the_stated_rate),
      cmocka_unit_test(a_lock_that_really_leads_is_set_apart), cmocka_unit_test(noise_is_not_a_tie),
      cmocka_unit_test(only_a_tie_shares_a_rank),
      cmocka_unit_test(a_lock_with_a_hazard_is_neither_ranked_nor_advised),
      cmocka_unit_test(each_goal_has_its_own_winner),
      cmocka_unit_test(any_sweep_with_a_sound_lock_gets_advice_and_never_an_unsound_one),
      cmocka_unit_test(a_window_too_short_for_every_thread_shows_no_starvation));
