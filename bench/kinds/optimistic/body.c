/* Makes optimistic reads and the writes beside them on the stage, and checks each read. */
#include "kinds/optimistic/body.h"

#include <inttypes.h>

static _Atomic uint64_t writes;

void optimistic_reset(void) {
    stage_clear(&writes, sizeof writes);
}

uint64_t optimistic_writes(void) {
    return atomic_load_explicit(&writes, memory_order_relaxed);
}

void optimistic_write(struct use use, void (*midway)(void)) {
    lock_enter(use);
    uint64_t number = optimistic_writes() + 1;
    atomic_store_explicit(&writes, number, memory_order_relaxed);
    stage_store(0, number);
    if (midway) midway();
    stage_store(1, number);
    lock_leave(use);
}

/* All attempts together count as one call, so a reader that retries for ever makes no progress. No
 * read is abandoned, because a lock may take to locking after some attempts. */
void optimistic_read(unsigned thread, void (*midway)(void)) {
    const struct lock_set *set = stage->locks;
    void *lock = lock_at(set, 0), *self = self_at(set, thread, 0);
    uint64_t begun = 0, first = 0, second = 0;
    atomic_fetch_add_explicit(&optimistic_readers, 1, memory_order_relaxed);
    stage_begin_call(thread, "an optimistic read", NO_DEADLINE);
    do {
        begun = set->lock.read_begin(lock, self);
        first = stage_load(0);
        if (midway) midway();
        midway = NULL;
        second = stage_load(1);
    } while (set->lock.read_retry(lock, self, begun));
    stage_end_call(thread, true);
    atomic_fetch_sub_explicit(&optimistic_readers, 1, memory_order_relaxed);
    stage->engine->step("ACCEPTS what it has read");
    if (first != second)
        stage_end(ERROR_LOCK_FAILED,
                  "torn read: read_retry accepted one word as it was after %" PRIu64
                  " write%s, and the other after %" PRIu64,
                  first, first == 1 ? "" : "s", second);
}

static void try_to_write(struct use use, void (*midway)(void)) {
    if (lock_attempt(use, lock_any_timeout_ns(use.way))) optimistic_write(use, midway);
}

static void linger(void) {
    stage_delay(DELAY_INSIDE);
}

unsigned optimistic_searched_turns(const struct lb_lock *lock) {
    return lock->try_acquire ? 3 : 2;
}

/* In a search, each turn takes the next digit of the variant: 0 reads, and the others write. */
static void take_searched_turn(unsigned thread, unsigned turn) {
    unsigned base = optimistic_searched_turns(&stage->locks->lock);
    uint64_t digits = stage->variant;
    for (unsigned i = 0; i < thread * stage->scenario.turns + turn; i++) digits /= base;
    if (digits % base == 0)
        optimistic_read(thread, NULL);
    else
        try_to_write((struct use){thread, digits % base == 1 ? WAY_PLAIN : WAY_TRY}, NULL);
}

static void take_any_turn(unsigned thread, unsigned turn) {
    struct use use = {thread, lock_next_way()};
    if (stage_draw(2))
        optimistic_read(thread, linger);
    else if (way_is_shared(use.way))
        lock_take_turn(use);
    else
        try_to_write(use, linger);
}

void optimistic_take_turns(unsigned thread) {
    unsigned turn = 0, turns = stage_turns();
    do {
        (stage->is_fixed ? take_searched_turn : take_any_turn)(thread, turn);
        stage_delay(DELAY_BETWEEN);
    } while (++turn < turns && stage->engine->has_time());
}

const struct scenario optimistic_under_sanitizer = {
    .body = optimistic_take_turns, .threads = 3, .takes_any_way = true, .turns = UNTIL_TIME_IS_UP};
