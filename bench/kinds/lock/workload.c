/* In the `mutex` workload, each thread acquires, works on the protected data, releases and thinks.
 *
 * One chain of dependent instructions runs through it all, from the protected value through the
 * section and the think time to the next lock's address, so the processor cannot overlap them.
 * Invariant: each lock's plain counter equals the writes that the threads counted. */
#include "workloads/workload.h"
#include "kinds/lock/body.h"
#include "record/roles.h"
#include "system/random.h"
#include "system/work.h"
#include "workloads/draws.h"

#include <math.h>

/* With --layout=same, the protected data starts this far into the lock's cache line. */
enum { SHARED_LINE_OFFSET = LB_CACHE_LINE - 2 * sizeof(uint64_t) };

/* This holds everything about one operation that is left to chance. */
struct mutex_operation {
    uint32_t lock;
    uint64_t cs_steps, think_steps;
    bool reads, stalls;
};

struct data {
    uint64_t value;
    /* The upper half is the last writer's number, and the lower half counts the writes. */
    uint64_t stamp;
};
_Static_assert(SHARED_LINE_OFFSET + sizeof(struct data) == LB_CACHE_LINE, "the data ends its line");

struct role_work {
    uint64_t cs_steps, think_steps, read_bound;
};

struct state {
    char *data, *more_lines; /* These belong to the first lock. */
    size_t data_stride, lines_stride, lines;
    uint32_t lock_count;
    struct alias_slot *choice;
    uint64_t stall_ns, stall_bound;
    bool varied; /* Some setting needs more than the plain loop. */
    struct role_work roles[MAX_ROLES];
    uint32_t cs_factors[LENGTH_FACTORS], think_factors[LENGTH_FACTORS];
    /* These are for a simulation, where it costs nothing to see who is inside each lock. */
    struct holders *holders;
    bool shares_line;
};

static bool validate(const struct row *cell, struct error *error) {
    struct roles roles;
    if (!roles_parse(cell->at[C_ROLES].text, &roles, error)) return fail_in(error, "--roles");
    if (roles.count && !roles_deal(&roles, (unsigned)cell->at[C_THREADS].number))
        return fail(error, "--threads=%s does not fit the roles %s", row_show(cell, C_THREADS),
                    cell->at[C_ROLES].text);
    if (cell->at[C_LINES].number == 0 && !row_has(cell, C_SIMULATED_MACHINE))
        return fail(
            error, "--lines=0 is for simulate; a real trial checks exclusion on one line at least");
    if (row_says(cell, C_LENGTHS, "profile") && !row_has(cell, C_PROFILE_HASH))
        return fail(error, "--lengths=profile needs --profile");
    if (roles.count && row_has(cell, C_RATE))
        return fail(error, "--rate deals operations out evenly, so it cannot go with --roles");
    double locks = cell->at[C_LOCK_COUNT].number;
    if (locks * cell->at[C_THREADS].number > 1 << 22 || locks * cell->at[C_LINES].number > 1 << 22)
        return fail(error, "--lock-count times --threads or --lines is past the limit, 4194304");
    return true;
}

static double own_or(const struct role *role, const struct row *cell, enum column column) {
    double own = role_setting(role, column);
    return isnan(own) ? cell->at[column].number : own;
}

/* Without --roles, all threads have one role that takes everything from the cell. */
static struct roles roles_of(const struct row *cell) {
    struct roles roles;
    struct error validated;
    roles_parse(cell->at[C_ROLES].text, &roles, &validated);
    if (roles.count == 0) roles = (struct roles){{{"all", 0, NAN, NAN, NAN}}, 1};
    roles_deal(&roles, (unsigned)cell->at[C_THREADS].number);
    return roles;
}

static size_t lines_stride(size_t lines) {
    return (lines + 1) / 2 * CLEARANCE + CLEARANCE;
}

static struct workload_estimate estimate(const struct row *cell) {
    struct roles roles = roles_of(cell);
    double stall = cell->at[C_STALL].number, mean_stall = stall / cell->at[C_STALL_EVERY].number;
    double locks = cell->at[C_LOCK_COUNT].number, threads = cell->at[C_THREADS].number;
    struct workload_estimate estimate = {
        .locks = (size_t)locks,
        .data_bytes = locks * (double)lines_stride((size_t)cell->at[C_LINES].number)};
    for (const struct role *role = roles.at; role < roles.at + roles.count; role++) {
        double cs = own_or(role, cell, C_CS), think = own_or(role, cell, C_THINK);
        estimate.mean_op_ns = fmax(estimate.mean_op_ns, cs + think + mean_stall);
        estimate.longest_op_ns = fmax(estimate.longest_op_ns, cs + think + stall);
        estimate.exclusive_ns += (cs + mean_stall) * role->threads / threads;
        estimate.finishing_ns = fmax(estimate.finishing_ns, think);
    }
    return estimate;
}

static void deal_roles(struct trial *trial, struct state *state) {
    struct roles roles = roles_of(trial->cell);
    struct worker *worker = trial->workers;
    for (unsigned i = 0; i < roles.count; i++) {
        double cs = own_or(&roles.at[i], trial->cell, C_CS);
        double think = own_or(&roles.at[i], trial->cell, C_THINK);
        double reads = own_or(&roles.at[i], trial->cell, C_READS);
        state->roles[i] = (struct role_work){trial_steps(trial, cs), trial_steps(trial, think),
                                             share_bound(reads)};
        state->varied |= reads > 0;
        for (unsigned n = 0; n < roles.at[i].threads; n++) worker++->role = i;
    }
}

static bool place_data(struct trial *trial, struct state *state, struct error *error) {
    bool same_line = row_says(trial->cell, C_LAYOUT, "same");
    if (same_line && lock_size(&trial->locks.lock, trial->threads) > SHARED_LINE_OFFSET)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "the lock is too large to share a cache line with the data");
    if (!trial_use_locks(trial, state->lock_count, error)) return false;
    state->lines_stride = lines_stride(state->lines);
    char *lines = trial_alloc(trial, state->lock_count, state->lines_stride);
    state->more_lines = lines + LB_CACHE_LINE;
    state->data = same_line ? trial->locks.locks + SHARED_LINE_OFFSET : lines;
    state->data_stride = same_line ? trial->locks.lock_stride : state->lines_stride;
    state->shares_line = same_line;
    trial->data_lines = state->lock_count * state->lines;
    if (row_has(trial->cell, C_SIMULATED_MACHINE))
        state->holders = trial_alloc(trial, state->lock_count, sizeof *state->holders);
    return true;
}

static bool prepare(struct trial *trial, struct error *error) {
    struct state *state = trial->state = trial_alloc(trial, 1, sizeof *state);
    state->lines = (size_t)trial_setting(trial, C_LINES);
    state->lock_count = (uint32_t)trial_setting(trial, C_LOCK_COUNT);
    state->stall_ns = (uint64_t)trial_setting(trial, C_STALL);
    state->stall_bound = state->stall_ns ? share_bound(1 / trial_setting(trial, C_STALL_EVERY)) : 0;
    state->varied = state->lines > 1 || state->lock_count > 1 || state->stall_ns ||
                    row_has(trial->cell, C_RATE) || !row_says(trial->cell, C_LENGTHS, "fixed");
    state->choice = trial_alloc(trial, state->lock_count, sizeof *state->choice);
    zipf_fill(state->choice, state->lock_count, trial_setting(trial, C_ZIPF));
    const char *lengths = trial->cell->at[C_LENGTHS].text;
    length_factors_fill(state->cs_factors, lengths,
                        trial->profile ? trial->profile->hold_ns : NULL);
    length_factors_fill(state->think_factors, lengths,
                        trial->profile ? trial->profile->gap_ns : NULL);
    trial_draw_arrivals(trial, trial->threads, 1);
    deal_roles(trial, state);
    trial->counters = 1U << HANDOFFS;
    /* A read has no owner to hand over from. */
    for (unsigned i = 0; i < MAX_ROLES; i++)
        if (state->roles[i].read_bound) trial->counters = 0;
    return place_data(trial, state, error);
}

static struct data *data_of(const struct state *state, size_t lock) {
    return (void *)(state->data + lock * state->data_stride);
}

/* Returns the stamp that follows, and counts a hand-over if another thread wrote this one. */
TIMED_LOOP uint64_t stamp_by(struct worker *worker, uint64_t stamp) {
    uint64_t me = worker->index + 1;
    if (__builtin_expect(stamp >> 32 != me, 0)) count_add(worker, HANDOFFS, 1);
    return me << 32 | (uint32_t)(stamp + 1);
}

/* The stamp is read first in a section and written last, so any overlap of two loses a count. */
static inline uint64_t write_section(struct worker *worker, volatile struct data *data,
                                     uint64_t stamp, uint64_t steps) {
    uint64_t next_stamp = stamp_by(worker, stamp), value = work(data->value, steps);
    data->value = value;
    data->stamp = next_stamp;
    count_add(worker, OPS, 1);
    return value;
}

static void run_plain(struct worker *worker, const struct state *state, struct role_work role) {
    const struct lock_set *set = &worker->trial->locks;
    void (*acquire)(void *, void *) = set->lock.acquire;
    void (*release)(void *, void *) = set->lock.release;
    void *lock = lock_at(set, 0), *self = self_at(set, worker->index, 0), *data = state->data;
    for (uint64_t thought = 0; wait_begin(worker);) {
        acquire(pointer_after(lock, thought), self);
        wait_end(worker);
        volatile struct data *held = pointer_after(data, thought);
        uint64_t value = write_section(worker, held, held->stamp, role.cs_steps);
        release(lock, self);
        thought = work(value, role.think_steps);
    }
}

TIMED_LOOP struct mutex_operation draw_operation(const struct state *state, struct role_work role,
                                                 uint64_t *random) {
    uint64_t lengths = random_next(random), kind = random_next(random);
    return (struct mutex_operation){
        .lock = alias_draw(state->choice, state->lock_count, random_next(random)),
        .cs_steps = length_draw(state->cs_factors, role.cs_steps, lengths),
        .think_steps = length_draw(state->think_factors, role.think_steps, lengths >> 32),
        .reads = (uint32_t)kind < role.read_bound,
        .stalls = kind >> 32 < state->stall_bound,
    };
}

static uint64_t read_section(struct worker *worker, const volatile struct data *data,
                             uint64_t stamp, uint64_t steps) {
    uint64_t value = work(data->value, steps);
    data = pointer_after((void *)data, value);
    worker->violations += data->stamp != stamp;
    count_add(worker, OPS, 1);
    return value;
}

static uint64_t varied_section(struct worker *worker, const struct state *state,
                               struct mutex_operation operation, uint64_t thought) {
    volatile struct data *data = pointer_after(data_of(state, operation.lock), thought);
    char *lines = pointer_after(state->more_lines + operation.lock * state->lines_stride, thought);
    uint64_t stamp = data->stamp, seen = 0;
    for (size_t i = 0; i + 1 < state->lines; i++) {
        volatile uint64_t *line = (void *)(lines + i * LB_CACHE_LINE);
        uint64_t content = *line;
        if (!operation.reads) *line = content + 1;
        seen += content;
    }
    if (operation.stalls) lb_sleep_ns(state->stall_ns);
    worker->tally += !operation.reads;
    return zero_after(seen) + (operation.reads
                                   ? read_section(worker, data, stamp, operation.cs_steps)
                                   : write_section(worker, data, stamp, operation.cs_steps));
}

/* As in a real trial, all lines are used at the start, and the first again at the end. A writer
 * reads each line before it writes, but a real core gets both rights for the wait of one transfer.
 * It is kept out of line, because its frame would lengthen every fingerprint of a waiter. */
__attribute__((noinline)) static void simulate_section(struct worker *worker,
                                                       const struct state *state,
                                                       struct mutex_operation operation,
                                                       const struct simulated *simulated) {
    bool writes = !operation.reads, shares_line = state->shares_line && state->lines > 0;
    struct data *data = data_of(state, operation.lock);
    const char *overlap = holders_enter(&state->holders[operation.lock], operation.reads, 1);
    if (overlap && state->lines > 0) simulated->violation(overlap);
    if (writes) data->stamp = stamp_by(worker, data->stamp);
    uintptr_t lines = simulated->data + operation.lock * state->lines * LB_CACHE_LINE,
              first = lines;
    if (shares_line) {
        first = (uintptr_t)lock_at(&worker->trial->locks, operation.lock) + SHARED_LINE_OFFSET;
        simulated->touch(first, sizeof(uint64_t), writes);
    }
    if (state->lines > shares_line)
        simulated->touch(lines, (state->lines - shares_line) * LB_CACHE_LINE, writes);
    if (operation.stalls) simulated->sleep_ns(state->stall_ns);
    simulated->work(operation.cs_steps, state->lines > 0);
    simulated->touch(first, state->lines > 0 ? sizeof(uint64_t) : 0, writes);
    holders_leave(&state->holders[operation.lock], operation.reads);
    simulated->count_operation();
}

/* The next operation is drawn after the release, where it overlaps the think time. */
TIMED_LOOP void run_varied(struct worker *worker, const struct state *state, struct role_work role,
                           const struct simulated *simulated) {
    const struct lock_set *set = &worker->trial->locks;
    uint64_t random = random_stream(worker->trial->seed, worker->index);
    struct mutex_operation operation = draw_operation(state, role, &random);
    const struct arrivals *arrivals =
        worker->trial->arrivals.count ? &worker->trial->arrivals : NULL;
    if (simulated) simulated->stagger(operation.cs_steps + operation.think_steps, &random);
    for (uint64_t thought = 0, known_now = 0, value = 0;
         arrivals ? wait_begin_when_due(worker, arrivals, &known_now)
                  : timed_wait_begin(worker, simulated);) {
        void *lock = pointer_after(lock_at(set, operation.lock), thought);
        void *self = self_at(set, worker->index, operation.lock);
        bool shared = operation.reads && set->lock.acquire_shared;
        (shared ? set->lock.acquire_shared : set->lock.acquire)(lock, self);
        timed_wait_end(worker, simulated);
        if (simulated)
            simulate_section(worker, state, operation, simulated);
        else
            value = varied_section(worker, state, operation, thought);
        (shared ? set->lock.release_shared : set->lock.release)(lock, self);
        if (simulated)
            simulated->think(operation.think_steps, &random);
        else
            thought = work(value, operation.think_steps);
        operation = draw_operation(state, role, &random);
    }
}

static void simulate(struct worker *worker, const struct simulated *simulated) {
    const struct state *state = worker->trial->state;
    run_varied(worker, state, state->roles[worker->role], simulated);
}

static void run(struct worker *worker) {
    const struct state *state = worker->trial->state;
    waits_start(worker);
    if (state->varied)
        run_varied(worker, state, state->roles[worker->role], NULL);
    else
        run_plain(worker, state, state->roles[worker->role]);
}

/* A kill can catch the holder of each lock between the two counts. */
static bool conclude(struct trial *trial, struct error *error) {
    const struct state *state = trial->state;
    uint32_t by_threads = 0, by_locks = 0;
    for (unsigned i = 0; i < trial->threads; i++) {
        if (trial->workers[i].violations)
            return fail_as(error, ERROR_LOCK_FAILED, "a writer changed the data under a reader");
        by_threads +=
            (uint32_t)(state->varied ? trial->workers[i].tally : count_of(&trial->workers[i], OPS));
    }
    for (size_t i = 0; i < state->lock_count; i++) by_locks += (uint32_t)data_of(state, i)->stamp;
    double slack = trial->drained ? 0 : fmin(trial->threads, state->lock_count);
    double lost = (int32_t)(by_threads - by_locks);
    if (fabs(lost) <= slack) return true;
    return fail_as(error, ERROR_LOCK_FAILED,
                   "two threads were in the critical section at once: %.0f updates lost",
                   fabs(lost));
}

static const struct workload_setting settings[] = {
    {C_CS, "100ns,1us,10us"}, {C_THINK, "200ns"}, {C_LINES, "1"},          {C_LAYOUT, "apart"},
    {C_LOCK_COUNT, "1"},      {C_ZIPF, "0"},      {C_LENGTHS, "fixed"},    {C_READS, "0"},
    {C_ROLES, NULL},          {C_STALL, "0"},     {C_STALL_EVERY, "1000"}, {C_LOAD, NULL},
    {C_RATE, NULL},           {C_BURST, NULL},    {C_PROFILE_HASH, NULL},  {0}};

WORKLOAD(.name = "mutex", .summary = "acquire, work on the protected data, release, think",
         .contenders = "counter-barrier,atomic-flag,ticket,futex-semaphore,pthread-mutex,cas-only",
         .settings = settings, .validate = validate, .estimate = estimate, .prepare = prepare,
         .run = run, .simulate = simulate, .conclude = conclude);
