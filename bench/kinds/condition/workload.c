/* In the `condition` workload, producers pass items to consumers under one lock, and each side
 * waits on a condition variable of its own. In a queue, one consumer takes each item, and every
 * put and take sends a signal. In a broadcast, all consumers take each item, and the last of them
 * to be back signals a producer.
 * Invariant: one thread at a time is inside the lock, and every item is taken. */
#include "workloads/workload.h"
#include "kinds/condition/wake_ups.h"
#include "system/random.h"
#include "system/work.h"

#include <inttypes.h>

enum { FOR_CONSUMERS, FOR_PRODUCERS };

struct state {
    unsigned producers, consumers;
    bool broadcasts;
    uint64_t timeout_ns, cs_steps, think_steps;

    /* The lock protects the rest. */
    alignas(CLEARANCE) volatile unsigned holder; /* It is a thread's index plus one, or 0. */
    unsigned ready_consumers, retired_producers;
    uint64_t value, put, taken;
    struct wake_ups wake_ups[CONDITIONS_PER_SET];
};

/* This is what one thread's loop works with. */
struct party {
    struct worker *worker;
    struct state *state;
    const struct simulated *simulated;
    const struct lock_set *set;
    void *lock, *self;
    uint64_t random;
    uint64_t seen; /* In a broadcast, it has taken this many items. */
};

static bool is_broadcast(const struct row *cell) {
    return row_says(cell, C_PATTERN, "broadcast");
}

/* An item in a queue takes two sections. */
static struct workload_estimate estimate(const struct row *cell) {
    double cs = cell->at[C_CS].number, op_ns = 2 * (cs + cell->at[C_THINK].number);
    return (struct workload_estimate){op_ns, op_ns, is_broadcast(cell) ? cs : 2 * cs, op_ns, 1};
}

/* A single thread plays both parts. */
static bool prepare(struct trial *trial, struct error *error) {
    struct state *state = trial->state = trial_alloc(trial, 1, sizeof *state);
    state->producers = (unsigned)trial_setting(trial, C_PRODUCERS);
    state->timeout_ns = (uint64_t)trial_setting(trial, C_TIMEOUT);
    if (state->producers > 1 && state->producers >= trial->threads)
        return fail_as(error, ERROR_UNSUPPORTED, "the producers leave no thread to consume");
    if (state->timeout_ns && !trial->locks.lock.condition_wait_until)
        return fail_as(error, ERROR_UNSUPPORTED, "it has no timed wait");
    state->consumers = trial->threads - state->producers;
    state->broadcasts = is_broadcast(trial->cell);
    state->cs_steps = trial_steps(trial, trial_setting(trial, C_CS));
    state->think_steps = trial_steps(trial, trial_setting(trial, C_THINK));
    for (size_t i = 0; i < CONDITIONS_PER_SET; i++)
        state->wake_ups[i] =
            (struct wake_ups){.room = trial->threads,
                              .ring = trial_alloc(trial, trial->threads, sizeof(struct wake_up))};
    for (unsigned i = 0; i < state->producers; i++)
        trial->workers[i].only_produces = state->consumers > 0;
    trial->counters = 1U << VAIN_WAKE_UPS | (state->timeout_ns ? 1U << TIMEOUTS : 0);
    trial->data_lines = 1;
    return trial_use_locks(trial, 1, error);
}

TIMED_LOOP void change_holder(struct party *me, unsigned from, unsigned to) {
    const struct simulated *simulated = me->simulated;
    if (simulated) simulated->touch(simulated->data, sizeof(uint64_t), true);
    if (me->state->holder != from) {
        me->worker->violations++;
        if (simulated) simulated->violation("two threads were in the critical section at once");
    }
    me->state->holder = to;
}

TIMED_LOOP void enter(struct party *me) {
    me->set->lock.acquire(pointer_after(me->lock, me->worker->chain), me->self);
    change_holder(me, 0, me->worker->index + 1);
}

TIMED_LOOP void leave(struct party *me) {
    change_holder(me, me->worker->index + 1, 0);
    me->set->lock.release(me->lock, me->self);
}

TIMED_LOOP void do_section(struct party *me) {
    struct state *state = me->state;
    if (me->simulated)
        me->simulated->work(state->cs_steps, true);
    else
        me->worker->chain = state->value = work(state->value, state->cs_steps);
}

/* With equal lengths, the threads could fall into a step in which none ever waits. */
TIMED_LOOP void think(struct party *me) {
    uint64_t steps = (uint64_t)(2 * random_unit(&me->random) * (double)me->state->think_steps);
    if (me->simulated)
        me->simulated->think(steps, &me->random);
    else
        me->worker->chain = work(me->worker->chain, steps);
}

TIMED_LOOP void count_item(struct party *me) {
    me->state->taken++;
    if (me->simulated)
        me->simulated->count_operation();
    else
        count_add(me->worker, OPS, 1);
}

/* In a broadcast, only the consumers' waits are timed. */
TIMED_LOOP bool is_timed(const struct party *me, size_t side) {
    return timed_phase(me->worker, me->simulated) == PHASE_TIMING &&
           (side == FOR_CONSUMERS || !me->state->broadcasts);
}

TIMED_LOOP void wake(struct party *me, size_t side, bool wakes_all) {
    struct wake_ups *wake_ups = &me->state->wake_ups[side];
    if (is_timed(me, side) && wake_up_is_awaited(wake_ups)) {
        uint64_t now = timed_now_ns(me->simulated);
        do wake_up_send(wake_ups, now);
        while (wakes_all && wake_up_is_awaited(wake_ups));
    }
    (wakes_all ? me->set->lock.condition_broadcast
               : me->set->lock.condition_signal)(condition_at(me->set, side), me->lock, me->self);
}

/* The deadline is 0 for a wait without one. */
TIMED_LOOP void wait_once(struct party *me, size_t side, uint64_t deadline_ns) {
    struct wake_ups *wake_ups = &me->state->wake_ups[side];
    void *condition = condition_at(me->set, side);
    uint64_t sent_before = wake_ups->sent;
    wake_ups->waiting++;
    change_holder(me, me->worker->index + 1, 0);
    if (deadline_ns)
        me->set->lock.condition_wait_until(condition, me->lock, me->self, deadline_ns);
    else
        me->set->lock.condition_wait(condition, me->lock, me->self);
    change_holder(me, 0, me->worker->index + 1);
    wake_ups->waiting--;
    uint64_t sent_at = is_timed(me, side) ? wake_up_take(wake_ups, sent_before) : 0;
    if (!sent_at) return;
    timed_wait_since(me->worker, sent_at, me->simulated);
    timed_wait_end(me->worker, me->simulated);
}

TIMED_LOOP bool has_item(const struct party *me) {
    const struct state *state = me->state;
    return state->put != (state->broadcasts ? me->seen : state->taken);
}

/* A queue has one place for each consumer. */
TIMED_LOOP bool may_go_on(const struct party *me, size_t side) {
    const struct state *state = me->state;
    if (side == FOR_CONSUMERS) return has_item(me) || state->retired_producers == state->producers;
    if (state->broadcasts) return state->ready_consumers >= state->consumers;
    return state->put - state->taken < state->consumers || !state->consumers;
}

/* A wait that ends with nothing to do was in vain, unless its time was up. */
TIMED_LOOP void await(struct party *me, size_t side) {
    uint64_t timeout_ns = side == FOR_CONSUMERS ? me->state->timeout_ns : 0;
    while (!may_go_on(me, side)) {
        uint64_t deadline_ns = timeout_ns ? timed_now_ns(me->simulated) + timeout_ns : 0;
        wait_once(me, side, deadline_ns);
        if (may_go_on(me, side)) return;
        bool is_late = deadline_ns && timed_now_ns(me->simulated) >= deadline_ns;
        count_add(me->worker, is_late ? TIMEOUTS : VAIN_WAKE_UPS, 1);
    }
}

TIMED_LOOP void produce(struct party *me) {
    struct state *state = me->state;
    enter(me);
    await(me, FOR_PRODUCERS);
    do_section(me);
    state->put++;
    state->ready_consumers = 0;
    wake(me, FOR_CONSUMERS, state->broadcasts);
    leave(me);
    think(me);
}

/* Returns false once the producers have retired and left nothing. In a broadcast, the consumer
 * keeps the lock from its report until it waits, so every broadcast finds all of them waiting. */
TIMED_LOOP bool consume(struct party *me) {
    struct state *state = me->state;
    enter(me);
    if (state->broadcasts && ++state->ready_consumers == state->consumers)
        wake(me, FOR_PRODUCERS, false);
    await(me, FOR_CONSUMERS);
    bool takes = has_item(me);
    if (takes) {
        do_section(me);
        me->seen++;
        count_item(me);
        if (!state->broadcasts) wake(me, FOR_PRODUCERS, false);
    }
    leave(me);
    if (takes) think(me);
    return takes;
}

TIMED_LOOP void play(struct worker *worker, const struct simulated *simulated) {
    const struct trial *trial = worker->trial;
    const struct lock_set *set = &trial->locks;
    struct state *state = trial->state;
    struct party me = {worker,
                       state,
                       simulated,
                       set,
                       lock_at(set, 0),
                       self_at(set, worker->index, 0),
                       random_stream(trial->seed, worker->index)};
    if (worker->index >= state->producers) {
        while (consume(&me)) continue;
        return;
    }
    while (timed_phase(worker, simulated) != PHASE_STOP) {
        produce(&me);
        if (!state->consumers) consume(&me);
    }
    enter(&me);
    if (++state->retired_producers == state->producers) wake(&me, FOR_CONSUMERS, true);
    leave(&me);
}

static void run(struct worker *worker) {
    play(worker, NULL);
}

static void simulate(struct worker *worker, const struct simulated *simulated) {
    play(worker, simulated);
}

/* The signals that nobody had taken when the window closed count as open waits. */
static void find_open_waits(struct trial *trial) {
    const struct state *state = trial->state;
    struct worker *worker = trial->workers, *end = worker + trial->threads;
    for (size_t side = 0; side < CONDITIONS_PER_SET; side++)
        for (unsigned place = 0; place < state->wake_ups[side].count; place++) {
            while (worker < end && worker->waiting_since != NOT_WAITING) worker++;
            if (worker < end)
                wait_since(worker, wake_up_at(&state->wake_ups[side], place)->time_ns);
        }
}

static bool conclude(struct trial *trial, struct error *error) {
    const struct state *state = trial->state;
    uint64_t due = state->put * (state->broadcasts && state->consumers ? state->consumers : 1);
    uint64_t taken = 0;
    for (const struct worker *worker = trial->workers; worker < trial->workers + trial->threads;
         worker++) {
        if (worker->violations)
            return fail_as(error, ERROR_LOCK_FAILED,
                           "two threads were in the critical section at once");
        taken += count_of(worker, OPS);
    }
    if (taken == due) return true;
    return fail_as(error, ERROR_LOCK_FAILED, "%" PRIu64 " items were due and %" PRIu64 " taken",
                   due, taken);
}

static const struct workload_setting settings[] = {{C_PATTERN, "queue,broadcast"},
                                                   {C_CS, "100ns"},
                                                   {C_THINK, "1us"},
                                                   {C_PRODUCERS, "1"},
                                                   {C_TIMEOUT, "0"},
                                                   {0}};

WORKLOAD(.name = "condition", .summary = "a queue or a broadcast over condition variables",
         .contenders = "pthread-mutex,sequence-condition,queue-condition", .settings = settings,
         .kind = "lock with condition variables", .needs_drain = true, .needs_two_to_wait = true,
         .estimate = estimate, .prepare = prepare, .run = run, .simulate = simulate,
         .find_open_waits = find_open_waits, .conclude = conclude);
