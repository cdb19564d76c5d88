/* Steps through plain accesses, fences, pauses, sleeps and the subject's own steps. */
#include "verify/explore/local_steps.h"

#include "verify/explore/choices.h"
#include "verify/explore/steps.h"

enum { FIRST_LOOP_CHECK = 1024, MOST_LOCAL_STEPS = 4000000 };

static bool has_effect(unsigned thread, const struct operation *operation) {
    if (operation->kind == OP_WRITE) return !fiber_stack_holds(thread, operation->address);
    return operation->kind != OP_READ && (operation->kind < OP_FENCE || operation->kind > OP_CLOCK);
}

/* An endless loop is found as Brent's algorithm finds a cycle. */
struct local_outcome run_local_steps(unsigned thread, struct local_state *state,
                                     struct search *search) {
    const struct operation *operation = execution.threads[thread].operation;
    struct local_outcome outcome = {0};
    uint64_t remembered = 0;
    for (uint32_t steps = 0; !execution.ending && !is_choice_point(thread); steps++) {
        if (!execution_can_step(thread)) break;
        if (steps >= FIRST_LOOP_CHECK) {
            uint64_t fingerprint = coarse_clock_fingerprint(&state->clock, thread);
            if (steps == MOST_LOCAL_STEPS) search->cut_pc = operation->pc;
            if (steps == MOST_LOCAL_STEPS) state->stop = STOP_CUT;
            if (fingerprint == remembered) state->stop = STOP_ENDLESS;
            if (state->stop) break;
            if ((steps & (steps - 1)) == 0) remembered = fingerprint;
        }
        if (has_effect(thread, operation)) {
            outcome.had_effect = true;
            remembered = 0;
        }
        outcome.left_call |= operation->kind == OP_OWN;
        outcome.read_memory |=
            operation->kind == OP_READ && !fiber_stack_holds(thread, operation->address);
        if (operation->kind == OP_CLOCK) search->clock_pc = operation->pc;
        coarse_clock_prepare(&state->clock, thread);
        execution_step(thread, (struct decision){0});
    }
    return outcome;
}
