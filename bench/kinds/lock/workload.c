/* In the `mutex` workload, each thread acquires, works on the protected data, releases and thinks.
 *
 * One chain of dependent instructions runs through it all, from the protected value through the
 * section and the think time to the next lock's address, so the processor cannot overlap them.
 * Invariant: each lock's plain counter equals the writes that the threads counted. */
#include "kinds/combining/loop.h"
#include "kinds/lock/mutex.h"
#include "kinds/optimistic/loop.h"
#include "workloads/conditions.h"

#include <math.h>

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

static void deal_roles(struct trial *trial, struct mutex_state *state) {
    struct roles roles = roles_of(trial->cell);
    struct worker *worker = trial->workers;
    for (unsigned i = 0; i < roles.count; i++) {
        double cs = own_or(&roles.at[i], trial->cell, C_CS);
        double think = own_or(&roles.at[i], trial->cell, C_THINK);
        double reads = own_or(&roles.at[i], trial->cell, C_READS);
        state->roles[i] = (struct role_work){trial_steps(trial, cs), trial_steps(trial, think),
                                             share_bound(reads)};
        state->has_reads |= reads > 0;
        for (unsigned n = 0; n < roles.at[i].threads; n++) worker++->role = i;
    }
}

static bool place_data(struct trial *trial, struct mutex_state *state, struct error *error) {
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
    struct mutex_state *state = trial->state = trial_alloc(trial, 1, sizeof *state);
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
    state->trial = trial;
    state->varied |= state->has_reads || trial->locks.lock.execute;
    state->reads_optimistically = state->has_reads && trial->locks.lock.read_begin;
    if (trial->locks.lock.execute) combining_prepare(trial);
    /* A read has no owner to hand over from. */
    if (!state->has_reads) trial->counters = 1U << HANDOFFS;
    if (state->reads_optimistically) trial->counters = 1U << RETRIES;
    return place_data(trial, state, error);
}

/* This is the loop with nothing left to chance, and only writes to one line under one lock. Out of
 * line, it has the registers to itself. Few of them survive a call, so the lengths are kept on the
 * stack. Otherwise the chain's value is, and each trip through memory lengthens the chain. */
__attribute__((noinline)) static void
run_plain(struct worker *worker, const struct mutex_state *state, struct role_work role) {
    const struct lock_set *set = &worker->trial->locks;
    void (*acquire)(void *, void *) = set->lock.acquire;
    void (*release)(void *, void *) = set->lock.release;
    void *lock = lock_at(set, 0), *self = self_at(set, worker->index, 0), *data = state->data;
    const volatile uint64_t cs_steps = role.cs_steps, think_steps = role.think_steps;
    for (uint64_t thought = 0; wait_begin(worker);) {
        acquire(pointer_after(lock, thought), self);
        wait_end(worker);
        volatile struct mutex_data *held = pointer_after(data, thought);
        uint64_t stamp = held->stamp, me = worker->index + 1;
        if (__builtin_expect(stamp >> 32 != me, 0)) count_add(worker, HANDOFFS, 1);
        uint64_t next_stamp = stamp_after(stamp, me), value = work(held->value, cs_steps);
        held->value = value;
        held->stamp = next_stamp;
        count_add(worker, OPS, 1);
        release(lock, self);
        thought = work(value, think_steps);
    }
}

TIMED_LOOP void run_varied(struct worker *worker, const struct simulated *simulated) {
    for (struct mutex_loop loop = loop_start(worker, simulated); loop_begin_wait(&loop);)
        loop_think(&loop, loop_hold_lock(&loop));
}

static void simulate(struct worker *worker, const struct simulated *simulated) {
    const struct mutex_state *state = worker->trial->state;
    if (worker->trial->locks.lock.execute)
        combining_simulate(worker, simulated);
    else if (state->reads_optimistically)
        optimistic_simulate(worker, simulated);
    else
        run_varied(worker, simulated);
}

static void run(struct worker *worker) {
    const struct mutex_state *state = worker->trial->state;
    waits_start(worker);
    if (worker->trial->locks.lock.execute)
        combining_run(worker);
    else if (state->reads_optimistically)
        optimistic_run(worker);
    else if (state->varied)
        run_varied(worker, NULL);
    else
        run_plain(worker, state, state->roles[worker->role]);
}

/* A kill can catch the holder of each lock between the two counts, or each caller of `execute`. */
static bool conclude(struct trial *trial, struct error *error) {
    const struct mutex_state *state = trial->state;
    uint32_t by_threads = 0, by_locks = 0;
    if (state->violation) return fail_as(error, ERROR_LOCK_FAILED, "%s", state->violation);
    for (unsigned i = 0; i < trial->threads; i++)
        by_threads +=
            (uint32_t)(state->varied ? trial->workers[i].tally : count_of(&trial->workers[i], OPS));
    for (size_t i = 0; i < state->lock_count; i++)
        by_locks += (uint32_t)mutex_data_of(state, i)->stamp;
    double slack =
        trial->locks.lock.execute ? trial->threads : fmin(trial->threads, state->lock_count);
    double lost = (int32_t)(by_threads - by_locks);
    if (fabs(lost) <= (trial->drained ? 0 : slack)) return true;
    return fail_as(error, ERROR_LOCK_FAILED,
                   "two threads were in the critical section at once: %.0f updates lost",
                   fabs(lost));
}

static const struct workload_setting settings[] = {
    {C_CS, "100ns,1us,10us"}, {C_THINK, "200ns"}, {C_LINES, "1"},          {C_LAYOUT, "apart"},
    {C_LOCK_COUNT, "1"},      {C_ZIPF, "0"},      {C_LENGTHS, "fixed"},    {C_READS, "0"},
    {C_ROLES, NULL},          {C_STALL, "0"},     {C_STALL_EVERY, "1000"}, {C_LOAD, NULL},
    {C_RATE, NULL},           {C_BURST, NULL},    {C_PROFILE_HASH, NULL},  {0}};

static const struct condition_set conditions = {C_CS,
                                                100,
                                                5000,
                                                {{ALONE, 0},
                                                 {WITHIN_CPUS, 1},
                                                 {OVERSUBSCRIBED, 4},
                                                 {BESIDE_NEIGHBOURS, 2, C_NEIGHBOURS},
                                                 {"stalling holder", 1, C_STALL},
                                                 {"light bursty load", 2, C_RATE}}};

WORKLOAD(.name = "mutex", .summary = "acquire, work on the protected data, release, think",
         .contenders = "counter-barrier,atomic-flag,ticket,futex-semaphore,pthread-mutex,cas-only",
         .settings = settings, .conditions = &conditions, .validate = validate,
         .estimate = estimate, .prepare = prepare, .run = run, .simulate = simulate,
         .conclude = conclude);
