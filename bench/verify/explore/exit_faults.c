/* Follows each blocked thread to the one that it waits for, in search of a cycle. */
#include "verify/explore/exit_faults.h"

#include "system/text.h"
#include "verify/explore/execution.h"
#include "verify/explore/steps.h"

enum { NOBODY = MAX_TRACKED_THREADS };

static bool is_blocked(unsigned thread, bool spinners_are_stuck) {
    const struct execution_thread *state = &execution.threads[thread];
    if (state->state == THREAD_ENDED) return false;
    if (state->state == THREAD_SLEEPS) return state->operation->deadline_ns == NEVER;
    return spinners_are_stuck || !execution_can_step(thread);
}

static unsigned awaited_by(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    if (operation->kind == OP_JOIN) return (unsigned)operation->operand;
    if (operation->kind != OP_WAIT && (operation->kind < OP_LOAD || operation->kind > OP_SWAP))
        return NOBODY;
    const struct location *location = execution_location(thread);
    return location && location->is_held ? location->holder : NOBODY;
}

/* Returns zero if the thread is not part of a cycle. */
static unsigned cycle_length(unsigned start, bool spinners_are_stuck) {
    unsigned thread = start;
    for (unsigned length = 1; length <= execution.thread_count; length++) {
        if (thread >= execution.thread_count || !is_blocked(thread, spinners_are_stuck)) break;
        thread = awaited_by(thread);
        if (thread == start) return length;
    }
    return 0;
}

void judge_exit(bool spinners_are_stuck) {
    uintptr_t blocked_pc = 0;
    for (unsigned thread = 0; thread < execution.thread_count && !execution.ending; thread++) {
        const struct operation *operation = execution.threads[thread].operation;
        if (is_blocked(thread, spinners_are_stuck) && operation->kind != OP_JOIN)
            blocked_pc = operation->pc;
        unsigned length = cycle_length(thread, spinners_are_stuck);
        if (length > 0)
            execution_end(ENDING_HANG,
                          text("deadlock: %s %s deadlocked at the exit",
                               text_counted(length, "thread"), length == 1 ? "was" : "were"));
    }
    if (!execution.ending && !execution.abandoned_pc) execution.abandoned_pc = blocked_pc;
}
