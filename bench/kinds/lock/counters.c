/* Defines the scenarios for counters that are too narrow, or that leak. Each has two threads. */
#include "kinds/lock/scenarios.h"
#include "system/clock.h"

enum { TIMEOUT_US = 100 };
static const uint64_t wraps[] = {1 << 7, 1 << 8, 1 << 15, 1 << 16};

/* Both threads contend for every use. A way that keeps failing gives its turn to a plain acquire,
 * which shows whether the lock is stuck. */
void lock_contend_for_many_uses(unsigned thread) {
    enum { MOST_FAILURES_IN_A_ROW = 200 };
    enum way ways[WAYS];
    uint64_t last_use = (uint64_t)lock_ways(&stage->locks->lock, true, ways) * MANY_USES;
    for (uint64_t failures = 0, uses = 0; (uses = stage->uses) < last_use;) {
        enum way way = failures < MOST_FAILURES_IN_A_ROW ? ways[uses / MANY_USES] : WAY_PLAIN;
        bool acquired = lock_take_turn((struct use){thread, way});
        failures = acquired ? 0 : failures + 1;
        stage->uses += acquired;
    }
    lock_take_turn((struct use){thread});
}

/* Thread 0 uses the given way. So does thread 1, unless that would let it in beside thread 0. */
static struct use use_in_turn(unsigned thread, enum way way) {
    return (struct use){thread, thread == 1 && way_is_shared(way) ? WAY_PLAIN : way};
}

/* The other thread asks for the lock while `holder` has it, and has it when this returns. The
 * holder does not leave before the other has asked, however late that thread wakes up. */
static void hand_over(unsigned thread, enum way way, unsigned holder) {
    atomic_uint *is_asking = &stage->flags[0];
    struct use next = use_in_turn(1 - holder, way);
    bool next_tries = next.way == WAY_TRY || next.way == WAY_TRY_SHARED;
    stage_meet();
    if (thread == holder) {
        stage_take_flag(is_asking);
        if (!next_tries) stage->engine->sleep_ns(150 * US);
        lock_leave(use_in_turn(holder, way));
    } else {
        if (next_tries) lock_expect_refusal(thread, next.way, 0);
        stage_raise_flag(is_asking);
    }
    if (next_tries) stage_meet();
    if (thread != holder) lock_hold(next);
}

/* Takes the uses in this way from `first` to `last`, and returns how many writers came between. */
static uint64_t use_in_alternation(unsigned thread, enum way way, uint64_t first, uint64_t last) {
    uint64_t uses = first - 1, writers = 0;
    if (thread == 0) lock_hold(use_in_turn(thread, way));
    for (unsigned holder = 0;; holder = 1 - holder) {
        *(use_in_turn(holder, way).way == way ? &uses : &writers) += 1;
        if (thread == holder) stage_count(uses);
        if (uses < last) {
            hand_over(thread, way, holder);
            continue;
        }
        if (thread == holder) lock_leave(use_in_turn(thread, way));
        stage_meet();
        return writers;
    }
}

static void use_alone(void) {
    lock_hold((struct use){0, stage->scenario.way});
    lock_leave((struct use){0, stage->scenario.way});
}

/* Several batches in a row must be slow, so that one delay on a busy machine does not decide. */
static void use_if_quick(void (*use_once)(void), uint64_t first, uint64_t last) {
    enum { USES_PER_BATCH = 20, MOST_SLOW_BATCHES = 8, MOST_SECONDS = 15 };
    uint64_t allowed_ns = MOST_SECONDS * SECOND / MANY_USES * USES_PER_BATCH;
    for (uint64_t use = first, since_ns = 0, slow_batches = 0; use <= last; use++) {
        stage_count(use);
        use_once();
        if (use % USES_PER_BATCH != 0) continue;
        uint64_t now = stage->engine->now_ns();
        slow_batches = since_ns && now - since_ns > allowed_ns ? slow_batches + 1 : 0;
        since_ns = now;
        if (slow_batches == MOST_SLOW_BATCHES)
            stage_end(ERROR_UNSUPPORTED, "it would take over %d s to acquire it 65536 times",
                      MOST_SECONDS);
    }
}

/* Thread 0 makes most uses alone, which is quick for any lock on any real machine. The threads
 * contend around each count at which 8 or 16 bits wrap, whether or not writers count too. */
void lock_contend_at_wraps(unsigned thread) {
    enum { AROUND = 2 };
    uint64_t uses = 0, writers = 0;
    for (size_t i = 0; i < sizeof wraps / sizeof *wraps; i++) {
        uint64_t last_alone = wraps[i] - AROUND - writers;
        if (thread == 0) use_if_quick(use_alone, uses + 1, last_alone);
        uses = wraps[i] + AROUND;
        writers += use_in_alternation(thread, stage->scenario.way, last_alone + 1, uses);
    }
    if (thread == 0) use_if_quick(use_alone, uses + 1, MANY_USES);
    stage_meet();
    lock_take_turn((struct use){thread});
}

void lock_pass_wraps(unsigned thread, const struct counted_uses *uses) {
    for (uint64_t i = 0, made = 0; i < sizeof wraps / sizeof *wraps; i++) {
        if (thread == 0) use_if_quick(uses->alone, made + 1, wraps[i] - USES_BEFORE_CARRY);
        stage_meet();
        uses->together(thread);
        made = wraps[i] - USES_BEFORE_CARRY + USES_AROUND_CARRY;
    }
}

/* In the scenarios below, thread 0 takes the lock from carry to carry, and thread 1 joins it at
 * each. */
static struct carry_walk walk;

static void note_position(void) {
    stage_count(walk.uses);
    atomic_store_explicit(&stage->is_rehearsal, walk.is_rehearsal, memory_order_relaxed);
}

static void succeed(void *uses) {
    note_position();
    ((const struct counted_uses *)uses)->alone();
}

/* An attempt must wait long enough to reach the lock's slow path. */
static void be_refused(void *unused) {
    note_position();
    lock_expect_refusal(0, stage->scenario.way, TIMEOUT_US * US);
}

static bool begin_walk(unsigned thread, void (*use)(void *context),
                       const struct counted_uses *uses) {
    if (thread > 0) return stage_all_go_on(thread, false);
    walk = (struct carry_walk){use, (void *)uses};
    stage->engine->prepare_walk(&walk, use == be_refused && stage->scenario.way == WAY_TIMED);
    return stage_all_go_on(thread, carry_walk_begin(&walk));
}

static bool reach_next_carry(unsigned thread) {
    bool found = thread == 0 && carry_walk_next(&walk);
    if (found) note_position();
    return stage_all_go_on(thread, found);
}

/* A carry may do harm that only another way of acquiring meets. */
static void use_every_way(unsigned thread) {
    enum way ways[WAYS];
    uint64_t uses = stage->count;
    stage_meet();
    for (unsigned i = 0; i < lock_ways(&stage->locks->lock, true, ways); i++)
        use_in_alternation(thread, ways[i], uses + 1, uses + 2);
}

void lock_walk(unsigned thread, const struct counted_uses *uses) {
    if (!begin_walk(thread, succeed, uses)) return;
    while (reach_next_carry(thread)) {
        uses->together(thread);
        if (thread == 0) walk.uses += USES_AROUND_CARRY;
    }
}

void lock_walk_by_uses(unsigned thread) {
    static const struct counted_uses uses = {use_alone};
    if (!begin_walk(thread, succeed, &uses)) return;
    while (reach_next_carry(thread)) {
        uint64_t last = walk.uses + USES_AROUND_CARRY;
        use_in_alternation(thread, stage->scenario.way, walk.uses + 1, last);
        use_every_way(thread);
        if (thread == 0) walk.uses = last + 2;
    }
}

void lock_walk_by_failures(unsigned thread, enum way held) {
    struct use holder = {1, held};
    if (thread == 1) lock_hold(holder);
    stage_meet();
    bool moves = begin_walk(thread, be_refused, NULL);
    for (;;) {
        if (thread == 1) lock_leave(holder);
        use_every_way(thread);
        if (thread == 1) lock_hold(holder);
        stage_meet();
        if (!moves || !reach_next_carry(thread)) break;
        for (int i = 0; thread == 0 && i < USES_AROUND_CARRY; i++) {
            walk.uses++;
            be_refused(NULL);
        }
        stage_meet();
    }
    if (thread == 1) lock_leave(holder);
}
