/* A barrier's wait runs from a round's last arrival to its last departure, whoever made them. */
#include "kinds/barrier/stamps.h"
#include "system/memory.h"
#include "unit.h"

enum { THREADS = 3 };

struct stamped_trial {
    struct trial_signals signals;
    struct trial trial;
    struct worker workers[THREADS];
    struct stamps stamps[THREADS];
};

static struct stamped_trial *new_trial(void) {
    static struct stamped_trial stamped;
    memset(&stamped, 0, sizeof stamped);
    stamped.trial = (struct trial){.threads = THREADS, .workers = stamped.workers};
    stamped.signals.phase = PHASE_TIMING;
    for (unsigned i = 0; i < THREADS; i++) {
        stamped.workers[i].signals = &stamped.signals;
        stamped.workers[i].trial = &stamped.trial;
        stamped.workers[i].index = i;
    }
    return &stamped;
}

/* The clock's reading of the departure is replaced by the given time. */
static void stamp(struct stamped_trial *stamped, unsigned thread, uint64_t round, uint64_t arrived,
                  uint64_t departed) {
    stamps_add(stamped->stamps, &stamped->workers[thread], round, arrived);
    stamped->stamps[thread].at[round % (ROUNDS_PER_BATCH + 1)].departed_ns = departed;
}

static const struct histogram *all_waits(struct stamped_trial *stamped) {
    struct histogram *all = pool_alloc(1, sizeof *all);
    stamps_finish(stamped->stamps, &stamped->trial);
    for (unsigned i = 0; i < THREADS; i++) histogram_merge(all, &stamped->workers[i].waits);
    return all;
}

static void each_round_of_a_barrier_gives_one_wait_however_uneven_the_arrivals(void **state) {
    enum { FIRST = 100, LAST = 1000, AFTER_BATCHES = LAST / ROUNDS_PER_BATCH };
    struct stamped_trial *stamped = new_trial();
    for (uint64_t round = FIRST; round <= LAST; round++)
        for (unsigned i = 0; i < THREADS; i++) {
            uint64_t start = 10000 * round;
            stamp(stamped, i, round, start + 1000 * ((round + i) % THREADS),
                  start + 2010 + 20 * ((round + i + 1) % THREADS));
        }
    const struct histogram *waits = all_waits(stamped);
    assert_int_equal(histogram_count(waits), LAST - FIRST + 1 - AFTER_BATCHES);
    assert_near(histogram_at_rank(waits, 1), 50, 0);
    assert_int_equal(waits->max, 50);
}

static void a_round_at_an_edge_of_the_window_is_left_out_or_stays_open(void **state) {
    struct stamped_trial *stamped = new_trial();
    stamp(stamped, 0, 10, 100, 900);
    for (unsigned i = 0; i < THREADS; i++) stamp(stamped, i, 11, 1000 + i, 1009);
    for (unsigned i = 0; i < THREADS; i++) stamp(stamped, i, 12, 2000 + i, i == 1 ? 0 : 2009);
    for (unsigned i = 0; i < THREADS; i++) stamp(stamped, i, 13, i == 1 ? 0 : 3000, 0);
    const struct histogram *waits = all_waits(stamped);
    assert_int_equal(histogram_count(waits), 1);
    assert_int_equal(waits->max, 7);
    uint64_t open_since = 0;
    for (unsigned i = 0; i < THREADS; i++) open_since += stamped->workers[i].waiting_since;
    assert_int_equal(open_since, 2002);
}

SUITE(cmocka_unit_test(each_round_of_a_barrier_gives_one_wait_however_uneven_the_arrivals),
      cmocka_unit_test(a_round_at_an_edge_of_the_window_is_left_out_or_stays_open));
