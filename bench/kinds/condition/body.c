/* Makes the calls of a condition variable on the stage, and knows when a waiter should be awake. */
#include "kinds/condition/body.h"

/* A search has at most one spurious wake-up, so a wait that ends this often does so by itself. */
enum { MOST_SEARCHED_IDLE_WAITS = 16 };

static struct member {
    bool is_inside, owes_wake_up;
    predicate *is_ready; /* It is NULL unless the thread is in a wait. */
    bool is_overtaken;   /* A wait that began after its wake-up was sent has returned. */
    unsigned signals, idle_waits;
} members[MAX_STAGE_THREADS];
static uint64_t wake_ups; /* It is counted under the lock. */

void condition_calls_reset(void) {
    stage_clear(members, stage->locks->threads * sizeof *members);
    stage_clear(&wake_ups, sizeof wake_ups);
}

void monitor_enter(unsigned thread) {
    if (!members[thread].is_inside) lock_hold((struct use){thread});
    members[thread].is_inside = true;
}

void monitor_leave(unsigned thread) {
    if (!members[thread].is_inside) return;
    members[thread].is_inside = false;
    lock_leave((struct use){thread});
}

void monitor_rest(unsigned thread) {
    if (stage->is_fixed || stage_draw(4) == 0) return;
    monitor_leave(thread);
    stage_delay(DELAY_BETWEEN);
}

static const char *reason_to_return(const struct thread_call *call) {
    unsigned thread = (unsigned)(call - stage->calls);
    for (unsigned other = 0; other < stage->locks->threads; other++)
        if (members[other].is_inside || members[other].owes_wake_up) return NULL;
    if (!members[thread].is_ready || !members[thread].is_ready(thread)) return NULL;
    return members[thread].is_overtaken
               ? "a wake-up was sent while it waited; a later waiter returned, so it looks like a "
                 "stolen signal"
               : "a wake-up was sent while it waited, and the lock is free";
}

static void note_who_is_overtaken(void) {
    for (unsigned other = 0; other < stage->locks->threads; other++) {
        predicate *is_ready = members[other].is_ready;
        if (is_ready && is_ready(other)) members[other].is_overtaken = true;
    }
}

static bool call_wait(unsigned thread, size_t condition, uint64_t deadline_ns) {
    const struct lock_set *set = stage->locks;
    void *variable = condition_at(set, condition), *self = self_at(set, thread, 0);
    bool is_timed = deadline_ns != NO_DEADLINE;
    stage->engine->step(is_timed ? "begins a WAIT with a deadline" : "begins a WAIT");
    stage_begin_call(thread, is_timed ? "condition_wait_until" : "condition_wait", deadline_ns)
        ->need_not_wait = reason_to_return;
    if (is_timed)
        return set->lock.condition_wait_until(variable, lock_at(set, 0), self, deadline_ns);
    set->lock.condition_wait(variable, lock_at(set, 0), self);
    return true;
}

/* A wait that returns for no reason is not ended on the stage, where that would count as progress.
 * A claim of FIFO order is not about waits, so the thread comes back in as after a try. */
bool monitor_wait(unsigned thread, size_t condition, predicate *is_ready, uint64_t deadline_ns) {
    struct member *me = &members[thread];
    uint64_t wake_ups_before = wake_ups;
    lock_end_section((struct use){thread});
    me->is_ready = is_ready;
    me->is_inside = me->is_overtaken = false;
    bool is_woken = call_wait(thread, condition, deadline_ns);
    stage_note_return(is_woken);
    me->is_inside = true;
    me->is_ready = NULL;
    bool is_idle = is_woken && wake_ups == wake_ups_before;
    if (is_idle)
        note_who_is_overtaken();
    else
        stage_end_call(thread, is_woken);
    me->idle_waits = is_idle ? me->idle_waits + 1 : 0;
    if (stage->is_fixed && me->idle_waits == MOST_SEARCHED_IDLE_WAITS)
        stage_end(ERROR_UNSUPPORTED, "its waits keep returning with no signal, so a search has no "
                                     "end; leave out --exhaustive");
    if (!is_woken) stage->engine->step("has GIVEN UP its wait");
    lock_enter((struct use){thread, WAY_TRY});
    return is_woken;
}

static bool mixes_by_chance(void) {
    return stage->scenario.takes_any_way && !stage->is_fixed;
}

/* After a timeout it waits without one, since further timeouts would hide a lost wake-up. */
void monitor_await(unsigned thread, size_t condition, predicate *is_ready) {
    uint64_t deadline_ns = NO_DEADLINE;
    if (mixes_by_chance() && stage->locks->lock.condition_wait_until && stage_draw(2))
        deadline_ns = stage->engine->now_ns() + lock_any_timeout_ns(WAY_TIMED);
    while (!is_ready(thread))
        if (!monitor_wait(thread, condition, is_ready, deadline_ns)) deadline_ns = NO_DEADLINE;
}

static void call_wake(unsigned thread, size_t condition, bool wakes_all) {
    const struct lock_set *set = stage->locks;
    stage_delay(DELAY_INSIDE);
    stage->engine->step(wakes_all ? "begins a BROADCAST" : "begins a SIGNAL");
    stage_begin_call(thread, wakes_all ? "condition_broadcast" : "condition_signal", NO_DEADLINE);
    (wakes_all ? set->lock.condition_broadcast : set->lock.condition_signal)(
        condition_at(set, condition), lock_at(set, 0), self_at(set, thread, 0));
    stage_end_call(thread, true);
}

static void begin_to_wake(unsigned thread) {
    wake_ups++;
    members[thread].owes_wake_up = true;
    if (stage->is_fixed ? stage->variant == WAKES_AFTER_RELEASE : stage_draw(2))
        monitor_leave(thread);
}

static bool broadcasts_instead(unsigned thread) {
    if (mixes_by_chance()) return stage_draw(4) == 0;
    return stage->variant == MIXES_IN_BROADCASTS && members[thread].signals++ % 2;
}

void monitor_signal(unsigned thread, size_t condition, unsigned times) {
    begin_to_wake(thread);
    for (; times > 0; times--) call_wake(thread, condition, broadcasts_instead(thread));
    members[thread].owes_wake_up = false;
}

void monitor_broadcast(unsigned thread, size_t condition) {
    begin_to_wake(thread);
    call_wake(thread, condition, true);
    members[thread].owes_wake_up = false;
}
