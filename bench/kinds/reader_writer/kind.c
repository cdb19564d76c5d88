/* A reader-writer lock is a lock with ways of acquiring that are shared.
 * Invariant, beyond a lock's: readers can be inside together. */
#include "kinds/kind.h"

#include "kinds/lock/scenarios.h"

static bool is_offered(const struct lb_lock *lock) {
    return lock->acquire_shared;
}

/* All threads meet while they hold the lock, which they can only do if it is truly shared. Thread 0
 * then lets go, and must not be able to get in as a writer. */
static void read_together(unsigned thread) {
    struct use use = {thread, WAY_SHARED};
    lock_hold(use);
    stage_meet();
    if (thread == 0) stage->hang_means = NULL;
    if (thread == 0) {
        lock_leave(use);
        lock_expect_refusal_of_writers(thread);
    }
    stage_meet();
    if (thread > 0) lock_leave(use);
    lock_take_turn((struct use){thread});
}

/* Two readers wait for a writer to leave, and then for each other inside. The writer is inside
 * before either asks, so that no lock may put it between the two. */
static void queue_readers(unsigned thread) {
    atomic_uint *writer_is_inside = &stage->flags[0], *readers_have_met = &stage->flags[1];
    struct use use = {thread, thread == 0 ? WAY_PLAIN : WAY_SHARED};
    if (thread > 0) stage_await_flag(writer_is_inside);
    lock_hold(use);
    if (thread == 0) {
        stage_raise_flag(writer_is_inside);
        stage_delay(DELAY_UNTIL_OTHERS_WAIT);
    } else if (++stage->uses == 2) {
        stage_raise_flag(readers_have_met);
    } else {
        stage_await_flag(readers_have_met);
    }
    lock_leave(use);
}

/* A try may fail for no reason, above all while others try, so the readers join one at a time. */
static void join_readers_by_tries(unsigned thread) {
    struct use use = {thread, WAY_TRY_SHARED};
    lock_hold_against(thread, WAY_PLAIN, WAY_TRY_SHARED);
    if (thread == 0) lock_leave((struct use){thread});
    lock_hold_against(thread, WAY_TRY_SHARED, WAY_TRY);
    for (unsigned joiner = 1; joiner < stage->locks->threads; joiner++) {
        for (int failures = 0; thread == joiner && !lock_attempt(use, 0); failures++)
            if (failures == 1000)
                stage_end(ERROR_LOCK_FAILED,
                          "try_acquire_shared fails on a lock that only readers hold");
        if (thread == joiner) lock_enter(use);
        stage_meet();
    }
    lock_leave(use);
    lock_take_turn((struct use){thread});
}

static bool writers_can_fail(const struct lb_lock *lock) {
    return lock->try_acquire || lock->acquire_until;
}

/* The first reader's release would make up for whatever the writer's attempt leaves behind, so it
 * comes only after the second reader has got in. */
static void let_writer_give_up(unsigned thread) {
    atomic_uint *first_is_inside = &stage->flags[0], *readers_have_met = &stage->flags[1];
    const struct lb_lock *lock = &stage->locks->lock;
    if (thread > 0) stage_await_flag(first_is_inside);
    stage_delay(DELAY_BETWEEN);
    if (thread == 1) {
        bool waits = lock->acquire_until && (!lock->try_acquire || stage_draw(4));
        struct use writer = {thread, waits ? WAY_TIMED : WAY_TRY};
        if (!lock_attempt(writer, stage->engine->any_timeout_ns())) return;
        lock_enter(writer);
        lock_leave(writer);
        return;
    }
    lock_hold((struct use){thread, WAY_SHARED});
    stage_raise_flag(thread == 0 ? first_is_inside : readers_have_met);
    stage_await_flag(readers_have_met);
    lock_leave((struct use){thread, WAY_SHARED});
}

static void walk_behind_reader(unsigned thread) {
    lock_walk_by_failures(thread, WAY_SHARED);
}

static const struct scenario scenarios[] = {
    {"shared", read_together, FOR_CHECK, 3, .hang_means = "readers cannot be inside together"},
    {"shared", lock_mix_with_plain, FOR_CHECK, 3, SHARED, .turns = UNTIL_TIME_IS_UP},
    {"queued readers", queue_readers, FOR_CHECK, 3, .rounds = 40,
     .hang_means = "readers that queued behind a writer cannot be inside together"},
    {"try shared", join_readers_by_tries, FOR_CHECK, 3, TRY_SHARED},
    {"try shared", lock_mix_with_plain, FOR_CHECK, 3, TRY_SHARED, .turns = UNTIL_TIME_IS_UP},
    {"many uses", walk_behind_reader, FOR_CHECK | FOR_CARRIES, 2, TRY | TIMED, .is_optional = true,
     .counts = "failure"},
    {NULL, queue_readers, FOR_SAMPLING, 3, .weight = 1,
     .hang_means = "two readers cannot both get inside"},
    {NULL, let_writer_give_up, FOR_SAMPLING, 3, .applies = writers_can_fail, .weight = 3,
     .hang_means = "a writer's failed attempt keeps a reader from joining another"},
    {0},
};

KIND(.name = "reader-writer lock", .declared = LB_LOCK, .is_offered = is_offered,
     .scenarios = scenarios);
