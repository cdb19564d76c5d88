/* Hands each operation to `execute`. The thread that runs a section spends its time and fetches its
 * data, and the caller counts it. As in a program, the section's argument travels to that thread
 * whenever it differs from the last, and its result travels back, each in a cache line.
 *
 * A wait is the whole call but for the caller's own section, so it includes those that the caller
 * runs for others. */
#include "kinds/combining/loop.h"

struct call {
    alignas(CLEARANCE) const struct mutex_state *state;
    struct mutex_operation operation;
    bool is_new; /* Only a simulation keeps this. */

    alignas(CLEARANCE) struct section_result result;
    uint64_t section_ns;
    volatile uint64_t runs;
};

/* It is 0 on a thread that the lock has started itself. */
static _Thread_local uint32_t own_number;
static const struct simulated *simulation;

void combining_prepare(struct trial *trial) {
    struct mutex_state *state = trial->state;
    struct call *calls = state->calls = trial_alloc(trial, trial->threads, sizeof *calls);
    for (unsigned i = 0; i < trial->threads; i++) calls[i].state = state;
    state->signals = trial->workers->signals;
}

static void run_real_section(void *argument) {
    struct call *call = argument;
    const struct mutex_state *state = call->state;
    bool is_timed =
        atomic_load_explicit(&state->signals->phase, memory_order_relaxed) != PHASE_COUNTING;
    uint64_t start_ns = is_timed ? now_ns() : 0;
    call->result = real_section(state, call->operation, own_number ? own_number : UINT32_MAX, 0);
    call->section_ns = is_timed ? now_ns() - start_ns : 0;
    call->runs++;
}

/* The simulated calls lie behind the protected data. */
static uintptr_t simulated_address(const struct mutex_state *state, const void *in_call) {
    return simulation->data + state->trial->data_lines * LB_CACHE_LINE + (uintptr_t)in_call -
           (uintptr_t)state->calls;
}

/* An argument that stays the same is soon in every cache. A real core does not wait for the
 * result's line either, but stores into its buffer and goes on to the next section. */
static void run_simulated_section(void *argument) {
    struct call *call = argument;
    const struct mutex_state *state = call->state;
    if (call->is_new) simulation->touch(simulated_address(state, call), sizeof(uint64_t), false);
    call->is_new = false;
    uint64_t start_ns = simulation->now_ns();
    call->result = simulated_section(state, call->operation, simulation);
    call->section_ns = simulation->now_ns() - start_ns;
    simulation->post_store(simulated_address(state, &call->result));
    call->runs++;
}

TIMED_LOOP void pass_operation(const struct mutex_loop *loop, struct call *call) {
    struct mutex_operation last = call->operation, next = loop->operation;
    if (last.cs_steps == next.cs_steps && last.lock == next.lock && last.reads == next.reads &&
        last.stalls == next.stalls)
        return;
    call->operation = next;
    if (!loop->simulated) return;
    call->is_new = true;
    loop->simulated->touch(simulated_address(loop->state, call), sizeof(uint64_t), true);
}

/* A wait that began before the window has no time of its own yet. */
TIMED_LOOP void end_wait(const struct mutex_loop *loop, uint64_t since_ns, uint64_t section_ns) {
    if (since_ns > SINCE_BEFORE_TIMING)
        timed_wait_since(loop->worker, since_ns + section_ns, loop->simulated);
    timed_wait_end(loop->worker, loop->simulated);
}

TIMED_LOOP void run_loop(struct worker *worker, const struct simulated *simulated) {
    struct mutex_loop loop = loop_start(worker, simulated);
    struct call *call = (struct call *)loop.state->calls + worker->index;
    for (uint64_t calls = 1; loop_begin_wait(&loop); calls++) {
        uint64_t since_ns = loop_waiting_since(&loop);
        pass_operation(&loop, call);
        loop.locks->lock.execute(loop_lock(&loop), loop_self(&loop),
                                 simulated ? run_simulated_section : run_real_section,
                                 pointer_after(call, loop.thought));
        uint64_t runs = call->runs;
        if (__builtin_expect(runs != calls, 0)) {
            mutex_violation(worker,
                            runs < calls ? "execute returned before its section had run"
                                         : "a section ran twice",
                            simulated);
            return;
        }
        if (simulated)
            simulated->touch(simulated_address(loop.state, &call->result), sizeof(uint64_t), false);
        end_wait(&loop, since_ns, call->section_ns);
        loop_count(&loop, call->result);
        loop_think(&loop, call->result.value);
    }
}

void combining_run(struct worker *worker) {
    own_number = worker->index + 1;
    run_loop(worker, NULL);
}

void combining_simulate(struct worker *worker, const struct simulated *simulated) {
    simulation = simulated;
    run_loop(worker, simulated);
}
