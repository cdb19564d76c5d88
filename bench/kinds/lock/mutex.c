/* Holds the parts of the `mutex` workload's loops that are kept out of line. */
#include "kinds/lock/mutex.h"

/* As in a real trial, all lines are used at the start, and the first again at the end. A writer
 * reads each line before it writes, but a real core gets both rights for the wait of one transfer.
 * Inlined, its frame would lengthen every fingerprint of a waiter. */
struct section_result simulated_section(const struct mutex_state *state,
                                        struct mutex_operation operation,
                                        const struct simulated *simulated) {
    bool writes = !operation.reads, has_data = state->lines > 0;
    bool shares_line = state->shares_line && has_data;
    bool holds_lock = writes || !state->reads_optimistically;
    struct mutex_data *data = mutex_data_of(state, operation.lock);
    struct holders *holders = &state->holders[operation.lock];
    const char *overlap = holds_lock ? holders_enter(holders, operation.reads, 1) : NULL;
    if (overlap && has_data) simulated->violation(overlap);
    uint64_t stamp = data->stamp, runner = simulated->thread() + 1;
    struct section_result result = {.changes_owner = writes && stamp >> 32 != runner,
                                    .saw_two_states =
                                        !holds_lock && has_data && holders->readers_and_writers};
    if (writes) data->stamp = stamp_after(stamp, runner);
    uintptr_t lines = simulated->data + operation.lock * state->lines * LB_CACHE_LINE,
              first = lines;
    if (shares_line) {
        first = (uintptr_t)lock_at(&state->trial->locks, operation.lock) + SHARED_LINE_OFFSET;
        simulated->touch(first, sizeof(uint64_t), writes);
    }
    if (state->lines > shares_line)
        simulated->touch(lines, (state->lines - shares_line) * LB_CACHE_LINE, writes);
    if (operation.stalls) simulated->sleep_ns(state->stall_ns);
    simulated->work(operation.cs_steps, has_data);
    simulated->touch(first, has_data ? sizeof(uint64_t) : 0, writes);
    if (holds_lock)
        holders_leave(holders, operation.reads);
    else
        result.saw_change = has_data && data->stamp != stamp;
    return result;
}

void mutex_violation(struct worker *worker, const char *words, const struct simulated *simulated) {
    struct mutex_state *state = worker->trial->state;
    if (simulated) simulated->violation(words);
    if (worker->violations++ == 0) state->violation = words;
}
