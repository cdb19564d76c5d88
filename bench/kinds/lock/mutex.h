/* The parts from which the `mutex` workload's loops are made. A lock, a combining lock and a lock
 * with optimistic reads each have a loop, and all face the same operations on the same data. */
#pragma once
#include "kinds/lock/body.h"
#include "record/roles.h"
#include "system/random.h"
#include "system/work.h"
#include "workloads/draws.h"
#include "workloads/workload.h"

/* This holds everything about one operation that is left to chance. */
struct mutex_operation {
    uint64_t cs_steps, think_steps;
    uint32_t lock;
    bool reads, stalls;
};

struct mutex_data {
    uint64_t value;
    /* The upper half is the last writer's number, and the lower half counts the writes. Each
     * further line of the data has that count too. */
    uint64_t stamp;
};

/* With --layout=same, the protected data starts this far into the lock's cache line. */
enum { SHARED_LINE_OFFSET = LB_CACHE_LINE - sizeof(struct mutex_data) };

struct role_work {
    uint64_t cs_steps, think_steps, read_bound;
};

struct mutex_state {
    const struct trial *trial;
    char *data, *more_lines; /* These belong to the first lock. */
    size_t data_stride, lines_stride, lines;
    uint32_t lock_count;
    struct alias_slot *choice;
    uint64_t stall_ns, stall_bound;
    bool varied; /* Some setting, or the lock, needs more than the plain loop. */
    bool has_reads, reads_optimistically;
    struct role_work roles[MAX_ROLES];
    uint32_t cs_factors[LENGTH_FACTORS], think_factors[LENGTH_FACTORS];
    /* These are for a combining lock, whose sections belong to no worker. */
    void *calls;
    const struct trial_signals *signals;
    /* These are for a simulation, where it costs nothing to see who is inside each lock. */
    struct holders *holders;
    bool shares_line;
    _Atomic(const char *) violation; /* These are the words for the threads' `violations`. */
};

static inline struct mutex_data *mutex_data_of(const struct mutex_state *state, size_t lock) {
    return (void *)(state->data + lock * state->data_stride);
}

/* A section counts nothing itself, because it may be run for another thread, or be run in vain. */
struct section_result {
    uint64_t value;
    bool changes_owner;  /* Another thread ran the write before this one. */
    bool saw_change;     /* A write came during this read. */
    bool saw_two_states; /* The lines of the data did not agree. */
};

TIMED_LOOP uint64_t stamp_after(uint64_t stamp, uint64_t writer) {
    return writer << 32 | (uint32_t)(stamp + 1);
}

/* `runner` numbers the thread from 1. The stamp is read first and written last, so any overlap of
 * two writes loses a count. */
TIMED_LOOP struct section_result real_section(const struct mutex_state *state,
                                              struct mutex_operation operation, uint32_t runner,
                                              uint64_t thought) {
    volatile struct mutex_data *data = pointer_after(mutex_data_of(state, operation.lock), thought);
    char *lines = pointer_after(state->more_lines + operation.lock * state->lines_stride, thought);
    uint64_t stamp = data->stamp, seen = 0;
    for (size_t i = 0; i + 1 < state->lines; i++) {
        volatile uint64_t *line = (void *)(lines + i * LB_CACHE_LINE);
        uint64_t content = *line;
        if (!operation.reads) *line = content + 1;
        seen += content;
    }
    if (operation.stalls) lb_sleep_ns(state->stall_ns);
    uint64_t value = work(data->value, operation.cs_steps);
    struct section_result result = {value + zero_after(seen),
                                    .saw_two_states =
                                        (uint32_t)seen != (uint32_t)(stamp * (state->lines - 1))};
    if (operation.reads) {
        data = pointer_after((void *)data, value);
        result.saw_change = data->stamp != stamp;
    } else {
        result.changes_owner = stamp >> 32 != runner;
        data->value = value;
        data->stamp = stamp_after(stamp, runner);
    }
    return result;
}

/* This is the same for the simulated thread that calls it. */
struct section_result simulated_section(const struct mutex_state *state,
                                        struct mutex_operation operation,
                                        const struct simulated *simulated);
void mutex_violation(struct worker *worker, const char *words, const struct simulated *simulated);

/* This is one thread's loop. Each round begins a wait, has the section run, counts it, and thinks.
 */
struct mutex_loop {
    struct worker *worker;
    const struct mutex_state *state;
    const struct lock_set *locks;
    const struct simulated *simulated;
    const struct arrivals *arrivals;
    struct role_work role;
    uint64_t random, known_now_ns, thought;
    struct mutex_operation operation;
};

TIMED_LOOP void loop_draw_operation(struct mutex_loop *loop) {
    const struct mutex_state *state = loop->state;
    uint64_t lengths = random_next(&loop->random), kind = random_next(&loop->random);
    loop->operation = (struct mutex_operation){
        .lock = alias_draw(state->choice, state->lock_count, random_next(&loop->random)),
        .cs_steps = length_draw(state->cs_factors, loop->role.cs_steps, lengths),
        .think_steps = length_draw(state->think_factors, loop->role.think_steps, lengths >> 32),
        .reads = (uint32_t)kind < loop->role.read_bound,
        .stalls = kind >> 32 < state->stall_bound,
    };
}

TIMED_LOOP struct mutex_loop loop_start(struct worker *worker, const struct simulated *simulated) {
    const struct trial *trial = worker->trial;
    const struct mutex_state *state = trial->state;
    struct mutex_loop loop = {worker,
                              state,
                              &trial->locks,
                              simulated,
                              trial->arrivals.count ? &trial->arrivals : NULL,
                              state->roles[worker->role],
                              random_stream(trial->seed, worker->index)};
    loop_draw_operation(&loop);
    if (!simulated) return loop;
    uint64_t random = loop.random;
    simulated->stagger(loop.operation.cs_steps + loop.operation.think_steps, &random);
    loop.random = random;
    return loop;
}

/* Here and below, functions that are not inlined get a copy, so that the loop can stay in
 * registers. */
TIMED_LOOP bool loop_begin_wait(struct mutex_loop *loop) {
    if (!loop->arrivals) return timed_wait_begin(loop->worker, loop->simulated);
    if (loop->simulated) return loop->simulated->begin_wait_when_due();
    uint64_t known_now_ns = loop->known_now_ns;
    bool goes_on = wait_begin_when_due(loop->worker, loop->arrivals, &known_now_ns);
    loop->known_now_ns = known_now_ns;
    return goes_on;
}

/* Call this just after the wait has begun. */
TIMED_LOOP uint64_t loop_waiting_since(const struct mutex_loop *loop) {
    if (loop->simulated) return loop->simulated->waiting_since();
    return atomic_load_explicit(&loop->worker->waiting_since, memory_order_relaxed);
}

TIMED_LOOP void *loop_lock(const struct mutex_loop *loop) {
    return pointer_after(lock_at(loop->locks, loop->operation.lock), loop->thought);
}

TIMED_LOOP void *loop_self(const struct mutex_loop *loop) {
    return self_at(loop->locks, loop->worker->index, loop->operation.lock);
}

TIMED_LOOP void loop_count(const struct mutex_loop *loop, struct section_result result) {
    struct worker *worker = loop->worker;
    if (__builtin_expect(result.saw_change, 0))
        mutex_violation(worker, "a writer changed the data under a reader", loop->simulated);
    if (__builtin_expect(result.changes_owner, 0)) count_add(worker, HANDOFFS, 1);
    worker->tally += !loop->operation.reads;
    if (loop->simulated)
        loop->simulated->count_operation();
    else
        count_add(worker, OPS, 1);
}

/* This is the body for a thread that holds the lock during its section. It returns the value. */
TIMED_LOOP uint64_t loop_hold_lock(const struct mutex_loop *loop) {
    const struct lb_lock *functions = &loop->locks->lock;
    void *lock = loop_lock(loop), *self = loop_self(loop);
    bool shared = loop->operation.reads && functions->acquire_shared;
    (shared ? functions->acquire_shared : functions->acquire)(lock, self);
    timed_wait_end(loop->worker, loop->simulated);
    struct section_result result =
        loop->simulated
            ? simulated_section(loop->state, loop->operation, loop->simulated)
            : real_section(loop->state, loop->operation, loop->worker->index + 1, loop->thought);
    loop_count(loop, result);
    (shared ? functions->release_shared : functions->release)(lock, self);
    return result.value;
}

/* The next operation is drawn here, where that overlaps the think time. */
TIMED_LOOP void loop_think(struct mutex_loop *loop, uint64_t value) {
    if (loop->simulated) {
        uint64_t random = loop->random;
        loop->simulated->think(loop->operation.think_steps, &random);
        loop->random = random;
    } else {
        loop->thought = work(value, loop->operation.think_steps);
    }
    loop_draw_operation(loop);
}
