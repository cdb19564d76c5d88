/* Futex waits and wakes, ordered as Linux orders them. A waiter joins the word's queue, passes a
 * full fence, and reads the word. A waker passes a full fence and looks at the queue. The queue is
 * a location of its own, which each of them updates. */
#include "verify/explore/accesses.h"

#include "verify/explore/memory/seq_cst.h"

static bool is_tracked(void) {
    return execution.memory != MEMORY_UNTRACKED;
}

static void update_queue(unsigned thread, void *word) {
    struct location *queue = shadow_queue(word);
    if (!execution_check_shadow()) return;
    struct event *event = graph_add_access(thread, queue->newest, true, true, ORDER_RELAXED);
    event->value = 0;
    event->kind = OP_WAKE;
}

static void return_from_wait(unsigned thread, enum wait_result result, const char *words) {
    struct execution_thread *state = &execution.threads[thread];
    const struct operation *operation = state->operation;
    if (words)
        execution_record(thread, (struct step){.kind = OP_OWN, .words = words, .pc = operation->pc},
                         false);
    state->state = THREAD_RUNS;
    state->operation->result = result;
    execution_resume(thread);
}

/* A wait that finds another value leaves no trace in the queue. */
static struct event *read_word(unsigned thread, struct decision decision, bool sleeps) {
    const struct operation *operation = execution.threads[thread].operation;
    struct graph_mark mark;
    graph_set_mark(&mark, thread);
    if (sleeps) update_queue(thread, operation->address);
    graph_add_fence(thread, ORDER_SEQ_CST);
    if (graph_may_read(thread, decision.write)) {
        enum order order = execution.memory == MEMORY_SC ? ORDER_SEQ_CST : ORDER_RELAXED;
        struct event *event = graph_add_access(thread, decision.write, true, false, order);
        event->pc = operation->pc;
        event->kind = OP_WAIT;
        event->origin = operation->origin;
        if (decision.is_known_allowed || seq_cst_allows(event)) return event;
    }
    graph_undo(&mark);
    return NULL;
}

static bool begin_wait(unsigned thread, struct decision decision) {
    const struct operation *operation = execution.threads[thread].operation;
    struct step step = {.kind = OP_WAIT, .address = operation->address, .pc = operation->pc};
    if (is_tracked()) {
        struct location *location = execution_location(thread);
        if (!location) return true;
        if (!decision.write) decision.write = location->newest;
        step.before = execution_value(operation, decision.write);
        step.event = read_word(thread, decision, step.before == operation->expected);
        if (!step.event) return false;
    } else {
        step.before = memory_read(operation->address, operation->size);
    }
    step.after = step.before;
    step.failed = step.before != operation->expected;
    execution_announce_waiting(thread);
    execution_record(thread, step, false);
    if (step.failed)
        return_from_wait(thread, WAIT_VALUE_DIFFERS, NULL);
    else
        execution.threads[thread].state = THREAD_SLEEPS;
    return true;
}

/* An odd variant makes a spurious return one with EINTR. */
bool step_wait(unsigned thread, struct decision decision) {
    const struct execution_thread *state = &execution.threads[thread];
    if (state->state == THREAD_WOKEN) {
        return_from_wait(thread, WAIT_WOKEN, NULL);
    } else if (state->state == THREAD_SLEEPS) {
        if (is_tracked()) update_queue(thread, state->operation->address);
        return_from_wait(thread, WAIT_TIMED_OUT, "times out");
    } else if (decision.spurious && state->operation->is_interruptible && decision.variant % 2) {
        return_from_wait(thread, WAIT_INTERRUPTED, "is INTERRUPTED in a wait by a signal (EINTR)");
    } else if (decision.spurious) {
        return_from_wait(thread, WAIT_WOKEN, "returns from a wait for no reason, as it may");
    } else {
        return begin_wait(thread, decision);
    }
    return true;
}

static unsigned find_sleepers(const struct operation *wake, unsigned *sleepers) {
    unsigned count = 0;
    for (unsigned place = 0; place < execution.thread_count; place++) {
        unsigned thread = execution_thread_at(place);
        const struct execution_thread *state = &execution.threads[thread];
        if (state->state == THREAD_SLEEPS && state->operation->address == wake->address &&
            state->operation->mask & wake->mask && state->operation->is_shared == wake->is_shared)
            sleepers[count++] = thread;
    }
    return count;
}

uint64_t execution_wake_variants(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    unsigned sleepers[MAX_EXPLORED_THREADS], count = find_sleepers(operation, sleepers);
    uint64_t variants = 1;
    for (unsigned i = 0; operation->operand < count && i < operation->operand; i++)
        variants *= count - i;
    return variants;
}

void step_wake(unsigned thread, uint64_t variant) {
    struct operation *operation = execution.threads[thread].operation;
    unsigned sleepers[MAX_EXPLORED_THREADS], count = find_sleepers(operation, sleepers);
    if (is_tracked()) {
        graph_add_fence(thread, ORDER_SEQ_CST);
        update_queue(thread, operation->address);
    }
    while (count > 0 && execution.enabled_count < operation->operand) {
        unsigned *picked = &sleepers[variant % count], woken = *picked;
        variant /= count;
        *picked = sleepers[--count];
        execution.threads[woken].state = THREAD_WOKEN;
        execution.enabled[execution.enabled_count++] = woken;
        if (is_tracked()) graph_order_after(woken, thread);
    }
    operation->result = execution.enabled_count;
    execution.has_called_wake |= operation->pc != 0;
    execution_record(thread,
                     (struct step){.kind = OP_WAKE,
                                   .address = operation->address,
                                   .pc = operation->pc,
                                   .after = operation->result},
                     operation->result > 0);
    execution_resume(thread);
}
