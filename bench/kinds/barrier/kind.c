/* Registers the barrier as a kind, with the scenarios that are worth trying on one. */
#include "kinds/kind.h"

#include "kinds/barrier/body.h"
#include "system/clock.h"

static bool validate(const struct lb_lock *lock, struct error *error) {
    if (!lock->wait) return fail(error, "it has no .wait function");
    if (lock->acquire || lock->release || lock->execute)
        return fail(error, "it is declared as a barrier, but has a lock's functions; end a lock "
                           "with LOCKBENCH_LOCK(...)");
    if (lock->fifo || lock->safe_to_free)
        return fail(error, "the claim .%s is for locks, and is not tested of a barrier",
                    lock->fifo ? "fifo" : "safe_to_free");
    return true;
}

/* Nobody enters a further round, whose wake-up could make up for one that was lost. */
static void keep_others_waiting(unsigned thread) {
    if (thread == 0) stage_delay(DELAY_UNTIL_OTHERS_WAIT);
    barrier_take_round(thread);
}

/* The steps are counted for each thread's call. */
static void contend(unsigned thread) {
    enum { LEAST_CALLS = 256, LEAST_ROUNDS = 4 };
    uint64_t threads = stage->locks->threads, rounds = LEAST_ROUNDS + LEAST_CALLS / threads;
    while (barrier_take_round(thread) < rounds) continue;
    stage_count(rounds * threads);
    barrier_take_round(thread);
}

static void take_many_rounds(unsigned thread) {
    enum { MANY_ROUNDS = (1 << 16) + 300 };
    while (barrier_take_round(thread) < MANY_ROUNDS) continue;
}

/* In the walk from carry to carry, thread 0 says when there is a round, and who comes late. */
static struct carry_walk walk;

static void take_called_round(unsigned thread) {
    if (stage->uses == thread + 1) stage->engine->sleep_ns(150 * US);
    barrier_take_round(thread);
    stage_meet();
}

static void call_round(void *unused) {
    stage_count(walk.uses);
    stage->is_rehearsal = walk.is_rehearsal;
    stage_all_go_on(0, true);
    take_called_round(0);
}

static void walk_by_rounds(unsigned thread) {
    if (thread > 0) {
        while (stage_all_go_on(thread, false)) take_called_round(thread);
        return;
    }
    walk = (struct carry_walk){call_round};
    stage->engine->prepare_walk(&walk, false);
    for (bool moves = carry_walk_begin(&walk); moves && carry_walk_next(&walk); stage->uses = 0)
        for (unsigned i = 0; i < 2 * USES_BEFORE_CARRY; i++) {
            walk.uses++;
            stage->uses = 1 + i % 2;
            call_round(NULL);
        }
    stage_all_go_on(thread, false);
}

static const struct scenario scenarios[] = {
    {"rounds", barrier_take_rounds, FOR_CHECK, ONE_PER_CPU, .turns = UNTIL_TIME_IS_UP},
    {"wake-ups", barrier_take_rounds, FOR_CHECK, MORE_THAN_CPUS, .turns = 3,
     .rounds = UNTIL_TIME_IS_UP, .strain = STRAIN_SLEEPS},
    {"one thread", barrier_take_rounds, FOR_CHECK, 1, .turns = 3, .rounds = 3, .is_optional = true},
    {"late thread", keep_others_waiting, FOR_CHECK, 4, .strain = STRAIN_LONG_HOLD},
    {"signals", keep_others_waiting, FOR_CHECK, 4, .rounds = 12, .strain = STRAIN_SIGNALS},
    {"preemption", barrier_take_rounds, FOR_CHECK, 3, .turns = UNTIL_TIME_IS_UP,
     .strain = STRAIN_STOPS, .is_optional = true},

    {NULL, barrier_take_rounds, FOR_SAMPLING, .turns = 5, .weight = 3},
    {NULL, barrier_take_rounds, FOR_SAMPLING | FOR_CROWDS, .weight = 1},
    {NULL, contend, FOR_CONTENTION},
    {NULL, take_many_rounds, FOR_MANY_USES, 2},
    {NULL, walk_by_rounds, FOR_CARRIES, 2, .counts = "round"},
    {NULL, barrier_take_rounds, FOR_SEARCH, .searched_turns = 2, .is_symmetric = true},
    {0},
};

static const char *describe_search(const struct lb_lock *lock, struct words *left_out) {
    words_add(left_out, "more rounds");
    return "\"x N\" is the number of rounds.";
}

static const char *function_of(const struct lb_lock *lock, unsigned way) {
    return "wait";
}

KIND(.name = "barrier", .declared = LB_BARRIER, .validate = validate, .workload = "barrier",
     .scenarios = scenarios, .reset = barrier_reset,
     .sanitized_scenario = "barrier_under_sanitizer",
     .sanitized_sources = {"bench/kinds/barrier/body.c"}, .describe_search = describe_search,
     .counted_call = "call of wait",
     .race_means =
         "a departure is not ordered after every arrival. No thread was seen to leave early",
     .function_of = function_of);
