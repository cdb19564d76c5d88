/* Registers the combining lock as a kind, with the scenarios that are worth trying on one. It is
 * declared as a lock, but has none of a lock's calls. No section here waits for a thread that may
 * be inside `execute`, since that thread could be the one that runs it. */
#include "kinds/kind.h"

#include "kinds/combining/body.h"
#include "kinds/lock/scenarios.h"
#include "system/clock.h"

enum { FIFO_THREADS = 4 };

static bool is_offered(const struct lb_lock *lock) {
    return lock->execute;
}

static bool validate(const struct lb_lock *lock, struct error *error) {
    if (lock->acquire || lock->release)
        return fail(error, "it has both .execute and .%s; make a contender of each interface",
                    lock->acquire ? "acquire" : "release");
    if (lock->try_acquire || lock->acquire_until || lock->acquire_shared || lock->release_shared ||
        lock->try_acquire_shared || lock->release_n || lock->read_begin || lock->read_retry ||
        lock->condition_wait || lock->condition_signal || lock->condition_broadcast)
        return fail(error, "a lock with .execute is never held by its caller, so it can have no "
                           "tries, timeouts, readers, permits or condition variables");
    return true;
}

static void let_others_wait(unsigned caller) {
    stage_raise_flag(&stage->flags[0]);
    stage_delay(DELAY_UNTIL_OTHERS_WAIT);
}

static void keep_others_waiting(unsigned thread) {
    if (thread == 0) {
        combining_execute((struct use){thread}, let_others_wait);
    } else {
        stage_await_flag(&stage->flags[0]);
        combining_take_turn((struct use){thread});
    }
}

/* The others arrive one by one during thread 0's section, and not in the order of their numbers. It
 * then asks again at once, so its second section must run last. */
static unsigned place_of(unsigned thread) {
    static const unsigned places[FIFO_THREADS] = {4, 2, 1, 3};
    return places[thread];
}

static void let_others_arrive(unsigned caller) {
    atomic_uint *next_to_arrive = &stage->flags[0];
    *next_to_arrive = 1;
    while (*next_to_arrive != place_of(0)) stage->engine->sleep_ns(200 * US);
    stage->engine->sleep_ns(3 * MS);
}

static void note_place(unsigned caller) {
    atomic_uint *served_in_order = &stage->flags[1];
    if (*served_in_order == place_of(caller) - 1) *served_in_order = place_of(caller);
}

static bool round_is_in_order(unsigned thread) {
    atomic_uint *next_to_arrive = &stage->flags[0], *served_in_order = &stage->flags[1];
    stage_meet();
    if (thread == 0) {
        *served_in_order = 0;
        combining_execute((struct use){thread}, let_others_arrive);
    } else {
        while (*next_to_arrive != place_of(thread)) stage->engine->sleep_ns(200 * US);
        if (place_of(thread) > 1) stage->engine->sleep_ns(3 * MS);
        *next_to_arrive = place_of(thread) + 1;
    }
    combining_execute((struct use){thread}, note_place);
    stage_meet();
    return *served_in_order == FIFO_THREADS;
}

static void serve_in_order(unsigned thread) {
    lock_judge_order(thread, round_is_in_order);
}

static void execute_alone(void) {
    combining_execute((struct use){0}, NULL);
}

static void wait_for_second_caller(unsigned caller) {
    stage_raise_flag(&stage->flags[0]);
    stage_take_flag(&stage->flags[1]);
    stage->engine->sleep_ns(150 * US);
}

/* Thread 1 asks during each of thread 0's sections. */
static void execute_in_pairs(unsigned thread) {
    for (int uses = 0; uses < USES_AROUND_CARRY; uses += 2) {
        if (thread == 1) {
            stage_take_flag(&stage->flags[0]);
            stage_raise_flag(&stage->flags[1]);
        }
        combining_execute((struct use){thread}, thread == 0 ? wait_for_second_caller : NULL);
        stage_meet();
    }
}

static const struct counted_uses counted_uses = {execute_alone, execute_in_pairs};

static void pass_wraps(unsigned thread) {
    lock_pass_wraps(thread, &counted_uses);
}

static void walk_by_uses(unsigned thread) {
    lock_walk(thread, &counted_uses);
}

static void contend_for_many_uses(unsigned thread) {
    while (stage->uses++ < MANY_USES) combining_take_turn((struct use){thread});
}

static void count_contended_use(unsigned caller) {
    if (++stage->uses == lock_contended_uses()) stage_count(lock_contended_uses());
}

static void contend(unsigned thread) {
    while (stage->uses < lock_contended_uses())
        combining_execute((struct use){thread}, count_contended_use);
}

static void note_last_caller(unsigned caller) {
    if (++stage->uses == stage->locks->threads) stage->flags[0] = caller + 1;
    stage_delay(DELAY_INSIDE);
}

static void free_after_last(unsigned thread) {
    combining_execute((struct use){thread}, note_last_caller);
    if (stage->flags[0] == thread + 1) stage->engine->free_primitive();
}

static const struct scenario scenarios[] = {
    {"exclusion", combining_take_turns, FOR_CHECK, ONE_PER_CPU, .turns = UNTIL_TIME_IS_UP},
    {"wake-ups", combining_take_turns, FOR_CHECK, MORE_THAN_CPUS, .turns = 2,
     .rounds = UNTIL_TIME_IS_UP, .strain = STRAIN_SLEEPS},
    {"long hold", keep_others_waiting, FOR_CHECK, 4, .strain = STRAIN_LONG_HOLD},
    {"two locks", combining_take_turns, FOR_CHECK, 3, .turns = UNTIL_TIME_IS_UP, .instances = 2},
    {"FIFO", serve_in_order, FOR_CHECK, FIFO_THREADS, .applies = lock_claims_fifo},
    {"signals", keep_others_waiting, FOR_CHECK, 4, .rounds = 24, .strain = STRAIN_SIGNALS},
    {"preemption", combining_take_turns, FOR_CHECK, 3, .turns = UNTIL_TIME_IS_UP,
     .strain = STRAIN_STOPS, .is_optional = true},
    {"many uses", pass_wraps, FOR_CHECK, 2, .is_optional = true, .counts = "use"},
    {"many uses", walk_by_uses, FOR_CHECK | FOR_CARRIES, 2, .is_optional = true, .counts = "use"},

    {NULL, combining_take_turns, FOR_SAMPLING | FOR_CROWDS, .weight = 13,
     .name_item = combining_name_item},
    {NULL, combining_take_turns, FOR_SAMPLING, .instances = 2, .weight = 2,
     .failure_means = "with two locks", .name_item = combining_name_item},
    {NULL, free_after_last, FOR_SAMPLING, .applies = lock_claims_safe_to_free, .weight = 1,
     .frees = true},
    {NULL, contend, FOR_CONTENTION},
    {NULL, contend_for_many_uses, FOR_MANY_USES, 2},
    {NULL, combining_take_turns, FOR_SEARCH, .name_item = combining_name_item},
    {"freed", free_after_last, FOR_SEARCH, .applies = lock_claims_safe_to_free, .turns = 1,
     .frees = true},
    {0},
};

static const char *describe_search(const struct lb_lock *lock, struct words *left_out) {
    if (lock->fifo) words_add(left_out, "the FIFO claim");
    words_add(left_out, "two locks at once");
    return "\"x N\" is each thread's number of sections.";
}

static const char *function_of(const struct lb_lock *lock, unsigned way) {
    return "execute";
}

KIND(.name = "combining lock", .declared = LB_LOCK, .is_offered = is_offered, .validate = validate,
     .workload = "mutex",
     .why_no_other = "it runs sections through .execute, and has no acquire and release",
     .scenarios = scenarios, .reset = combining_reset,
     .sanitized_scenario = "combining_under_sanitizer",
     .sanitized_sources = {"bench/kinds/lock/body.c", "bench/kinds/combining/body.c"},
     .describe_search = describe_search, .function_of = function_of, .counted_call = "section",
     .race_means = "a section is not ordered after its call and the section before, or its "
                   "caller's return after it");
