/* The workloads' roles, random draws and schedules, without threads. */
#include "analysis/ideal.h"
#include "record/roles.h"
#include "sweep/windows.h"
#include "system/memory.h"
#include "unit.h"
#include "workloads/draws.h"
#include "workloads/steal/schedule.h"
#include "workloads/steal/tally.h"

enum { CHUNKS = 32 };

/* Two threads of the schedule, which the test moves by hand. */
static struct pair {
    struct schedule schedule;
    struct share shares[2 * RING];
    struct trial_signals signals;
    struct worker workers[2];
    struct cursor cursors[2];
    uint64_t tally;
} pair;

static void begin(void) {
    memset(&pair, 0, sizeof pair);
    pair.schedule.threads = 2;
    pair.schedule.chunk_count = CHUNKS;
    pair.schedule.shares = pair.shares;
    schedule_init(&pair.schedule);
    for (unsigned i = 0; i < 2; i++) {
        pair.workers[i].index = i;
        pair.workers[i].signals = &pair.signals;
        pair.cursors[i] = (struct cursor){&pair.schedule, &pair.workers[i]};
    }
}

static unsigned finish_loop(unsigned thread) {
    struct cursor *cursor = &pair.cursors[thread];
    unsigned count = 0;
    for (uint32_t chunk = 0; schedule_next(cursor, &chunk); count++)
        pair.tally += tally_weight(cursor->loop, chunk);
    schedule_leave(cursor);
    return count;
}

/* Thread 0 runs ahead into loop 1 and empties its range there, while thread 1 has only begun loop
 * 0. */
static bool runs_exactly_once(bool thief_strays) {
    begin();
    assert_true(schedule_enter(&pair.cursors[0]));
    assert_int_equal(finish_loop(0), CHUNKS / 2);
    assert_true(schedule_enter(&pair.cursors[1]) && schedule_enter(&pair.cursors[0]));
    uint32_t chunk = 0;
    for (int i = 0; i < CHUNKS / 2; i++) {
        assert_true(schedule_next(&pair.cursors[0], &chunk));
        pair.tally += tally_weight(1, chunk);
    }
    if (thief_strays) {
        assert_true(schedule_steal(&pair.cursors[0], share_index(&pair.schedule, 0, 1), &chunk));
        pair.tally += tally_weight(1, chunk);
    }
    finish_loop(0);
    finish_loop(1);
    assert_true(schedule_enter(&pair.cursors[1]));
    finish_loop(1);
    return pair.tally == tally_expected(2, CHUNKS);
}

static void the_tally_catches_a_thief_who_takes_from_the_wrong_loop(void **state) {
    assert_true(runs_exactly_once(false));
    assert_false(runs_exactly_once(true));
}

static void a_thief_takes_the_last_quarter_and_leaves_the_last_chunk(void **state) {
    begin();
    assert_true(schedule_enter(&pair.cursors[0]) && schedule_enter(&pair.cursors[1]));
    uint32_t chunk = 0;
    for (int i = 0; i <= CHUNKS / 2; i++) assert_true(schedule_next(&pair.cursors[0], &chunk));
    assert_int_equal(chunk, CHUNKS - 4);
    assert_int_equal(finish_loop(0), CHUNKS / 2 - 2);
    assert_int_equal(count_of(&pair.workers[0], FAILED_STEALS), 1);
    assert_int_equal(finish_loop(1), 1);
}

static void the_alias_table_gives_zipf_weights(void **state) {
    enum { COUNT = 100 };
    const double exponents[] = {0, 0.5, 1, 3};
    for (size_t e = 0; e < sizeof exponents / sizeof *exponents; e++) {
        struct alias_slot slots[COUNT];
        double shares[COUNT] = {0}, total = 0;
        zipf_fill(slots, COUNT, exponents[e]);
        for (int i = 0; i < COUNT; i++) {
            shares[i] += slots[i].keep * 0x1p-32 / COUNT;
            shares[slots[i].alias] += (1 - slots[i].keep * 0x1p-32) / COUNT;
            total += pow(i + 1, -exponents[e]);
        }
        for (int i = 0; i < COUNT; i++)
            assert_near(shares[i], pow(i + 1, -exponents[e]) / total, 1e-8);
    }
}

static void drawn_lengths_keep_their_mean_and_have_their_shape(void **state) {
    const char *names[] = {"fixed", "uniform", "exponential"};
    const double variances[] = {0, 1.0 / 3, 1};
    for (int kind = 0; kind < 3; kind++) {
        uint32_t factors[LENGTH_FACTORS];
        double sum = 0, squares = 0;
        length_factors_fill(factors, names[kind], NULL);
        for (uint64_t i = 0; i < LENGTH_FACTORS; i++) {
            double length = (double)length_draw(factors, 1000, i) / 1000;
            sum += length / LENGTH_FACTORS;
            squares += (length - 1) * (length - 1) / LENGTH_FACTORS;
        }
        assert_near(sum, 1, 1e-3);
        assert_near(squares, variances[kind], 0.01);
    }
}

static void roles_share_the_threads_that_none_claims(void **state) {
    struct roles roles, too_few;
    struct error error;
    assert_true(roles_parse("w:threads=2:cs=1us,a:mode=read,b", &roles, &error));
    too_few = roles;
    assert_false(roles_deal(&too_few, 3));
    assert_true(roles_deal(&roles, 7));
    assert_true(roles.at[0].threads == 2 && roles.at[1].threads == 3 && roles.at[2].threads == 2);
    assert_false(roles_parse("a,a", &roles, &error));
}

static void a_short_window_still_lasts_a_round_of_the_scheduler(void **state) {
    struct cell cell = {.row = row_empty()};
    struct error error;
    assert_true(workload_find("mutex", &cell.workload, &error));
    cell.row.at[C_CS].number = cell.row.at[C_THINK].number = 100;
    cell.row.at[C_CPUS].number = cell.row.at[C_THREADS].number = 2;
    assert_near(short_window_ns(&cell, 3e6), 3e6, 1);
    cell.row.at[C_THREADS].number = 4;
    cell.row.at[C_NEIGHBOURS].number = 2;
    assert_near(short_window_ns(&cell, 3e6), 12e6, 1);
    assert_near(short_window_ns(&cell, 20e6), 24e6, 1);
}

static void under_a_quota_the_rounds_are_counted_while_the_threads_run(void **state) {
    struct cell cell = {.row = row_empty()};
    struct error error;
    assert_true(workload_find("mutex", &cell.workload, &error));
    cell.row.at[C_CS].number = cell.row.at[C_THINK].number = 100;
    cell.row.at[C_CPUS].number = cell.row.at[C_THREADS].number = 2;
    cell.row.at[C_QUOTA].number = 0.2;
    assert_near(ideal_rate(&cell.row), 1e6, 1);
    assert_near(default_window_ns(&cell, 50e6, true), 200e6, 1);
    cell.row.at[C_THREADS].number = 8;
    assert_near(default_window_ns(&cell, 50e6, true), 3.5 * 16e6 / 0.1, 1);
}

SUITE(cmocka_unit_test(under_a_quota_the_rounds_are_counted_while_the_threads_run),
      cmocka_unit_test(the_tally_catches_a_thief_who_takes_from_the_wrong_loop),
      cmocka_unit_test(a_thief_takes_the_last_quarter_and_leaves_the_last_chunk),
      cmocka_unit_test(the_alias_table_gives_zipf_weights),
      cmocka_unit_test(drawn_lengths_keep_their_mean_and_have_their_shape),
      cmocka_unit_test(a_short_window_still_lasts_a_round_of_the_scheduler),
      cmocka_unit_test(roles_share_the_threads_that_none_claims));
