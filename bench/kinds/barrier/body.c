/* Takes a thread through the rounds of a barrier, and checks the invariant in each. */
#include "kinds/barrier/body.h"

static struct { alignas(LB_CACHE_LINE) _Atomic uint64_t round; } entered[MAX_STAGE_THREADS];

void barrier_reset(void) {
    stage_clear(entered, stage->locks->threads * sizeof *entered);
}

static uint64_t round_of(size_t thread) {
    return atomic_load_explicit(&entered[thread].round, memory_order_relaxed);
}

static int first_absent_from(uint64_t round) {
    for (unsigned other = 0; other < stage->locks->threads; other++)
        if (round_of(other) < round) return (int)other;
    return NOBODY;
}

static const char *need_not_wait(const struct thread_call *call) {
    uint64_t round = round_of((size_t)(call - stage->calls));
    return first_absent_from(round) == NOBODY ? "all have arrived" : NULL;
}

/* A thread has two items and uses them in turn, because it may write for the next round while
 * others still read for this one. */
static void use_item(unsigned thread, unsigned owner, uint64_t round, bool writes) {
    size_t item = 2 * (size_t)owner + round % 2;
    int unseen = stage->engine->begin_access(item, writes);
    if (unseen != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "early departure: thread %u leaves a round without having seen thread %d arrive",
                  thread, unseen);
    stage->engine->end_access(item, writes);
}

uint64_t barrier_take_round(unsigned thread) {
    const struct lock_set *set = stage->locks;
    uint64_t round = round_of(thread) + 1;
    stage->engine->step("ARRIVES");
    use_item(thread, thread, round, true);
    atomic_store_explicit(&entered[thread].round, round, memory_order_relaxed);
    stage_begin_call(thread, "wait", NO_DEADLINE)->need_not_wait = need_not_wait;
    set->lock.wait(lock_at(set, 0), self_at(set, thread, 0));
    stage_end_call(thread, true);
    int absent = first_absent_from(round);
    if (absent != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "early departure: thread %u leaves a round that thread %d has not entered",
                  thread, absent);
    stage->engine->step("departs");
    for (unsigned owner = 0; owner < set->threads; owner++) use_item(thread, owner, round, false);
    return round;
}

/* Thread 0 names the last round before it enters it, so all agree on that. */
void barrier_take_rounds(unsigned thread) {
    _Atomic uint64_t *last_round = &stage->uses;
    unsigned turn = 0, turns = thread == 0 ? stage_turns() : 0;
    uint64_t round = round_of(thread);
    do {
        stage_delay(round % stage->locks->threads == thread ? DELAY_INSIDE : DELAY_BETWEEN);
        if (thread == 0 && (++turn == turns || !stage->engine->has_time()))
            atomic_store_explicit(last_round, round + 1, memory_order_relaxed);
        round = barrier_take_round(thread);
    } while (round != atomic_load_explicit(last_round, memory_order_relaxed));
}

const struct scenario barrier_under_sanitizer = {
    .body = barrier_take_rounds, .threads = 3, .turns = UNTIL_TIME_IS_UP};
