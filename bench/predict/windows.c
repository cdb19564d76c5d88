/* Decides how long each part of a simulated trial lasts. All limits are in simulated time,
 * operations and steps, and never in the host's time, so a seed always gives the same row. */
#include "predict/windows.h"

#include "predict/fairness.h"
#include "predict/quota.h"
#include "predict/scheduler.h"
#include "predict/spinning.h"
#include "predict/stepping.h"
#include "predict/workload.h"
#include "record/notes.h"
#include "system/clock.h"

#include <math.h>

enum { LEAST_OPS = 300, OPS_PER_THREAD = 10, TICKS_PER_WINDOW = 128, MOST_WINDOWS = 50 };
/* The usual steps take the host a few milliseconds. */
enum { USUAL_STEPS = 60000, MOST_STEPS = 600000 };
/* Slices and arrivals come far more slowly than operations, so following them may take more. */
enum { USUAL_LONG_STEPS = 1000000, MOST_LONG_STEPS = 30000000, TICKS_PER_LONG_WINDOW = 1024 };
/* One preempted holder stops a lock for a round, so an average takes several of them. */
enum { LEAST_ROUNDS = 2, WANTED_ROUNDS = 24, WANTED_PERIODS = 2 };
enum { WANTED_ARRIVALS = 2200, WANTED_BURSTS = 20 };
/* It is long beside a sleep's timer slack, which is the slowest thing that most locks do. */
static const double LEAST_WINDOW_NS = 2e6;

/* This says how far a trial has come, or how much a part of it took. */
struct amount {
    int64_t time;
    uint64_t ops, steps;
};

static struct {
    struct trial_process *process;
    int64_t now, window, tick;
    int64_t round;  /* It is the scheduler's. */
    uint64_t burst; /* It is 0 without arrivals. */
    uint64_t wanted_ops;
    /* It covers all up to the end of the window, and is 0 if that had too few operations. */
    uint64_t steps_per_op;
    struct window_rule rule;
    bool has_throughput, is_cut_short;
    const struct operation *failure;
} state;

static uint64_t wanted_ops(double threads) {
    return (uint64_t)fmax(LEAST_OPS, (double)OPS_PER_THREAD * threads);
}

double simulated_window_ns(const struct machine_model *model, const struct cell *cell) {
    const union value *at = cell->row.at;
    struct workload_estimate estimate = cell->workload->estimate(&cell->row);
    double threads = at[C_THREADS].number;
    double op_ns = fmax(estimate.mean_op_ns / fmin(threads, at[C_CPUS].number),
                        estimate.exclusive_ns / (double)estimate.locks);
    double needed_ns = fmax(LEAST_WINDOW_NS, op_ns * (double)wanted_ops(threads));
    double queue = ceil((threads + at[C_NEIGHBOURS].number) / at[C_CPUS].number);
    double arrivals = fmax(WANTED_ARRIVALS, (double)WANTED_BURSTS * at[C_BURST].number);
    double rounds = row_has(&cell->row, C_RATE) ? 2 * LEAST_ROUNDS : WANTED_ROUNDS;
    if (queue > 1) needed_ns = fmax(needed_ns, rounds * queue * model->cost_ns[COST_TIME_SLICE]);
    if (at[C_QUOTA].number > 0) {
        double period = QUOTA_PERIOD_NS;
        needed_ns = period * fmax(WANTED_PERIODS, ceil(needed_ns / period));
    }
    needed_ns = fmax(needed_ns, 1e9 * arrivals / at[C_RATE].number);
    return fmin(columns[C_WINDOW].range.max, ceil(needed_ns / 1e6) * 1e6);
}

/* Only after a round has every thread begun to contend. */
static bool is_warm(struct amount part) {
    if (part.time < state.round) return part.steps >= MOST_LONG_STEPS / 3;
    if (state.round && part.time >= 2 * state.round) return true;
    if (state.round) return part.steps >= USUAL_LONG_STEPS / 4;
    return part.time >= state.window / 8 ||
           (part.ops >= 2 * (uint64_t)timeline.thread_count && part.steps >= USUAL_STEPS / 8);
}

/* A whole window holds just the arrivals that the rate promises, and a part of it only nearly. */
static bool is_enough_for_long_window(struct amount part) {
    bool has_rounds = part.time - scheduler_time_held(state.now) >= LEAST_ROUNDS * state.round;
    bool has_ops = part.ops >= LEAST_OPS || state.burst > 0;
    if (part.time >= state.window && has_rounds && has_ops) return true;
    if (part.time >= MOST_WINDOWS * state.window) return true;
    if (!has_rounds || part.ops < WANTED_ARRIVALS * state.burst) {
        state.is_cut_short = part.steps >= MOST_LONG_STEPS;
        return state.is_cut_short;
    }
    bool may_get_ops = part.steps * FEW_OPS <= MOST_LONG_STEPS / 3 * (part.ops + 1);
    return part.steps >= USUAL_LONG_STEPS && (part.ops >= FEW_OPS || !may_get_ops);
}

/* A slow lock gets more steps than usual, if that can give it the operations that are wanted. */
static bool is_enough_for_throughput(struct amount part) {
    bool has_time = part.time >= state.window;
    if (state.rule.is_exact) return has_time;
    if (workload.can_be_preempted || state.burst > 0) return is_enough_for_long_window(part);
    if (part.ops >= state.wanted_ops) return has_time || part.steps >= USUAL_STEPS;
    if (part.time >= MOST_WINDOWS * state.window) return true;
    if (part.steps * state.wanted_ops <= MOST_STEPS * (part.ops + 1)) return false;
    return part.steps >= USUAL_STEPS && (has_time || part.ops >= FEW_OPS);
}

static bool is_window_over(struct amount part) {
    fairness_watch(state.process, state.now);
    if (!state.has_throughput) state.has_throughput = is_enough_for_throughput(part);
    if (!state.has_throughput) return false;
    if (state.burst > 0 && part.time > state.window && part.time % state.window != 0) return false;
    return state.rule.is_exact || fairness_is_settled() ||
           fmax(1, fairness_window_factor()) * (double)part.steps >=
               (double)state.rule.fairness_steps;
}

/* Where a workload has waits that no thread knows of, some may always be open. */
static bool are_waits_over(struct amount part) {
    if (part.time >= (workload.closes_at - workload.opens_at) / 4) return true;
    if (workload.can_be_preempted && !fairness_is_settled()) return true;
    if (state.process->cell->workload->find_open_waits) return false;
    for (unsigned i = 0; i < timeline.thread_count; i++)
        if (workload_waiting_since(i) < workload.closes_at) return false;
    return true;
}

/* Threads may take their time to stop, as long as they keep up a part of their earlier pace. */
static bool is_stop_over(struct amount part) {
    uint64_t allowed = (state.round ? USUAL_LONG_STEPS / 4 : USUAL_STEPS) +
                       8 * (part.ops + 1) * state.steps_per_op;
    return part.steps >= allowed || part.time >= MOST_WINDOWS * state.window;
}

static void run_part(bool (*is_over)(struct amount part)) {
    struct amount start = {state.now, workload.ops, timeline.steps}, part = {0};
    do {
        if (state.failure || timeline_is_still()) return;
        state.now += state.tick;
        state.failure = step_until(state.now);
        part = (struct amount){state.now - start.time, workload.ops - start.ops,
                               timeline.steps - start.steps};
    } while (!is_over(part));
}

/* A trial's clock does not start at 0, because 0 means that a thread does not wait. */
static uint64_t row_ns(int64_t time) {
    return SECOND + (uint64_t)time / PS_PER_NS;
}

static void take_simulated_snapshot(struct snapshot *snapshot) {
    struct scheduler_totals times = scheduler_totals(state.now);
    double in_kernel = 0;
    for (unsigned i = 0; i < timeline.thread_count; i++) {
        in_kernel += (double)timeline.threads[i].time_in_kernel / (double)PS_PER_NS;
        for (enum counter counter = 0; counter < COUNTERS; counter++)
            snapshot->counts[i][counter] = count_of(&state.process->trial.workers[i], counter);
    }
    snapshot->time_ns = row_ns(state.now);
    snapshot->cpu_ns = (uint64_t)times.threads / PS_PER_NS;
    snapshot->system_ns = in_kernel;
    snapshot->user_ns = (double)snapshot->cpu_ns - in_kernel;
    snapshot->switches = (double)times.switches;
    snapshot->neighbour_steps = (uint64_t)times.neighbours / PS_PER_WORK_STEP;
}

/* The window begins with a period of the quota, and ends when its CPU time is paid for. */
static void run_window(void) {
    double quota = trial_setting(&state.process->trial, C_QUOTA);
    if (quota > 0) quota_start(quota, state.now);
    run_part(is_window_over);
    state.now = quota_finish(state.now);
    if (!state.failure) state.failure = step_until(state.now);
}

static void leave_waits_open(struct trial_process *process) {
    process->signals.timing_start = row_ns(workload.opens_at);
    process->timing_end = row_ns(state.now);
    workload_find_open_waits(process->cell->workload);
    for (unsigned i = 0; i < timeline.thread_count; i++) {
        int64_t since = workload_waiting_since(i);
        wait_since(&process->trial.workers[i],
                   since < workload.closes_at ? row_ns(since) : NOT_WAITING);
    }
}

static bool is_second_look_over(struct amount part) {
    return part.ops > 0 || part.steps >= MOST_STEPS;
}

/* That a thread only spins is inferred from its registers and from the memory that it reads. Its
 * loop may depend on more, such as the C library's own state, so it is run before it is blamed. */
static enum status judge_standstill(struct error *error) {
    uint64_t ops = workload.ops;
    unsigned finished = workload.finished;
    spin_run_all_in_full(state.now);
    run_part(is_second_look_over);
    if (workload.ops > ops || workload.finished > finished || state.failure) {
        fail(error, "a waiting loop ends for a reason that the simulator cannot see");
        return STATUS_UNSUPPORTED;
    }
    fail(error, "%u of %u simulated threads wait for something that can never happen",
         timeline.thread_count - finished, timeline.thread_count);
    return STATUS_STALLED;
}

static enum status find_status(struct error *error) {
    if (state.failure) {
        fail(error, "%s", state.failure->message);
        return state.failure->kind == OP_FAIL ? STATUS_CRASHED : STATUS_UNSUPPORTED;
    }
    if (workload.violation) {
        fail(error, "%s", workload.violation);
        return STATUS_VIOLATION;
    }
    if (workload.finished < timeline.thread_count && timeline_is_still())
        return judge_standstill(error);
    return STATUS_OK;
}

struct simulated_outcome run_windows(struct trial_process *process, struct window_rule rule,
                                     struct traffic *traffic, struct error *error) {
    struct simulated_outcome result = {0};
    state.process = process;
    bool is_long = workload.can_be_preempted || process->trial.arrivals.count;
    int64_t ticks = is_long ? TICKS_PER_LONG_WINDOW : TICKS_PER_WINDOW;
    state.tick = (int64_t)ceil(rule.length_ns * (double)PS_PER_NS / (double)ticks);
    state.window = state.tick * ticks;
    state.wanted_ops = wanted_ops(timeline.thread_count);
    state.rule = rule;
    state.round = scheduler_round();
    state.burst = process->trial.arrivals.burst;
    process->signals.threads_start = row_ns(0);
    run_part(is_warm);

    workload.opens_at = state.now;
    uint64_t transfers_before = timeline.caches.transfers;
    take_simulated_snapshot(&process->opened);
    traffic_record(traffic, workload_layout());
    run_window();
    traffic_record(NULL, workload_layout());
    take_simulated_snapshot(&process->closed);
    result.transfers = timeline.caches.transfers - transfers_before;
    result.shows_fairness = fairness_is_settled();
    result.is_cut_short = state.is_cut_short;
    workload.closes_at = state.now;

    run_part(are_waits_over);
    leave_waits_open(process);
    if (workload.ops >= FEW_OPS) state.steps_per_op = timeline.steps / workload.ops;
    workload_stop(state.now);
    scheduler_hurry(state.now);
    run_part(is_stop_over);
    result.status = find_status(error);
    result.all_stopped = workload.finished == timeline.thread_count;
    return result;
}
