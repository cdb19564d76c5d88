/* Carries out accesses to memory. Between steps, real memory holds each location's newest write.
 * For a step that reads or follows an older one, it holds that one for the time of the step. */
#include "verify/explore/accesses.h"

#include "simulator/library.h"
#include "verify/explore/heap_faults.h"
#include "verify/explore/memory/orders.h"
#include "verify/explore/memory/seq_cst.h"
#include "verify/explore/stack_faults.h"

static bool can_be_atomic(const struct operation *operation) {
    uint32_t size = operation->size;
    return size <= sizeof(memory_value) && (size & (size - 1)) == 0 &&
           (uintptr_t)operation->address % size == 0;
}

bool execution_is_racy(const struct operation *operation) {
    return lesson_applies(LESSON_RACY, operation->address, operation->size) &&
           can_be_atomic(operation);
}

/* libstdc++'s notify looks for waiters with no fence after the caller's store. The standard
 * promises that no wake-up is lost there, and a lock is not to blame for its library, so it gets
 * one. */
static void adjust_operation(struct operation *operation) {
    if (operation->kind > OP_SWAP || execution.memory == MEMORY_UNTRACKED) return;
    if (operation->kind <= OP_WRITE) {
        if (!execution_is_racy(operation)) return;
        operation->kind = operation->kind == OP_READ ? OP_LOAD : OP_STORE;
    }
    if (operation->origin == ORIGIN_VOLATILE && !execution.volatile_pc)
        execution.volatile_pc = operation->pc;
    if (execution.memory == MEMORY_SC)
        operation->order = operation->failure_order = ORDER_SEQ_CST;
    else if (operation->kind == OP_LOAD && library_is_atomic_wait_table(operation->address))
        operation->order = ORDER_FULL;
}

void execution_arrive(unsigned thread) {
    struct operation *operation = execution.threads[thread].operation;
    execution.threads[thread].written_order = operation->order;
    if (order_table && execution.memory == MEMORY_C11) orders_arrive(thread, operation);
    adjust_operation(operation);
    if (operation->kind == OP_END) execution.threads[thread].state = THREAD_ENDED;
}

void execution_resume(unsigned thread) {
    execution.steps++;
    if (execution.on_resume) execution.on_resume(thread);
    uint64_t progress = execution.progress;
    if (order_table && execution.memory == MEMORY_C11) orders_leave(thread);
    fiber_step(thread);
    if (execution.memory != MEMORY_UNTRACKED)
        stack_note_depth(thread, execution.progress != progress);
    execution_arrive(thread);
}

struct location *execution_location(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    execution.current = thread;
    struct location *location = shadow_location(operation->address, operation->size);
    return execution_check_shadow() ? location : NULL;
}

memory_value execution_value(const struct operation *operation, const struct event *write) {
    const struct location *location = write->location;
    if (location->size == operation->size) return write->value;
    return memory_read((const char *)&write->value +
                           ((char *)operation->address - location->address),
                       operation->size);
}

static bool would_write(const struct operation *operation, memory_value found) {
    if (operation->kind == OP_SWAP) return found == operation->expected && !operation->fails;
    return operation->kind == OP_STORE || operation->kind == OP_UPDATE;
}

unsigned execution_candidates(unsigned thread, struct location *location, struct event **writes,
                              unsigned most) {
    unsigned count = 0;
    for (struct event *write = location->newest; count < most; write = write->older) {
        writes[count++] = write;
        if (graph_has_seen(thread, write)) break;
    }
    return count;
}

/* In a lock, the first race on some bytes starts the execution again with them as relaxed atomics.
 * While other orders are tried, it fails instead. */
static void check_access(struct access access, size_t size) {
    heap_check_access(access, size);
    stack_check_access(access);
    if (execution.ending) return;
    const struct access *other = shadow_access(access, size);
    if (!other) {
        if (shadow_problem) execution_check_shadow();
        return;
    }
    struct race race = {*other, access,
                        other->address > access.address ? other->address : access.address};
    if (other->kind == OP_FREE || access.kind == OP_FREE) {
        execution_end_in_race(ENDING_USE_AFTER_FREE, race);
    } else if (execution.subject->is_program || order_table) {
        execution_end_in_race(ENDING_RACE, race);
    } else {
        if (!execution.tolerated_race.later.pc) execution.tolerated_race = race;
        if (lesson_learn(LESSON_RACY, access.address, size))
            execution_end(ENDING_RESTART, NULL);
        else if (execution_check_shadow())
            execution.ignored_wide_race = true;
    }
}

static struct step step_of(const struct operation *operation) {
    return (struct step){.kind = operation->kind,
                         .origin = operation->origin,
                         .order = operation->order,
                         .address = operation->address,
                         .pc = operation->pc};
}

void step_plain_access(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    if (operation->kind != OP_READ && !fiber_stack_holds(thread, operation->address)) {
        unsigned owner = 0;
        execution.plain_writes++;
        if (!execution.has_own_work && operation->kind == OP_WRITE)
            execution.has_own_work = !fiber_owning(operation->address, &owner);
        execution_trace(thread, step_of(operation));
    }
    if (execution.memory == MEMORY_UNTRACKED) {
        execution_resume(thread);
        return;
    }
    struct access access = {operation->pc, graph_plain_access(thread), (uint8_t)thread,
                            operation->kind, operation->address};
    size_t size = operation->size;
    check_access(access, size);
    if (execution.ending) return;
    heap_before_plain_access(access, size);
    execution_resume(thread);
    heap_after_plain_access(access, size);
}

/* A store to a part of a location keeps the rest, so it reads as a read-modify-write does. */
static struct event *add_events(unsigned thread, const struct operation *operation,
                                struct decision decision, bool writes) {
    struct event *base = decision.write;
    enum order order =
        operation->kind == OP_SWAP && !writes ? operation->failure_order : operation->order;
    bool is_fence = order == ORDER_FULL, must_check = base->newer && !decision.is_known_allowed;
    bool reads = operation->kind != OP_STORE || base->location->size != operation->size;
    if (writes && graph_is_taken(base)) return NULL;
    struct graph_mark mark;
    if (must_check) graph_set_mark(&mark, thread);
    if (is_fence) graph_add_fence(thread, ORDER_SEQ_CST);
    struct event *event = NULL;
    if (!must_check || !is_fence || graph_may_read(thread, base))
        event = graph_add_access(thread, base, reads, writes, is_fence ? ORDER_SEQ_CST : order);
    if (must_check && (!event || !seq_cst_allows(event))) {
        graph_undo(&mark);
        return NULL;
    }
    event->pc = operation->pc;
    event->kind = operation->kind;
    event->origin = operation->origin;
    if (is_fence) graph_add_fence(thread, ORDER_SEQ_CST);
    return event;
}

static void run_access(unsigned thread, struct step *step) {
    struct execution_thread *state = &execution.threads[thread];
    uint32_t size = state->operation->size;
    step->before = step->after = memory_read(step->address, size);
    bool writes = would_write(state->operation, step->before);
    step->failed = step->kind == OP_SWAP && !writes;
    if (step->failed) step->order = state->operation->failure_order;
    state->wrote |= writes;
    execution.has_own_work |= writes && step->pc && step->origin != ORIGIN_LIBRARY;
    execution_resume(thread);
    if (writes) step->after = memory_read(step->address, size);
    execution_record(thread, *step, step->after != step->before);
}

/* A stand-in takes a lock by acquiring its word at zero, and gives it up by a release. */
static void note_holder(unsigned thread, const struct event *base) {
    enum order order = execution.threads[thread].written_order;
    if (order_releases(order)) base->location->is_held = false;
    if (order != ORDER_ACQUIRE || base->value != 0) return;
    base->location->is_held = true;
    base->location->holder = (uint8_t)thread;
}

/* A stand-in may look at a barrier or a condition variable that POSIX already lets others destroy,
 * so its loads cannot race. */
bool step_atomic_access(unsigned thread, struct decision decision) {
    struct operation *operation = execution.threads[thread].operation;
    struct step step = step_of(operation);
    operation->fails = decision.spurious;
    if (execution.memory == MEMORY_UNTRACKED) {
        run_access(thread, &step);
        return true;
    }
    struct location *location =
        decision.write ? decision.write->location : execution_location(thread);
    if (!location) return true;
    if (!decision.write) decision.write = location->newest;
    bool writes = would_write(operation, execution_value(operation, decision.write));
    struct event *event = add_events(thread, operation, decision, writes);
    if (!event) return false;
    struct access access = {step.pc, event->tick, (uint8_t)thread, writes ? step.kind : OP_LOAD,
                            step.address};
    if (writes || operation->origin != ORIGIN_LIBRARY) check_access(access, operation->size);
    bool is_exchange = operation->kind == OP_UPDATE && operation->update == UPDATE_EXCHANGE;
    if (operation->kind != OP_STORE && !is_exchange && operation->origin <= ORIGIN_LIBRARY)
        heap_check_atomic_read(access, decision.write);
    if (execution.ending) return true;
    if (writes && operation->origin == ORIGIN_LIBRARY) note_holder(thread, decision.write);
    bool is_newest = location->newest == (writes ? event : decision.write);
    if (!is_newest) memory_write(location->address, location->size, decision.write->value);
    step.event = event;
    step.thread = (uint16_t)thread;
    if (!is_newest && !writes) execution.trace.last_stale = step;
    run_access(thread, &step);
    if (writes) event->value = memory_read(location->address, location->size);
    if (!is_newest) memory_write(location->address, location->size, location->newest->value);
    return true;
}
