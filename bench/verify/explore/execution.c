/* Begins and ends executions, and carries out the steps that are not accesses or futex calls. */
#include "verify/explore/execution.h"

#include "simulator/library.h"
#include "system/text.h"
#include "verify/explore/accesses.h"
#include "verify/explore/heap_faults.h"
#include "verify/explore/stack_faults.h"

/* Of a thread's further steps that change nothing, the trace leaves out those that it has. */
enum { IDLE_STEPS_ALWAYS_KEPT = 6, STEPS_LOOKED_BACK = 128 };

struct execution execution;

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

void execution_end(enum ending ending, const char *why) {
    if (execution.ending) return;
    execution.ending = ending;
    execution.why = why;
}

void execution_check_time(void) {
    if (execution.may_go_on && !execution.may_go_on()) execution_end(ENDING_OUT_OF_TIME, NULL);
}

void execution_end_in_race(enum ending ending, struct race race) {
    if (!execution.ending) execution.race = race;
    execution_end(ending, NULL);
}

bool execution_check_shadow(void) {
    switch (shadow_problem) {
    case SHADOW_FINE: return true;
    case SHADOW_LEARNED: execution_end(ENDING_RESTART, NULL); break;
    case SHADOW_TOO_WIDE:
        execution_end(ENDING_UNSUPPORTED, "its atomic accesses overlap across over 16 bytes");
        break;
    case SHADOW_FULL:
        execution_end(ENDING_UNSUPPORTED, "it touches more memory than can be tracked");
        break;
    }
    return false;
}

static bool can_be_atomic(const struct operation *operation) {
    uint32_t size = operation->size;
    return size <= sizeof(memory_value) && (size & (size - 1)) == 0 &&
           (uintptr_t)operation->address % size == 0;
}

/* libstdc++'s notify looks for waiters with no fence after the caller's store. The standard
 * promises that no wake-up is lost there, and a lock is not to blame for its library, so it gets
 * one. */
static void adjust_operation(struct operation *operation) {
    if (operation->kind > OP_SWAP || execution.memory == MEMORY_UNTRACKED) return;
    if (operation->kind <= OP_WRITE) {
        if (!lesson_applies(LESSON_RACY, operation->address, operation->size) ||
            !can_be_atomic(operation))
            return;
        operation->kind = operation->kind == OP_READ ? OP_LOAD : OP_STORE;
    }
    if (operation->origin == ORIGIN_VOLATILE && !execution.volatile_pc)
        execution.volatile_pc = operation->pc;
    if (execution.memory == MEMORY_SC)
        operation->order = operation->failure_order = ORDER_SEQ_CST;
    else if (operation->kind == OP_LOAD && library_is_atomic_wait_table(operation->address))
        operation->order = ORDER_FULL;
}

static void arrive(unsigned thread) {
    struct operation *operation = execution.threads[thread].operation;
    execution.threads[thread].written_order = operation->order;
    adjust_operation(operation);
    if (operation->kind == OP_END) execution.threads[thread].state = THREAD_ENDED;
}

void execution_resume(unsigned thread) {
    execution.steps++;
    uint64_t progress = execution.progress;
    fiber_step(thread);
    if (execution.memory != MEMORY_UNTRACKED)
        stack_note_depth(thread, execution.progress != progress);
    arrive(thread);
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
    arrive(reserve_thread());
}

static bool is_repeat(const struct step *step) {
    const struct trace *trace = &execution.trace;
    for (uint64_t back = 1; back <= STEPS_LOOKED_BACK && back <= trace->count; back++) {
        const struct step *earlier = &trace->steps[(trace->count - back) % TRACE_LENGTH];
        if (earlier->changes != step->changes) return false;
        if (earlier->pc == step->pc && earlier->thread == step->thread &&
            earlier->address == step->address && earlier->before == step->before)
            return true;
    }
    return false;
}

/* Looking back would take too long among the many threads of an execution that is not tracked, and
 * no load is stale there. */
void execution_trace(unsigned thread, struct step step) {
    step.thread = (uint16_t)thread;
    step.changes = (uint32_t)execution.changes;
    if (execution.threads[thread].idle <= IDLE_STEPS_ALWAYS_KEPT ||
        (execution.memory != MEMORY_UNTRACKED && !is_repeat(&step)))
        trace_add(&execution.trace, step);
}

void execution_record(unsigned thread, struct step step, bool changes) {
    struct execution_thread *state = &execution.threads[thread];
    execution.changes += changes;
    state->idle = state->last_seen == execution.changes ? state->idle + 1 : 0;
    state->last_seen = execution.changes;
    if (step.kind != OP_PAUSE) execution_trace(thread, step);
}

void execution_note(unsigned thread, const char *words) {
    execution_record(thread, (struct step){.kind = OP_OWN, .words = words}, true);
}

bool execution_can_step(unsigned thread) {
    const struct execution_thread *state = &execution.threads[thread];
    if (state->state == THREAD_ENDED || state->state == THREAD_SLEEPS) return false;
    if (state->operation->kind != OP_JOIN) return true;
    unsigned joined = (unsigned)state->operation->operand;
    return joined >= execution.thread_count || execution.threads[joined].operation->kind == OP_END;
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
    arrive(child);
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

void execution_announce_waiting(unsigned thread) {
    if (execution.threads[thread].wrote && execution.subject->on_waiting)
        execution.subject->on_waiting(thread);
}

static void step_otherwise(unsigned thread, struct operation *operation) {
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
    default: step_otherwise(thread, operation); return true;
    }
}
