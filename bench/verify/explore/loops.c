/* Compares each thread's fingerprint with the one after its first turn of the watch. */
#include "verify/explore/loops.h"

#include "verify/explore/execution.h"

static struct watched {
    uint64_t fingerprint;
    bool had_turn, came_back, waits, reads_clock;
} watched[MAX_EXPLORED_THREADS];
static uint64_t plain_writes;

void loops_begin_watch(void) {
    memset(watched, 0, execution.thread_count * sizeof *watched);
    plain_writes = execution.plain_writes;
}

void loops_note_turn(unsigned thread, enum operation_kind kind) {
    struct watched *state = &watched[thread];
    if (!state->had_turn)
        state->fingerprint = fiber_fingerprint(thread);
    else if (!state->came_back)
        state->came_back = fiber_fingerprint(thread) == state->fingerprint;
    state->had_turn = true;
    state->reads_clock |= kind == OP_CLOCK;
    state->waits |= kind >= OP_PAUSE && kind <= OP_WAIT;
}

bool loops_had_turn(unsigned thread) {
    return watched[thread].had_turn;
}

enum looping loops_verdict(unsigned thread) {
    const struct watched *state = &watched[thread];
    if (state->came_back && !state->reads_clock && plain_writes == execution.plain_writes)
        return LOOPS_EXACTLY;
    return state->waits ? LOOPS_WAITING : LOOPS_WORKING;
}
