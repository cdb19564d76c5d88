/* Turns each operation of a fiber into an access or a call of the kernel, and then steps it. */
#include "predict/stepping.h"

#include "predict/accesses.h"
#include "predict/kernel.h"
#include "simulator/fibers.h"
#include "system/child.h"
#include "system/clock.h"

enum { CLOCK_READ_PS = 25 * PS_PER_NS, STEPS_PER_TIMEOUT = 100000, PAUSES_PER_STEP = 8 };

static bool touches_memory(const struct operation *operation) {
    return operation->kind <= OP_SWAP;
}

static enum access_kind access_kind_of(const struct operation *operation) {
    switch (operation->kind) {
    case OP_READ: return TIMED_PLAIN_READ;
    case OP_LOAD: return TIMED_LOAD;
    case OP_WRITE: return TIMED_STORE;
    case OP_STORE: return operation->order >= ORDER_SEQ_CST ? TIMED_ATOMIC : TIMED_STORE;
    default: return TIMED_ATOMIC;
    }
}

static bool try_spend(struct timed_thread *thread, int64_t duration) {
    if (!timeline_may_run_ahead(thread)) return false;
    thread->clock += duration;
    thread->overlap = 0;
    timeline.steps++;
    return true;
}

/* Call this for an operation that does not touch memory. */
static bool try_call(struct timed_thread *thread, struct operation *operation) {
    switch (operation->kind) {
    case OP_PAUSE: return try_spend(thread, timeline.caches.cost[COST_PAUSE]);
    case OP_CLOCK: spin_forget(&thread->spin); return try_spend(thread, CLOCK_READ_PS);
    case OP_FENCE:
        if (operation->order < ORDER_SEQ_CST) return true;
        return try_spend(thread, timeline.caches.cost[COST_ATOMIC]);
    case OP_YIELD: return kernel_try_yield(thread);
    case OP_SLEEP: return kernel_try_sleep(thread, operation);
    case OP_WAIT: return kernel_try_wait(thread, operation);
    case OP_WAKE: return kernel_try_wake(thread, operation);
    case OP_END: kernel_exit(thread); return false;
    case OP_OWN: timeline.steps++; return timeline_is_first(thread);
    default: return true;
    }
}

void step_charge_pauses(struct timed_thread *thread) {
    if (fiber_world.counted_pauses == 0) return;
    thread->clock += fiber_world.counted_pauses * timeline.caches.cost[COST_PAUSE];
    thread->overlap = 0;
    timeline.steps += fiber_world.counted_pauses / PAUSES_PER_STEP;
    fiber_world.counted_pauses = 0;
}

static void step(struct timed_thread *thread) {
    fiber_world.now_ns = kernel_now_ns(thread);
    fiber_step(thread->index);
    step_charge_pauses(thread);
}

/* The lock's own next instruction makes such a write, so only memory can tell what it wrote. */
static bool hides_its_value(const struct operation *operation) {
    return operation->kind != OP_READ && operation->kind != OP_LOAD &&
           operation->kind != OP_WRITE && operation->origin >= ORIGIN_PLAIN &&
           operation->size <= sizeof(memory_value);
}

static bool will_change_memory(const struct operation *operation) {
    if (operation->kind == OP_READ || operation->kind == OP_LOAD) return false;
    if (operation->kind == OP_WRITE || operation->size > sizeof(memory_value)) return true;
    memory_value old = memory_read(operation->address, operation->size);
    if (operation->kind == OP_SWAP) return old == operation->expected && old != operation->operand;
    if (operation->kind == OP_STORE || operation->update == UPDATE_EXCHANGE)
        return old != operation->operand;
    if (operation->update == UPDATE_OR) return (old | operation->operand) != old;
    if (operation->update == UPDATE_AND) return (old & operation->operand) != old;
    return operation->update == UPDATE_NAND || operation->operand != 0;
}

/* The step runs the thread on to its next operation, which replaces this one. */
static void step_over_hidden_write(struct timed_thread *thread, const struct operation *write) {
    const void *address = write->address;
    size_t size = write->size;
    int64_t time = thread->clock;
    memory_value old = memory_read(address, size);
    step(thread);
    if (memory_read(address, size) != old) access_changed(thread, (uintptr_t)address, size, time);
}

/* Carries the operation out and steps the thread, or returns false if the thread must stop. */
static bool try_step(struct timed_thread *thread, struct operation *operation) {
    if (touches_memory(operation)) {
        struct timed_access access = {access_kind_of(operation), (uintptr_t)operation->address,
                                      operation->size, operation->pc, operation->pc != 0};
        if (!access_try(thread, &access)) return false;
        if (hides_its_value(operation)) {
            step_over_hidden_write(thread, operation);
            return true;
        }
        if (will_change_memory(operation))
            access_changed(thread, access.address, access.size, thread->clock);
    } else if (!try_call(thread, operation)) {
        return false;
    }
    step(thread);
    return true;
}

/* A trial may take as long as it needs. Only code that the simulator cannot interrupt times out. */
static void extend_timeout(void) {
    static uint64_t due_at_step;
    if (timeline.steps < due_at_step) return;
    due_at_step = timeline.steps + STEPS_PER_TIMEOUT;
    child_set_timeout(20 * SECOND);
}

const struct operation *step_until(int64_t end) {
    for (struct timed_thread *thread = timeline_next(end); thread; thread = timeline_next(end)) {
        struct operation *operation = fiber_operation(thread->index);
        do {
            if (operation->kind == OP_FAIL || operation->kind == OP_UNSUPPORTED) return operation;
            extend_timeout();
        } while (try_step(thread, operation));
    }
    return NULL;
}
