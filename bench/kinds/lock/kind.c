/* Registers the lock as a kind, with the scenarios that are worth trying on one. */
#include "kinds/kind.h"

#include "kinds/lock/scenarios.h"

/* A combining lock is declared as a lock too, but is a kind of its own. */
static bool is_offered(const struct lb_lock *lock) {
    return !lock->execute;
}

static bool validate(const struct lb_lock *lock, struct error *error) {
    if (!lock->acquire || !lock->release)
        return fail(error, "it has no .%s function", lock->acquire ? "release" : "acquire");
    if (!lock->acquire_shared != !lock->release_shared)
        return fail(error, "it has only one of .acquire_shared and .release_shared");
    if (lock->try_acquire_shared && !lock->acquire_shared)
        return fail(error, "it has .try_acquire_shared without .acquire_shared");
    return true;
}

static bool has_other_ways(const struct lb_lock *lock) {
    enum way ways[WAYS];
    return lock_ways(lock, false, ways) > 1;
}

static void walk_behind_writer(unsigned thread) {
    lock_walk_by_failures(thread, WAY_PLAIN);
}

/* "Wake-ups" has short rounds, because a later release would cover up a lost wake-up. */
static const struct scenario scenarios[] = {
    {"exclusion", lock_take_turns, FOR_CHECK, ONE_PER_CPU, .turns = UNTIL_TIME_IS_UP},
    {"wake-ups", lock_take_turns, FOR_CHECK, MORE_THAN_CPUS, .turns = 2, .rounds = UNTIL_TIME_IS_UP,
     .strain = STRAIN_SLEEPS},
    {"long hold", lock_keep_others_waiting, FOR_CHECK, 4, .strain = STRAIN_LONG_HOLD},
    {"two locks", lock_use_two, FOR_CHECK, 3, .turns = UNTIL_TIME_IS_UP, .instances = 2},
    {"try", lock_refuse_tries, FOR_CHECK, 3, TRY},
    {"try", lock_mix_with_plain, FOR_CHECK, 3, TRY, .turns = UNTIL_TIME_IS_UP},
    {"timed", lock_time_out, FOR_CHECK, 3, TIMED},
    {"timed", lock_mix_with_plain, FOR_CHECK, 3, TIMED, .turns = UNTIL_TIME_IS_UP},
    {"FIFO", lock_serve_in_order, FOR_CHECK, 4, .applies = lock_claims_fifo},
    {"signals", lock_keep_others_waiting, FOR_CHECK, 4, PLAIN | TIMED | SHARED, .rounds = 24,
     .strain = STRAIN_SIGNALS},
    {"preemption", lock_take_turns, FOR_CHECK, 3, .takes_any_way = true, .turns = UNTIL_TIME_IS_UP,
     .strain = STRAIN_STOPS, .is_optional = true},
    {"many uses", lock_contend_at_wraps, FOR_CHECK, 2, EACH_WAY, .is_optional = true,
     .counts = "use"},
    {"many uses", lock_walk_by_uses, FOR_CHECK | FOR_CARRIES, 2, EACH_WAY, .is_optional = true,
     .counts = "use"},
    {"many uses", walk_behind_writer, FOR_CHECK | FOR_CARRIES, 2, TRY | TIMED | TRY_SHARED,
     .is_optional = true, .counts = "failure"},

    {NULL, lock_take_turns, FOR_SAMPLING | FOR_CROWDS, .takes_any_way = true, .weight = 13},
    {NULL, lock_free_after_last, FOR_SAMPLING, .takes_any_way = true, .weight = 1, .frees = true},
    {NULL, lock_use_two, FOR_SAMPLING, .takes_any_way = true, .instances = 2, .weight = 2,
     .failure_means = "with two locks"},
    {NULL, lock_contend, FOR_CONTENTION, .takes_any_way = true},
    {NULL, lock_contend_for_many_uses, FOR_MANY_USES, 2},
    {NULL, lock_take_turns, FOR_SEARCH, .is_symmetric = true},
    {"any way", lock_take_turns, FOR_SEARCH, .takes_any_way = true, .applies = has_other_ways,
     .is_symmetric = true},
    {"timed", lock_take_turns, FOR_SEARCH, .ways = TIMED, .is_symmetric = true},
    {"freed", lock_free_after_last, FOR_SEARCH, .applies = lock_claims_safe_to_free, .turns = 1,
     .frees = true, .is_symmetric = true},
    {0},
};

static const char *describe_search(const struct lb_lock *lock, struct words *left_out) {
    enum way ways[WAYS];
    struct words names = {0};
    for (unsigned i = 0; i < lock_ways(lock, false, ways); i++)
        words_add(&names, lock_function(lock, ways[i]));
    if (lock->acquire_until) words_add(left_out, "several timed calls");
    if (lock->release_n) words_add(left_out, "more than one permit");
    if (lock->fifo) words_add(left_out, "the FIFO claim");
    words_add(left_out, "two locks at once");
    const char *mix = text(", and \"any way\" is every mix of %s", words_in_prose(names, WAYS));
    return text("\"x N\" is each thread's number of acquisitions%s.%s", names.count > 1 ? mix : "",
                lock->acquire_until ? "\n  In \"timed\", any one of them is by acquire_until."
                                    : "");
}

KIND(.name = "lock", .declared = LB_LOCK, .is_offered = is_offered, .validate = validate,
     .scenarios = scenarios, .reset = lock_reset, .sanitized_scenario = "lock_under_sanitizer",
     .sanitized_sources = {"bench/kinds/lock/body.c"}, .describe_search = describe_search,
     .function_of = lock_function);
