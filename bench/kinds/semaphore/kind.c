/* A counting semaphore is a lock whose permits any thread may release, several at a time.
 * Invariant, beyond a lock's: no more permits are acquired than it started with and was given, and
 * whoever acquires one sees what was written before the first was given. */
#include "kinds/kind.h"

#include "kinds/lock/scenarios.h"

static bool is_offered(const struct lb_lock *lock) {
    return lock->release_n;
}

static void give(unsigned thread, unsigned permits) {
    stage->engine->step("begins to release permits");
    if (loose_permits.given == 0) {
        stage->engine->begin_access(0, true);
        stage->engine->end_access(0, true);
    }
    atomic_fetch_add_explicit(&loose_permits.given, permits, memory_order_relaxed);
    lock_release_permits(thread, 0, permits);
}

static void take(unsigned thread) {
    struct use use = {thread, lock_next_way()};
    if (way_is_shared(use.way) || !lock_attempt(use, lock_any_timeout_ns(use.way)))
        lock_acquire((struct use){thread});
    stage->engine->step("TAKES a permit");
    unsigned taken = atomic_fetch_add_explicit(&loose_permits.taken, 1, memory_order_relaxed) + 1;
    if (taken > stage->locks->permits + loose_permits.given)
        stage_end(ERROR_LOCK_FAILED, "more permits were acquired than released");
    if (stage->engine->begin_access(0, false) != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "broken exclusion: thread %u gets a permit without having seen a release",
                  thread);
    stage->engine->end_access(0, false);
}

static void take_first_permits(unsigned thread) {
    if (stage->locks->permits == 0) return;
    while (thread == 0 && loose_permits.taken < stage->locks->permits) {
        stage_count(loose_permits.taken);
        take(thread);
    }
    stage_meet();
}

/* Thread 0 gives each of the others a permit, which they keep, by one release or by several in
 * quick succession. No later release can make up for a lost wake-up here. */
static void pass_permits(unsigned thread) {
    take_first_permits(thread);
    if (thread > 0) {
        take(thread);
        return;
    }
    stage_delay(DELAY_UNTIL_OTHERS_WAIT);
    for (unsigned left = stage->locks->threads - 1; left > 0;) {
        unsigned permits = stage_draw(4) == 0 ? left : 1;
        left -= permits;
        give(thread, permits);
        stage_delay(DELAY_INSIDE);
    }
}

static void free_after_permit(unsigned thread) {
    pass_permits(thread);
    if (thread > 0) stage->engine->free_primitive();
}

/* Thread 0 takes all of over 2^8 permits, and gives them to thread 1 in one release. */
static void pass_many_permits(unsigned thread) {
    unsigned permits = stage->locks->permits;
    take_first_permits(thread);
    if (thread == 0) {
        stage_count(permits);
        stage_delay(DELAY_UNTIL_OTHERS_WAIT);
        give(thread, permits);
    }
    for (unsigned i = 0; thread == 1 && i < permits; i++) take(thread);
    stage_meet();
    if (thread == 0) lock_expect_refusal_of_writers(thread);
}

static const struct scenario scenarios[] = {
    {"permits", pass_permits, FOR_CHECK, 3, .rounds = 60, .permits = 3},
    {"many permits", pass_many_permits, FOR_CHECK, 2, .permits = 300, .is_optional = true,
     .counts = "permit"},
    {NULL, pass_permits, FOR_SAMPLING, .takes_any_way = true, .starts_empty = true, .weight = 12},
    {NULL, lock_take_turns, FOR_SAMPLING | FOR_CROWDS, .takes_any_way = true, .permits = 2,
     .weight = 13},
    {NULL, free_after_permit, FOR_SAMPLING, 2, .takes_any_way = true, .starts_empty = true,
     .weight = 1, .frees = true},
    {0},
};

KIND(.name = "counting semaphore", .declared = LB_LOCK, .is_offered = is_offered,
     .scenarios = scenarios);
