/* Makes a lock's calls on the stage, and checks the invariant around each section. */
#include "kinds/lock/body.h"

#include "system/clock.h"

enum { READER = 1, WRITER = 1 << 16, MOST_INSTANCES = 2 };
enum { QUICK_TRIES = 100, MOST_FAILED_TRIES = 1000 };

static struct holders inside[MOST_INSTANCES];
static struct {
    unsigned turns_left;
    bool has_other_way;
} drawn;
struct loose_permits loose_permits;
atomic_uint optimistic_readers;

void lock_reset(void) {
    stage_clear(inside, sizeof inside);
    stage_clear(&drawn, sizeof drawn);
    drawn.turns_left = stage->locks->threads * stage->scenario.turns;
    stage_clear(&loose_permits, sizeof loose_permits);
    stage_clear(&optimistic_readers, sizeof optimistic_readers);
}

const char *lock_function(const struct lb_lock *lock, unsigned way) {
    switch (way) {
    case WAY_TRY: return lock->try_acquire ? "try_acquire" : NULL;
    case WAY_TIMED: return lock->acquire_until ? "acquire_until" : NULL;
    case WAY_SHARED: return lock->acquire_shared ? "acquire_shared" : NULL;
    case WAY_TRY_SHARED: return lock->try_acquire_shared ? "try_acquire_shared" : NULL;
    default: return "acquire";
    }
}

unsigned lock_ways(const struct lb_lock *lock, bool with_timed, enum way ways[WAYS]) {
    unsigned count = 0;
    for (enum way way = WAY_PLAIN; way < WAYS; way++)
        if (lock_function(lock, way) && (with_timed || way != WAY_TIMED)) ways[count++] = way;
    return count;
}

const char *holders_enter(struct holders *holders, bool reads, unsigned permits) {
    unsigned own = reads ? READER : WRITER;
    unsigned all =
        atomic_fetch_add_explicit(&holders->readers_and_writers, own, memory_order_relaxed) + own;
    if (all >= WRITER && all % WRITER > 0)
        return "a reader and a writer were in the critical section at once";
    if (all / WRITER <= permits) return NULL;
    return permits == 1 ? "two threads were in the critical section at once"
                        : "more threads were inside at once than there are permits";
}

void holders_leave(struct holders *holders, bool reads) {
    atomic_fetch_sub_explicit(&holders->readers_and_writers, reads ? READER : WRITER,
                              memory_order_relaxed);
}

static const char *reason_to_enter(const struct thread_call *call);

static bool is_acquiring(const struct thread_call *call, size_t instance) {
    return call->function && call->need_not_wait == reason_to_enter && call->instance == instance;
}

/* A reader may rightly wait behind a writer that is itself waiting. */
static const char *reason_to_enter(const struct thread_call *call) {
    unsigned holders = inside[call->instance].readers_and_writers, permits = stage->locks->permits;
    if (optimistic_readers > 0) return NULL;
    if (holders % WRITER > 0) {
        for (const struct thread_call *other = stage->calls;
             other < stage->calls + stage->locks->threads; other++)
            if (is_acquiring(other, call->instance) && !way_is_shared(other->way)) return NULL;
        return "only readers are inside and no writer waits";
    }
    if (holders / WRITER + loose_permits.taken >= permits + loose_permits.given) return NULL;
    if (permits == 1) return "the lock is free";
    return way_is_shared(call->way) ? NULL : "a permit is free";
}

bool lock_attempt(struct use use, uint64_t timeout_ns) {
    const struct lb_lock *functions = &stage->locks->lock;
    void *lock = lock_at(stage->locks, use.instance);
    void *self = self_at(stage->locks, use.thread, use.instance);
    uint64_t deadline_ns =
        use.way == WAY_TIMED ? stage->engine->now_ns() + timeout_ns : NO_DEADLINE;
    struct thread_call *call =
        stage_begin_call(use.thread, lock_function(functions, use.way), deadline_ns);
    call->instance = use.instance;
    call->way = use.way;
    call->need_not_wait = reason_to_enter;
    bool acquired = true;
    switch (use.way) {
    case WAY_TRY: acquired = functions->try_acquire(lock, self); break;
    case WAY_TIMED: acquired = functions->acquire_until(lock, self, deadline_ns); break;
    case WAY_TRY_SHARED: acquired = functions->try_acquire_shared(lock, self); break;
    case WAY_SHARED: functions->acquire_shared(lock, self); break;
    default: functions->acquire(lock, self);
    }
    stage_end_call(use.thread, acquired);
    return acquired;
}

void lock_acquire(struct use use) {
    for (int failures = 0; !lock_attempt(use, 3600 * SECOND); failures++) {
        if (failures == MOST_FAILED_TRIES)
            stage_end(ERROR_LOCK_FAILED, "%s fails on a free lock",
                      lock_function(&stage->locks->lock, use.way));
        /* A lock with a thread of its own may take a moment to become free. */
        if (failures >= QUICK_TRIES) stage->engine->sleep_ns(100 * US);
    }
}

void lock_release_permits(unsigned thread, size_t instance, unsigned permits) {
    const struct lock_set *set = stage->locks;
    stage_begin_call(thread, "release_n", NO_DEADLINE);
    set->lock.release_n(lock_at(set, instance), self_at(set, thread, instance), permits);
    stage_end_call(thread, true);
}

/* A thread that was waiting before this one had even asked must not be waiting still. */
static void check_order_of_arrival(struct use use) {
    if (!stage->knows_order || !stage->locks->lock.fifo || use.way != WAY_PLAIN) return;
    for (unsigned other = 0; other < stage->locks->threads; other++) {
        const struct thread_call *call = &stage->calls[other];
        if (call->waits_since && call->waits_since < stage->calls[use.thread].began_at &&
            is_acquiring(call, use.instance) && call->way == WAY_PLAIN)
            stage_end(ERROR_LOCK_FAILED,
                      "false FIFO claim: thread %u overtook thread %u, which was waiting before it "
                      "came",
                      use.thread, other);
    }
}

/* An overlap is looked for first, because a race would be blamed on a memory order. */
void lock_enter(struct use use) {
    static const char *const words[MOST_INSTANCES][2] = {
        {"ENTERS the critical section", "ENTERS the critical section as a reader"},
        {"ENTERS lock2's critical section", "ENTERS lock2's critical section as a reader"}};
    bool reads = way_is_shared(use.way);
    stage->engine->step(words[use.instance][reads]);
    const char *overlap = holders_enter(&inside[use.instance], reads, stage->locks->permits);
    if (overlap) stage_end(ERROR_LOCK_FAILED, "broken exclusion: %s", overlap);
    if (stage->locks->permits != 1) return;
    check_order_of_arrival(use);
    int unseen = stage->engine->begin_access(use.instance, !reads);
    if (unseen != NOBODY)
        stage_end(ERROR_LOCK_FAILED,
                  "broken exclusion: thread %u gets in without having seen thread %d leave",
                  use.thread, unseen);
}

void lock_hold(struct use use) {
    lock_acquire(use);
    lock_enter(use);
}

static bool draws_ways(void) {
    return stage->scenario.takes_any_way && !stage->is_fixed;
}

void lock_end_section(struct use use) {
    const struct lock_set *set = stage->locks;
    bool reads = way_is_shared(use.way);
    stage->engine->step(use.instance ? "leaves lock2's critical section"
                                     : "leaves the critical section");
    if (set->permits == 1) stage->engine->end_access(use.instance, !reads);
    holders_leave(&inside[use.instance], reads);
}

void lock_leave(struct use use) {
    const struct lock_set *set = stage->locks;
    bool reads = way_is_shared(use.way);
    lock_end_section(use);
    if (set->lock.release_n && !reads && draws_ways() && stage_draw(4) == 0) {
        lock_release_permits(use.thread, use.instance, 1);
        return;
    }
    stage_begin_call(use.thread, reads ? "release_shared" : "release", NO_DEADLINE);
    (reads ? set->lock.release_shared : set->lock.release)(lock_at(set, use.instance),
                                                           self_at(set, use.thread, use.instance));
    stage_end_call(use.thread, true);
}

void lock_expect_refusal(unsigned thread, enum way way, uint64_t timeout_ns) {
    const char *function = lock_function(&stage->locks->lock, way);
    if (function && lock_attempt((struct use){thread, way}, timeout_ns))
        stage_end(ERROR_LOCK_FAILED, "broken exclusion: %s succeeded on a lock that was held",
                  function);
}

void lock_expect_refusal_of_writers(unsigned thread) {
    lock_expect_refusal(thread, WAY_TRY, 0);
    lock_expect_refusal(thread, WAY_TIMED, 0);
}

/* The search with plain turns alone is a scenario of its own, so here the last turn to be drawn is
 * not plain if all the others are. A scenario's own way is taken just once. */
static enum way searched_way(void) {
    const struct scenario *scenario = &stage->scenario;
    enum way ways[WAYS] = {WAY_PLAIN, scenario->way};
    unsigned count = scenario->takes_any_way ? lock_ways(&stage->locks->lock, false, ways) : 2;
    if (!scenario->takes_any_way && (!scenario->way || drawn.has_other_way)) return WAY_PLAIN;
    unsigned first = !drawn.has_other_way && --drawn.turns_left == 0;
    enum way way = ways[first + stage_draw(count - first)];
    drawn.has_other_way |= way != WAY_PLAIN;
    if (drawn.has_other_way) drawn.turns_left = 0;
    return way;
}

/* Half of the ways that may fail give way to one that may hang. */
enum way lock_next_way(void) {
    const struct scenario *scenario = &stage->scenario;
    if (stage->is_fixed) return searched_way();
    if (!scenario->takes_any_way) return scenario->way && stage_draw(4) ? scenario->way : WAY_PLAIN;
    enum way ways[WAYS];
    unsigned count = lock_ways(&stage->locks->lock, true, ways);
    enum way way = ways[stage_draw(count)];
    if (way == WAY_PLAIN || way == WAY_SHARED || stage_draw(2)) return way;
    return way_is_shared(way) ? WAY_SHARED : WAY_PLAIN;
}

/* A deadline that is a day away rescues nobody before the lock is taken to hang. */
uint64_t lock_any_timeout_ns(enum way way) {
    if (way != WAY_TIMED) return 0;
    return !stage->is_fixed && stage_draw(4) == 0 ? SECOND * 60 * 60 * 24
                                                  : stage->engine->any_timeout_ns();
}

bool lock_take_turn(struct use use) {
    if (!lock_attempt(use, lock_any_timeout_ns(use.way))) return false;
    lock_enter(use);
    stage_delay(DELAY_INSIDE);
    lock_leave(use);
    return true;
}

void lock_take_turns(unsigned thread) {
    unsigned turn = 0, turns = stage_turns();
    do {
        lock_take_turn((struct use){thread, lock_next_way()});
        stage_delay(DELAY_BETWEEN);
    } while (++turn < turns && stage->engine->has_time());
}

const struct scenario lock_under_sanitizer = {
    .body = lock_take_turns, .threads = 3, .takes_any_way = true, .turns = UNTIL_TIME_IS_UP};
