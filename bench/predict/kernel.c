/* Simulates sleeps, futexes and yields. A call that has to stop keeps its place in `call_part`. */
#include "predict/kernel.h"

#include "predict/accesses.h"
#include "predict/scheduler.h"
#include "predict/traffic.h"

enum call_part { CALL_NOT_BEGUN, CALL_AT_QUEUE, CALL_AT_WORD, CALL_OFF_CPU };

static TAILQ_HEAD(, timed_thread) sleepers = TAILQ_HEAD_INITIALIZER(sleepers);

static int64_t cost_of(enum cost cost) {
    return caches_draw_cost(&timeline.caches, cost);
}

static void spend_in_kernel(struct timed_thread *thread, int64_t duration) {
    thread->clock += duration;
    thread->time_in_kernel += duration;
    thread->overlap = 0;
    timeline.steps++;
}

void kernel_exit(struct timed_thread *thread) {
    if (timeline_is_first(thread)) scheduler_sleep(thread, END_OF_TIME);
}

bool kernel_try_yield(struct timed_thread *thread) {
    if (thread->call_part == CALL_NOT_BEGUN && scheduler_round() > 0) {
        if (!timeline_is_first(thread)) return false;
        thread->call_part = CALL_OFF_CPU;
        if (scheduler_yield(thread)) return false;
    } else if (!timeline_may_run_ahead(thread)) {
        return false;
    }
    thread->call_part = CALL_NOT_BEGUN;
    spend_in_kernel(thread, cost_of(COST_SYSTEM_CALL));
    return true;
}

static void fall_asleep(struct timed_thread *thread, uint64_t deadline_ns, int64_t slack_ns) {
    uint64_t now_ns = kernel_now_ns(thread),
             most_ns = deadline_ns > now_ns ? deadline_ns - now_ns : 0;
    int64_t wakes_at = END_OF_TIME;
    if (most_ns <= (uint64_t)END_OF_TIME / PS_PER_NS / 4)
        wakes_at = thread->clock + ((int64_t)most_ns + slack_ns) * PS_PER_NS;
    thread->call_part = CALL_OFF_CPU;
    scheduler_sleep(thread, wakes_at);
}

static void enter_call(struct timed_thread *thread) {
    spend_in_kernel(thread, cost_of(COST_SYSTEM_CALL) / 2);
    thread->call_part = CALL_AT_QUEUE;
}

static void leave_call(struct timed_thread *thread) {
    spend_in_kernel(thread, cost_of(COST_SYSTEM_CALL) / 2);
    thread->call_part = CALL_NOT_BEGUN;
}

bool kernel_try_sleep(struct timed_thread *thread, const struct operation *sleep) {
    if (thread->call_part == CALL_NOT_BEGUN) enter_call(thread);
    if (thread->call_part != CALL_OFF_CPU) {
        int64_t slack_ns = sleep->mask == SLEEP_WITHOUT_SLACK ? 0 : SIMULATED_TIMER_SLACK_NS;
        if (timeline_is_first(thread)) fall_asleep(thread, sleep->deadline_ns, slack_ns);
        return false;
    }
    leave_call(thread);
    return true;
}

/* The kernel has a queue for each futex word, and callers contend for the line that holds it. */
static bool try_reach_queue(struct timed_thread *thread, const struct operation *call) {
    if (thread->call_part == CALL_NOT_BEGUN) enter_call(thread);
    if (thread->call_part != CALL_AT_QUEUE) return true;
    struct timed_access lock_queue = {TIMED_ATOMIC,
                                      KERNEL_ADDRESSES + (uintptr_t)call->address * LINE_BYTES,
                                      sizeof(uint32_t), call->pc};
    if (!access_try(thread, &lock_queue)) return false;
    thread->call_part = CALL_AT_WORD;
    return true;
}

static void leave_queue(struct timed_thread *thread) {
    TAILQ_REMOVE(&sleepers, thread, among_sleepers);
    thread->sleeps_on = NULL;
}

bool kernel_try_wait(struct timed_thread *thread, struct operation *wait) {
    struct timed_access load = {TIMED_LOAD, (uintptr_t)wait->address, sizeof(uint32_t), wait->pc};
    if (thread->call_part == CALL_OFF_CPU) {
        wait->result = thread->sleeps_on ? WAIT_TIMED_OUT : WAIT_WOKEN;
        if (thread->sleeps_on) leave_queue(thread);
    } else if (!try_reach_queue(thread, wait) || !access_try(thread, &load)) {
        return false;
    } else if (memory_read(wait->address, sizeof(uint32_t)) != (uint32_t)wait->expected) {
        wait->result = WAIT_VALUE_DIFFERS;
    } else if (kernel_now_ns(thread) >= wait->deadline_ns) {
        wait->result = WAIT_TIMED_OUT;
    } else {
        thread->sleeps_on = wait->address;
        thread->wake_mask = wait->mask;
        TAILQ_INSERT_TAIL(&sleepers, thread, among_sleepers);
        fall_asleep(thread, wait->deadline_ns, SIMULATED_TIMER_SLACK_NS);
        return false;
    }
    leave_call(thread);
    return true;
}

/* Joining the queue of a CPU that is busy anyway is no more work than a switch. */
static int64_t cost_of_waking(const struct timed_thread *sleeper) {
    const int64_t *cost = timeline.caches.cost;
    bool is_cheaper = cost[COST_CONTEXT_SWITCH] < cost[COST_WAKE_CALL];
    return cost_of(is_cheaper && !scheduler_wakes_idle_cpu(sleeper) ? COST_CONTEXT_SWITCH
                                                                    : COST_WAKE_CALL);
}

bool kernel_try_wake(struct timed_thread *thread, struct operation *wake) {
    if (!try_reach_queue(thread, wake)) return false;
    wake->result = 0;
    struct timed_thread *next = TAILQ_FIRST(&sleepers);
    while (next && wake->result < wake->operand) {
        struct timed_thread *sleeper = next;
        next = TAILQ_NEXT(sleeper, among_sleepers);
        if (sleeper->sleeps_on != wake->address || !(sleeper->wake_mask & wake->mask)) continue;
        leave_queue(sleeper);
        spend_in_kernel(thread, cost_of_waking(sleeper));
        scheduler_wake(sleeper, thread->clock);
        wake->result++;
    }
    leave_call(thread);
    return true;
}
