/* Begins executions, and carries out the steps that are not accesses or futex calls. */
#include "verify/explore/steps.h"

#include "system/text.h"
#include "verify/explore/heap_faults.h"
#include "verify/explore/stack_faults.h"

void execution_begin(const struct subject *subject, enum memory_model memory) {
    execution.subject = subject;
    execution.memory = memory;
    execution.thread_count = execution.current = 0;
    execution.changes = execution.progress = execution.trace.count = 0;
    execution.exited = execution.has_called_wake = false;
    execution.ending = ENDING_NONE;
    execution.trace.last_stale.pc = 0;
    fiber_world.now_ns = 0;
    graph_reset();
    shadow_reset();
    heap_forget_blocks();
    subject->begin();
}

static unsigned reserve_thread(void) {
    unsigned thread = execution.thread_count++;
    execution.threads[thread] = (struct execution_thread){fiber_operation(thread)};
    if (execution.memory == MEMORY_UNTRACKED) return thread;
    graph_start_thread(thread);
    stack_forget_thread(thread);
    return thread;
}

void execution_add_thread(void) {
    execution_arrive(reserve_thread());
}

static void record_simply(unsigned thread, memory_value after, bool changes) {
    const struct operation *operation = execution.threads[thread].operation;
    execution_record(thread,
                     (struct step){.kind = operation->kind,
                                   .order = operation->order,
                                   .pc = operation->pc,
                                   .after = after},
                     changes);
}

static void spawn(unsigned thread, struct operation *operation) {
    if (execution.thread_count == MAX_TRACKED_THREADS) {
        execution_end(ENDING_UNSUPPORTED, "it starts over 15 threads");
        return;
    }
    unsigned child = reserve_thread();
    record_simply(thread, child, true);
    graph_order_after(child, thread);
    execution.current = child;
    fiber_start_spawned(child, operation);
    execution.current = thread;
    execution_arrive(child);
    execution.enabled[execution.enabled_count++] = child;
    operation->result = child;
}

static void join(unsigned thread, const struct operation *operation) {
    unsigned joined = (unsigned)operation->operand;
    record_simply(thread, joined, true);
    if (joined < execution.thread_count)
        graph_order_after(thread, joined);
    else
        execution_end(ENDING_VIOLATION, "it joins a thread that was never started");
}

static void exit_program(unsigned thread, unsigned code) {
    execution_note(thread, "is about to end the program");
    execution.exited = true;
    execution.threads[thread].state = THREAD_ENDED;
    if (code != 0) execution_end(ENDING_VIOLATION, text("it exits with code %u", code));
}

static void step_otherwise(unsigned thread, struct operation *operation, uint64_t variant) {
    switch (operation->kind) {
    case OP_FENCE:
        if (execution.memory == MEMORY_C11 && operation->order != ORDER_RELAXED)
            graph_add_fence(thread, operation->order);
        record_simply(thread, 0, false);
        break;
    case OP_PAUSE:
    case OP_YIELD:
    case OP_SLEEP:
        if (operation->pc) execution_announce_waiting(thread);
        record_simply(thread, 0, false);
        break;
    case OP_CLOCK: execution_record(thread, (struct step){.kind = OP_PAUSE}, false); break;
    case OP_ALLOCATE:
        if (execution.memory != MEMORY_UNTRACKED) heap_add_block(thread, operation);
        break;
    case OP_SPAWN: spawn(thread, operation); break;
    case OP_JOIN: join(thread, operation); break;
    case OP_EXIT: exit_program(thread, (unsigned)operation->operand); return;
    case OP_FAIL: execution_end(ENDING_VIOLATION, operation->message); return;
    case OP_UNSUPPORTED: execution_end(ENDING_UNSUPPORTED, operation->message); return;
    default:
        execution.threads[thread].wrote = false;
        operation->result = variant;
        if (execution.subject->serve) execution.subject->serve(thread, operation);
    }
    if (!execution.ending && execution.threads[thread].state != THREAD_ENDED)
        execution_resume(thread);
}

bool execution_step(unsigned thread, struct decision decision) {
    struct operation *operation = execution.threads[thread].operation;
    execution.current = thread;
    execution.enabled_count = 0;
    if (graph.count >= MAX_EVENTS) {
        execution_end(ENDING_UNSUPPORTED, "one run takes over 400,000 atomic operations");
        return true;
    }
    switch (operation->kind) {
    case OP_READ:
    case OP_WRITE:
    case OP_FREE: step_plain_access(thread); return true;
    case OP_LOAD:
    case OP_STORE:
    case OP_UPDATE:
    case OP_SWAP: return step_atomic_access(thread, decision);
    case OP_WAIT: return step_wait(thread, decision);
    case OP_WAKE: step_wake(thread, decision.variant); return true;
    default: step_otherwise(thread, operation, decision.variant); return true;
    }
}
