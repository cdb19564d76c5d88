/* Tests counters that carry too late for any test to get there by using the lock. Thread 0 takes
 * the lock from carry to carry, and thread 1 joins it at each. */
#include "system/clock.h"
#include "threads/carries.h"
#include "verify/check/alternation.h"
#include "verify/check/own_memory.h"
#include "verify/check/sections.h"
#include "verify/check/tests.h"

#include <sys/prctl.h>

enum { STRIDE = 64, REAL_USES = 1 << 16, MOST_SECONDS = 60 };
/* An attempt must wait long enough to reach the lock's slow path, so fewer of those are made. */
enum { TIMEOUT_US = 100, TIMED_OUT_STRIDE = 16, TIMED_OUT_REAL_USES = 512 };

static struct carry_walk walk;

static void note_position(struct check_run *run) {
    note_count(run, walk.uses);
    run->is_rehearsal = walk.is_rehearsal;
    if (now_ns() > run->end_ns + MOST_SECONDS * SECOND)
        check_give_up(run, "it would take over %d s to reach all its carries", MOST_SECONDS);
}

static void use_alone(void *context) {
    struct check_thread *thread = context;
    note_position(thread->run);
    watched_acquire(thread, thread->run->test->way);
    watched_release(thread, thread->run->test->way);
}

static void fail_to_acquire(void *context) {
    struct check_thread *thread = context;
    note_position(thread->run);
    expect_refusal(thread, thread->run->test->way, TIMEOUT_US * US);
    note_progress(thread);
}

static bool begin_walk(struct check_thread *thread, void (*use)(void *context)) {
    if (thread->index > 0) return false;
    bool waits = use == fail_to_acquire && thread->run->test->way == WAY_TIMED;
    walk = (struct carry_walk){use,
                               thread,
                               waits ? TIMED_OUT_STRIDE : STRIDE,
                               waits ? TIMED_OUT_REAL_USES : REAL_USES,
                               {area_of_locks(&thread->run->locks), area_of_heap(),
                                area_of_variables(thread->run->contender->entry)}};
    prctl(PR_SET_TIMERSLACK, 1UL);
    return carry_walk_begin(&walk);
}

static bool reach_next_carry(struct check_thread *thread) {
    bool found = thread->index == 0 && carry_walk_next(&walk);
    if (found) note_position(thread->run);
    return all_go_on(thread, found);
}

/* A carry may do harm that only another way of acquiring meets. */
static void use_every_way(struct check_thread *thread) {
    uint64_t uses = thread->run->count;
    wait_for_all(thread);
    for (enum way way = WAY_PLAIN; way < WAYS; way++) {
        if (!lock_offers(&thread->run->locks.lock, way)) continue;
        struct use_counts counts = {uses, 0};
        use_in_alternation(thread, way, &counts, uses + 2);
    }
}

void test_carries(struct check_thread *thread) {
    if (!all_go_on(thread, begin_walk(thread, use_alone))) return;
    while (reach_next_carry(thread)) {
        struct use_counts counts = {walk.uses, 0};
        use_in_alternation(thread, thread->run->test->way, &counts,
                           counts.in_way + 2 * (uint64_t)USES_BEFORE_CARRY);
        use_every_way(thread);
        if (thread->index == 0) walk.uses = counts.in_way + 2;
    }
}

static void let_go_for_a_while(struct check_thread *thread, enum way held) {
    if (thread->index == 1) watched_release(thread, held);
    use_every_way(thread);
    if (thread->index == 1) watched_acquire(thread, held);
    wait_for_all(thread);
}

/* Thread 1 holds the lock in this way, so that every attempt of thread 0 fails. */
static void walk_by_failures(struct check_thread *thread, enum way held) {
    if (thread->index == 1) watched_acquire(thread, held);
    wait_for_all(thread);
    bool moves = all_go_on(thread, begin_walk(thread, fail_to_acquire));
    let_go_for_a_while(thread, held);
    while (moves && reach_next_carry(thread)) {
        for (int i = 0; thread->index == 0 && i < 2 * USES_BEFORE_CARRY; i++) {
            walk.uses++;
            fail_to_acquire(thread);
        }
        wait_for_all(thread);
        let_go_for_a_while(thread, held);
    }
    if (thread->index == 1) watched_release(thread, held);
}

void test_carries_behind_writer(struct check_thread *thread) {
    walk_by_failures(thread, WAY_PLAIN);
}

void test_carries_behind_reader(struct check_thread *thread) {
    walk_by_failures(thread, WAY_SHARED);
}
