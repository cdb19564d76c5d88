/* Hands a lock back and forth between two threads. */
#include "verify/check/alternation.h"

#include "system/clock.h"
#include "verify/check/sections.h"

/* Thread 0 uses the given way. So does thread 1, unless that would let it in beside thread 0. */
static enum way way_of(enum way way, unsigned index) {
    return index == 1 && way_is_shared(way) ? WAY_PLAIN : way;
}

static atomic_bool is_asking;

/* Each wrap is contended only once, so the holder must not release before the other has asked,
 * however late that thread wakes up. */
static void hold_until_asked(void) {
    while (!atomic_exchange_explicit(&is_asking, false, memory_order_relaxed)) lb_sleep_ns(50 * US);
    lb_sleep_ns(150 * US);
}

/* The other thread asks for the lock while `holder` has it, and has it when this returns. */
static void hand_over(struct check_thread *thread, enum way way, unsigned holder) {
    enum way own_way = way_of(way, thread->index);
    enum way next_way = way_of(way, 1 - holder);
    bool next_tries = next_way == WAY_TRY || next_way == WAY_TRY_SHARED;
    wait_for_all(thread);
    if (next_tries) {
        if (thread->index != holder) expect_refusal(thread, next_way, 0);
        wait_for_all(thread);
    }
    if (thread->index == holder) {
        if (!next_tries) hold_until_asked();
        end_use(thread, own_way);
        watched_release(thread, own_way);
    }
    if (next_tries) wait_for_all(thread);
    if (thread->index != holder) {
        if (!next_tries) atomic_store_explicit(&is_asking, true, memory_order_relaxed);
        watched_acquire(thread, own_way);
        begin_use(thread, own_way);
    }
}

void use_in_alternation(struct check_thread *thread, enum way way, struct use_counts *counts,
                        uint64_t last_use) {
    struct check_run *run = thread->run;
    enum way own_way = way_of(way, thread->index);
    if (thread->index == 0) {
        watched_acquire(thread, own_way);
        begin_use(thread, own_way);
    }
    for (unsigned holder = 0;; holder = 1 - holder) {
        counts->in_all++;
        if (way_of(way, holder) == way) counts->in_way++;
        if (thread->index == holder) note_count(run, counts->in_way);
        if (counts->in_way < last_use) {
            hand_over(thread, way, holder);
            continue;
        }
        if (thread->index == holder) {
            end_use(thread, own_way);
            watched_release(thread, own_way);
        }
        wait_for_all(thread);
        return;
    }
}
