/* Ends executions, and records their steps. */
#include "verify/explore/execution.h"

/* Of a thread's further steps that change nothing, the trace leaves out those that it has. */
enum { IDLE_STEPS_ALWAYS_KEPT = 6, STEPS_LOOKED_BACK = 128 };

struct execution execution;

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

void execution_announce_waiting(unsigned thread) {
    if (execution.threads[thread].wrote && execution.subject->on_waiting)
        execution.subject->on_waiting(thread);
}
