/* The parts of `profile` and `swap` that need no running program. */
#include "analysis/swap_ranking.h"
#include "program/function_names.h"
#include "program/profile_replay.h"
#include "system/files.h"
#include "system/random.h"
#include "system/scratch.h"
#include "unit.h"

static void function_names_lose_their_types(void **state) {
    static const char *const cases[][2] = {
        {"worker", "worker"},
        {"lookup.part.0", "lookup"},
        {"int ns::Cache<std::pair<int, long> >::find(int) const", "ns::Cache::find"},
        {"void std::lock<std::mutex, std::mutex>(std::mutex&, std::mutex&)", "std::lock"},
        {"(anonymous namespace)::flush(char const*) [clone .cold]", "flush"},
        {"app::serve::_$u7b$$u7b$closure$u7d$$u7d$::h0123456789abcdef", "app::serve::{{closure}}"},
        {"_RNvMNtNtCs9_3std4sync5mutexINtB2_5MutexTjRhEE4lock", "std::sync::mutex::Mutex::lock"},
        {"_RNCINvCs1a_3app5serveNtB4_5TableE0B4_", "app::serve::{{closure}}"},
        {"_RNvCs1a_3app99cut", "app::?"},
        {"Log::operator<<(int)", "Log::operator<<"},
        {"Log::name[abi:cxx11]() const &", "Log::name"},
        {"Pool::run() const::{lambda(int)#1}::operator()(int) const",
         "Pool::run::{lambda#1}::operator()"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_string_equal(short_function_name(cases[i][0]), cases[i][1]);
}

static void add_run(struct results *results, const char *lock, unsigned rep, double speed,
                    double swapped, double passed) {
    struct row row = row_of_kind(ROW_PROGRAM);
    row.at[C_LOCK].text = lock;
    row.at[C_STATUS].text = "ok";
    row.at[C_REP].number = rep;
    row.at[C_OPS_PER_S].number = speed;
    row.at[C_CPU_PER_OP].number = 1 / speed;
    row.at[C_SWAPPED].number = swapped;
    row.at[C_PASSED].number = passed;
    results_add(results, &row);
}

static enum swap_verdict verdict_of_speeds(double usual, double every_fourth, unsigned reps,
                                           double swapped, double passed) {
    struct results results = {0};
    struct swap_ranking ranking;
    struct error error;
    for (unsigned rep = 1; rep <= reps; rep++) {
        add_run(&results, "native", rep, rep, NAN, NAN); /* The machine's speed drifts. */
        add_run(&results, "lock", rep, rep * (rep % 4 ? usual : every_fourth), swapped, passed);
    }
    assert_true(swap_ranking_of(results.rows, &ranking, &error));
    return ranking.at[1].verdict;
}

/* Both locks are far faster than native. The rival's speed swings by `swing` from pass to pass. */
static enum relation relation_of_rival(double share_of_best, double swing) {
    struct results results = {0};
    struct swap_ranking ranking;
    struct error error;
    for (unsigned rep = 1; rep <= 12; rep++) {
        add_run(&results, "native", rep, 1, NAN, NAN);
        add_run(&results, "best", rep, 4, 1e6, 0);
        add_run(&results, "rival", rep, 4 * share_of_best * (rep % 2 ? swing : 1 / swing), 1e6, 0);
    }
    assert_true(swap_ranking_of(results.rows, &ranking, &error));
    return ranking.at[2].to_best;
}

static void a_swapped_lock_ties_only_when_close_and_well_measured(void **state) {
    assert_int_equal(relation_of_rival(0.98, 1.01), RELATION_TIE);
    assert_int_equal(relation_of_rival(0.98, 1.5), RELATION_UNDECIDED);
    assert_int_equal(relation_of_rival(0.8, 1.5), RELATION_UNDECIDED);
    assert_int_equal(relation_of_rival(0.8, 1.01), RELATION_APART);
}

static void a_verdict_needs_runs_steadiness_and_swapped_locks(void **state) {
    assert_int_equal(verdict_of_speeds(2, 2, 7, 1e6, 0), SWAP_FASTER);
    assert_int_equal(verdict_of_speeds(2, 2, 6, 1e6, 0), SWAP_TOO_FEW_RUNS);
    assert_int_equal(swap_least_runs(1, false), 7);
    assert_int_equal(verdict_of_speeds(0.9, 0.9, 12, 1e6, 0), SWAP_SLOWER);
    assert_int_equal(verdict_of_speeds(1.02, 0.99, 12, 1e6, 0), SWAP_SAME);
    assert_int_equal(verdict_of_speeds(1.2, 0.6, 12, 1e6, 0), SWAP_WITHIN_NOISE);
    assert_int_equal(verdict_of_speeds(1, 0.3, 12, 1e6, 0), SWAP_WITHIN_NOISE);
    assert_int_equal(verdict_of_speeds(8, 0.3, 40, 1e6, 0), SWAP_ERRATIC);
    assert_int_equal(verdict_of_speeds(2, 2, 12, 99, 0), SWAP_HARDLY_SWAPPED);
    assert_int_equal(verdict_of_speeds(1, 1, 12, 1e3, 1e6), SWAP_HARDLY_SWAPPED);
}

static void noise_seldom_makes_any_of_five_locks_differ(void **state) {
    static const char *const locks[] = {"native", "a", "b", "c", "d", "e"};
    uint64_t random = 1;
    unsigned false_calls = 0;
    for (unsigned comparison = 0; comparison < 200; comparison++) {
        struct results results = {0};
        struct swap_ranking ranking;
        struct error error;
        for (unsigned run = 0; run < 6 * 12; run++)
            add_run(&results, locks[run % 6], run / 6, 1 + random_unit(&random), 1e6, 0);
        assert_true(swap_ranking_of(results.rows, &ranking, &error));
        bool differs = false;
        for (size_t i = 1; i < ranking.count; i++)
            differs |= ranking.at[i].verdict == SWAP_FASTER || ranking.at[i].verdict == SWAP_SLOWER;
        false_calls += differs;
    }
    assert_in_range(false_calls, 0, 10);
}

static struct site site_with(const char *name, double wait_ns, unsigned step_ns) {
    struct site site = site_empty();
    struct words quantiles = {0};
    for (unsigned i = 0; i < SITE_QUANTILES; i++) words_add(&quantiles, text("%u", i * step_ns));
    for (enum site_column column = 0; column < SITE_COLUMNS; column++)
        if (!holds_text(&site_columns[column])) site.at[column].number = 1;
    site.at[S_SITE].text = name;
    site.at[S_KIND].text = "mutex";
    site.at[S_WAIT].number = wait_ns;
    site.at[S_HOLD_QUANTILES].text = words_join(quantiles, " ");
    site.at[S_GAP_QUANTILES].text = step_ns ? site.at[S_HOLD_QUANTILES].text : NULL;
    return site;
}

static void the_worst_or_a_named_site_is_replayed(void **state) {
    struct profile profile = {0};
    ARRAY_ADD(&profile, site_with("=get (a.c:1)", 5, 1));
    ARRAY_ADD(&profile, site_with("put (a.c:2)", 9, 10));
    ARRAY_ADD(&profile, site_with("open (b.c:3)", 0, 0));
    struct scratch scratch;
    struct error error;
    assert_true(scratch_open(&scratch, &error));
    const char *path = text("%s/profile.csv", scratch.path);
    FILE *out = fopen(path, "we");
    profile_write(&profile, out);
    assert_true(file_finish(out, path, &error));

    static struct lock_profile worst, other;
    assert_true(lock_profile_load(path, NULL, &worst, &error));
    assert_string_equal(worst.site, "put (a.c:2)");
    assert_near(worst.hold_ns[LENGTH_FACTORS / 2], 1280, 0);
    assert_true(lock_profile_load(path, "get", &other, &error));
    assert_string_equal(other.site, "=get (a.c:1)");
    assert_string_not_equal(other.hash, worst.hash);
    assert_true(lock_profile_load(path, "1", &other, &error));
    assert_string_equal(other.hash, worst.hash);
    static const char *const refusals[][2] = {{"a.c", "several sites"},
                                              {"4", "no site 4"},
                                              {"close", "no site has"},
                                              {"open", "no thread came back"}};
    for (size_t i = 0; i < sizeof refusals / sizeof *refusals; i++) {
        assert_false(lock_profile_load(path, refusals[i][0], &other, &error));
        assert_contains(error.text, refusals[i][1]);
    }
    assert_false(lock_profile_load("tests/fixtures/format-1.csv", NULL, &other, &error));
    assert_contains(error.text, "is not a profile");
    scratch_close(&scratch);
}

SUITE(cmocka_unit_test(function_names_lose_their_types),
      cmocka_unit_test(a_verdict_needs_runs_steadiness_and_swapped_locks),
      cmocka_unit_test(a_swapped_lock_ties_only_when_close_and_well_measured),
      cmocka_unit_test(noise_seldom_makes_any_of_five_locks_differ),
      cmocka_unit_test(the_worst_or_a_named_site_is_replayed));
