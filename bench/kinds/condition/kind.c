/* Registers the lock with condition variables as a kind, with the scenarios that are worth trying
 * on one. */
#include "kinds/kind.h"

#include "kinds/condition/scenarios.h"

/* The second is more than a word has bits. */
enum { MOST_CONDITION_BYTES = 1 << 24, MANY_WAITERS = 34 };

static bool is_offered(const struct lb_lock *lock) {
    return lock->condition_size || lock->condition_wait || lock->condition_signal ||
           lock->condition_broadcast || lock->condition_wait_until || lock->condition_init ||
           lock->condition_destroy;
}

static bool validate(const struct lb_lock *lock, struct error *error) {
    const char *missing = !lock->condition_wait        ? "wait"
                          : !lock->condition_signal    ? "signal"
                          : !lock->condition_broadcast ? "broadcast"
                                                       : NULL;
    if (missing)
        return fail(error, "it has a condition variable with no .condition_%s function", missing);
    if (lock->condition_size >= MOST_CONDITION_BYTES)
        return fail(error, "its .condition_size is past the limit, 16 MiB");
    return true;
}

static bool can_time_out(const struct lb_lock *lock) {
    return lock->condition_wait_until;
}

static bool claims_to_sleep(const struct lb_lock *lock) {
    return lock->sleeps;
}

static uint64_t held_or_not(const struct lb_lock *lock, unsigned all_turns) {
    return WAKES_AFTER_RELEASE + 1;
}

static uint64_t also_with_broadcasts(const struct lb_lock *lock, unsigned all_turns) {
    return MIXES_IN_BROADCASTS + 1;
}

static const char LOST[] = "lost signal", STOLEN[] = "lost or stolen signal",
                  MISSED[] = "a broadcast misses a waiter", EITHER[] = "lost signal or broadcast";

/* `check` has short rounds, because a later signal would cover up a lost one. */
static const struct scenario scenarios[] = {
    {"condition signal", condition_hand_out, FOR_CHECK, 4, .turns = 1, .rounds = UNTIL_TIME_IS_UP,
     .hang_means = LOST},
    {"condition signal", condition_relieve, FOR_CHECK, 3, .turns = 8, .rounds = UNTIL_TIME_IS_UP,
     .hang_means = STOLEN},
    {"condition broadcast", condition_meet, FOR_CHECK, MORE_THAN_CPUS, .turns = 4,
     .rounds = UNTIL_TIME_IS_UP, .hang_means = MISSED},
    {"condition timeout", condition_time_out, FOR_CHECK, 3, .applies = can_time_out,
     .hang_means = "a timed wait does not give up at its deadline"},
    {"condition timeout", condition_race_timeouts, FOR_CHECK, 3, .applies = can_time_out,
     .turns = 1, .rounds = UNTIL_TIME_IS_UP, .strain = STRAIN_SLEEPS, .hang_means = LOST},
    {"condition queue", condition_collect, FOR_CHECK, 4, .turns = 2, .rounds = UNTIL_TIME_IS_UP,
     .hang_means = LOST},
    {"condition queue", condition_exchange, FOR_CHECK, 4, .takes_any_way = true, .turns = 4,
     .rounds = UNTIL_TIME_IS_UP, .hang_means = EITHER},
    {"long hold", condition_hand_out_late, FOR_CHECK, 3, .applies = claims_to_sleep, .turns = 1,
     .strain = STRAIN_LONG_HOLD, .hang_means = LOST},
    {"signals", condition_hand_out_late, FOR_CHECK, 4, .takes_any_way = true, .turns = 1,
     .rounds = 12, .strain = STRAIN_SIGNALS, .hang_means = EITHER},
    {"preemption", condition_collect, FOR_CHECK, 3, .takes_any_way = true, .turns = 16,
     .rounds = UNTIL_TIME_IS_UP, .strain = STRAIN_STOPS, .is_optional = true, .hang_means = EITHER},
    {"wide broadcast", condition_meet_late, FOR_CHECK, MANY_WAITERS, .turns = 1,
     .is_optional = true, .hang_means = MISSED},

    {NULL, condition_hand_out, FOR_SAMPLING | FOR_SIMPLE, .weight = 3, .hang_means = LOST},
    {NULL, condition_hand_out_late, FOR_SAMPLING, .turns = 1, .weight = 2, .hang_means = LOST},
    {NULL, condition_gather, FOR_SAMPLING, 3, .turns = 2, .weight = 4, .hang_means = LOST},
    {NULL, condition_collect, FOR_SAMPLING, .weight = 2, .hang_means = LOST},
    {NULL, condition_relieve, FOR_SAMPLING | FOR_SIMPLE, .weight = 3, .hang_means = STOLEN},
    {NULL, condition_meet, FOR_SAMPLING | FOR_SIMPLE, .weight = 3, .hang_means = MISSED},
    {NULL, condition_race_timeouts, FOR_SAMPLING, .applies = can_time_out, .turns = 2, .weight = 8,
     .hang_means = LOST},
    {NULL, condition_hand_out, FOR_SAMPLING, .takes_any_way = true, .weight = 3,
     .hang_means = EITHER},
    {NULL, condition_exchange, FOR_SAMPLING | FOR_CROWDS, .takes_any_way = true, .weight = 2,
     .hang_means = EITHER},
    {NULL, condition_meet, FOR_SAMPLING, .takes_any_way = true, .weight = 2, .hang_means = MISSED},
    {NULL, condition_meet, FOR_CONTENTION, .turns = 2, .hang_means = MISSED},
    {NULL, condition_walk_by_waits, FOR_CARRIES, 2, .counts = "use", .function = "condition_wait"},

    {"signal", condition_hand_out, FOR_SEARCH, .count_variants = also_with_broadcasts,
     .hang_means = LOST},
    {"stolen", condition_relieve, FOR_SEARCH, .is_symmetric = true, .hang_means = STOLEN},
    {"to all", condition_meet, FOR_SEARCH, .is_symmetric = true, .count_variants = held_or_not,
     .hang_means = MISSED},
    {"queue", condition_collect, FOR_SEARCH, .turns = 1, .count_variants = held_or_not,
     .hang_means = LOST},
    {"timeout", condition_race_timeouts, FOR_SEARCH, .applies = can_time_out,
     .count_variants = held_or_not, .hang_means = LOST},
    {0},
};

static const char *describe_search(const struct lb_lock *lock, struct words *left_out) {
    return "With a condition variable it is the rounds of waiting, and \"to all\" is a broadcast.";
}

KIND(.name = "lock with condition variables", .declared = LB_LOCK, .is_offered = is_offered,
     .validate = validate, .workload = "condition", .scenarios = scenarios, .more_schedules = 16000,
     .reset = condition_reset, .sanitized_scenario = "condition_under_sanitizer",
     .sanitized_sources = {"bench/kinds/lock/body.c", "bench/kinds/condition/body.c",
                           "bench/kinds/condition/scenarios.c"},
     .describe_search = describe_search);
