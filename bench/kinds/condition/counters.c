/* Takes a condition variable to each wait at which one of its counters carries. Thread 0 waits, and
 * thread 1 signals whenever it is asked to. */
#include "kinds/condition/scenarios.h"

static struct carry_walk walk;
static bool is_answered, is_over;

static bool has_answer(unsigned thread) {
    return is_answered;
}

/* The meetings keep thread 1 out of the primitive's code while the walk changes its memory. */
static void wait_once(void *unused) {
    stage_count(walk.uses);
    atomic_store_explicit(&stage->is_rehearsal, walk.is_rehearsal, memory_order_relaxed);
    monitor_enter(0);
    is_answered = false;
    stage_meet();
    monitor_await(0, 0, has_answer);
    monitor_leave(0);
    stage_meet();
}

static void answer_each_wait(void) {
    for (stage_meet(); !is_over; stage_meet()) {
        monitor_enter(1);
        is_answered = true;
        monitor_signal(1, 0, 1);
        monitor_leave(1);
        stage_meet();
    }
}

static void wait_at_each_carry(void) {
    walk = (struct carry_walk){wait_once};
    is_over = false;
    stage->engine->prepare_walk(&walk, true);
    for (bool moves = carry_walk_begin(&walk); moves && carry_walk_next(&walk);)
        for (int i = 0; i < 2 * USES_BEFORE_CARRY; i++) {
            walk.uses++;
            wait_once(NULL);
        }
    is_over = true;
    stage_meet();
}

void condition_walk_by_waits(unsigned thread) {
    if (thread == 0)
        wait_at_each_carry();
    else
        answer_each_wait();
}
