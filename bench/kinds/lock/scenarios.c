/* Defines the short scenarios that are for every lock, or for one with a try, a timeout or a
 * claim. */
#include "kinds/lock/scenarios.h"

#include "system/clock.h"

bool lock_claims_fifo(const struct lb_lock *lock) {
    return lock->fifo;
}

bool lock_claims_safe_to_free(const struct lb_lock *lock) {
    return lock->safe_to_free;
}

/* The last turn finds damage that the scenario's way has left. */
void lock_mix_with_plain(unsigned thread) {
    lock_take_turns(thread);
    stage_meet();
    lock_take_turn((struct use){thread});
}

/* The first lock is always taken first, and either is released first. */
static void hold_both(unsigned thread) {
    struct use uses[] = {{thread, lock_next_way(), 0}, {thread, lock_next_way(), 1}};
    unsigned held = 0;
    for (; held < 2 && lock_attempt(uses[held], lock_any_timeout_ns(uses[held].way)); held++)
        lock_enter(uses[held]);
    for (unsigned i = 0, first = held == 2 ? stage_draw(2) : 0; i < held; i++) {
        stage_delay(DELAY_INSIDE);
        lock_leave(uses[first ^ i]);
    }
}

void lock_use_two(unsigned thread) {
    unsigned turn = 0, turns = stage_turns();
    do {
        unsigned which = stage_draw(4);
        if (which < 2)
            lock_take_turn((struct use){thread, lock_next_way(), which});
        else
            hold_both(thread);
    } while (++turn < turns && stage->engine->has_time());
}

/* Thread 0, which holds the lock, leaves once the others have settled down to wait. */
static void serve_waiters(struct use use, uint64_t timeout_ns) {
    stage_meet();
    if (use.thread == 0) {
        stage_delay(DELAY_UNTIL_OTHERS_WAIT);
        use.way = WAY_PLAIN;
    } else {
        while (!lock_attempt(use, timeout_ns)) continue;
        lock_enter(use);
        stage_delay(DELAY_INSIDE);
    }
    lock_leave(use);
    stage_meet();
}

/* A timeout of an hour cannot make up for a lost wake-up. */
void lock_keep_others_waiting(unsigned thread) {
    if (thread == 0) lock_hold((struct use){thread});
    serve_waiters((struct use){thread, stage->scenario.way}, 3600 * SECOND);
}

void lock_hold_against(unsigned thread, enum way held, enum way attempted) {
    if (thread == 0) lock_hold((struct use){thread, held});
    stage_meet();
    if (thread > 0) lock_expect_refusal(thread, attempted, 40 * MS);
    stage_meet();
}

/* Here and below, plain waiters come last, and meet whatever the failed attempts have left. */
void lock_refuse_tries(unsigned thread) {
    lock_hold_against(thread, WAY_TRY, WAY_TRY);
    serve_waiters((struct use){thread}, 0);
}

/* After their timeouts the others wait twice more, and must get the lock. A timeout of seconds
 * outlasts any delay, and lies in the past if the lock takes it for a time since boot. */
void lock_time_out(unsigned thread) {
    lock_hold_against(thread, WAY_PLAIN, WAY_TIMED);
    serve_waiters((struct use){thread, WAY_TIMED}, 5 * SECOND);
    lock_keep_others_waiting(thread);
    if (thread == 0) lock_hold((struct use){thread});
    serve_waiters((struct use){thread}, 0);
}

/* The others arrive one by one while thread 0 holds the lock. It then releases and asks again at
 * once, so it must be served last. */
static bool round_is_in_order(unsigned thread) {
    atomic_uint *arrived = &stage->flags[0], *served_in_order = &stage->flags[1];
    unsigned threads = stage->locks->threads, place = thread > 0 ? thread : threads;
    struct use use = {thread};
    if (thread == 0) {
        *arrived = *served_in_order = 0;
        lock_hold(use);
    }
    stage_meet();
    while (*arrived != place - 1) stage->engine->sleep_ns(200 * US);
    if (place > 1) stage->engine->sleep_ns(3 * MS);
    if (thread == 0) lock_leave(use);
    *arrived = place;
    lock_hold(use);
    if (*served_in_order == place - 1) *served_in_order = place;
    lock_leave(use);
    stage_meet();
    return *served_in_order == threads;
}

/* A real thread may lose the CPU between announcing itself and joining the queue, so one round out
 * of order proves nothing. */
void lock_judge_order(unsigned thread, bool (*is_in_order)(unsigned thread)) {
    enum { ENOUGH_IN_ORDER = 4, TOO_MANY_OUT_OF_ORDER = 10 };
    unsigned rounds = 0, in_order = 0;
    do {
        rounds++;
        in_order += is_in_order(thread);
    } while (stage_all_go_on(thread, in_order < ENOUGH_IN_ORDER &&
                                         rounds - in_order < TOO_MANY_OUT_OF_ORDER));
    if (thread == 0 && in_order < ENOUGH_IN_ORDER)
        stage_end(ERROR_LOCK_FAILED,
                  "it claims .fifo, but served waiters out of order in %u of %u rounds",
                  rounds - in_order, rounds);
}

void lock_serve_in_order(unsigned thread) {
    lock_judge_order(thread, round_is_in_order);
}

/* A reader that comes last cannot know that the other readers have left until it has been a
 * writer. */
void lock_free_after_last(unsigned thread) {
    struct use use = {thread, way_is_shared(lock_next_way()) ? WAY_SHARED : WAY_PLAIN};
    lock_hold(use);
    bool is_last = ++stage->uses == stage->locks->threads;
    stage_delay(DELAY_INSIDE);
    lock_leave(use);
    if (is_last && use.way == WAY_SHARED) lock_take_turn((struct use){thread});
    if (is_last) stage->engine->free_primitive();
}

uint64_t lock_contended_uses(void) {
    enum { LEAST_USES = 256, USES_PER_THREAD = 4 };
    return LEAST_USES + USES_PER_THREAD * (uint64_t)stage->locks->threads;
}

/* Plain acquisitions are counted while all threads still contend. The other ways follow. */
void lock_contend(unsigned thread) {
    enum way ways[WAYS];
    uint64_t threads = stage->locks->threads, goal = lock_contended_uses();
    while (stage->uses < goal) {
        lock_hold((struct use){thread});
        if (++stage->uses == goal) stage_count(goal);
        lock_leave((struct use){thread});
    }
    while (lock_ways(&stage->locks->lock, true, ways) > 1 && stage->uses++ < 2 * goal + threads)
        lock_take_turn((struct use){thread, lock_next_way()});
}
