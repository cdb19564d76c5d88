/* The `steal` workload runs parallel loops, one after another, under the static-steal schedule.
 * Invariant: every chunk of every loop runs exactly once. */
#include "system/work.h"
#include "workloads/steal/schedule.h"
#include "workloads/steal/tally.h"
#include "workloads/workload.h"

#include <math.h>

static double chunk_size(const struct row *cell) {
    return fmin(cell->at[C_CHUNK].number, cell->at[C_LOOP_LENGTH].number);
}

/* Iterations are counted by the chunk, and under imbalance only whole loops have the mean length.
 */
static double least_ops(const struct row *cell) {
    return fmax((double)FEW_OPS * chunk_size(cell),
                10 * cell->at[C_IMBALANCE].number * cell->at[C_LOOP_LENGTH].number);
}

/* After the stop, the threads still run a whole ring of loops. */
static struct workload_estimate estimate(const struct row *cell) {
    double think = cell->at[C_THINK].number, threads = cell->at[C_THREADS].number;
    double loop_ns =
        think * cell->at[C_LOOP_LENGTH].number / fmin(threads, cell->at[C_CPUS].number);
    return (struct workload_estimate){
        think * least_ops(cell) / (double)FEW_OPS, 2 * chunk_size(cell) * think,
        .finishing_ns = (double)RING * loop_ns, .locks = RING * (size_t)threads};
}

static bool prepare(struct trial *trial, struct error *error) {
    struct schedule *schedule = trial->state = trial_alloc(trial, 1, sizeof *schedule);
    size_t shares = (size_t)RING * trial->threads;
    double chunk = chunk_size(trial->cell);
    schedule->threads = trial->threads;
    schedule->chunk_count = (uint32_t)ceil(trial_setting(trial, C_LOOP_LENGTH) / chunk);
    schedule->locks = trial->lock_free_method < 0 ? &trial->locks : NULL;
    schedule->shares = trial_alloc(trial, shares, sizeof *schedule->shares);
    schedule_init(schedule);
    trial->least_ops = least_ops(trial->cell);
    trial->counters = 1U << STEALS | 1U << FAILED_STEALS | (schedule->locks ? 0 : 1U << RETRIES);
    if (schedule->locks) return trial_use_locks(trial, shares, error);
    return true;
}

/* The loops go on past the stop, to the end that all threads agree on. */
static bool next_chunk(struct cursor *cursor, uint32_t *chunk) {
    wait_begin(cursor->worker);
    bool found = schedule_next(cursor, chunk);
    wait_end(cursor->worker);
    return found;
}

/* An iteration's length falls in a straight line over the loop, around a mean of --think. */
static void run(struct worker *worker) {
    const struct trial *trial = worker->trial;
    int64_t length = (int64_t)trial_setting(trial, C_LOOP_LENGTH);
    int64_t size = (int64_t)trial_setting(trial, C_CHUNK);
    double mean = trial_setting(trial, C_THINK) / trial_setting(trial, C_WORK_STEP);
    double excess = mean * trial_setting(trial, C_IMBALANCE), fall = excess / (double)length;
    struct cursor cursor = {.schedule = trial->state, .worker = worker};
    uint64_t result = 0;
    waits_start(worker);
    for (; schedule_enter(&cursor); schedule_leave(&cursor)) {
        for (uint32_t chunk = 0; next_chunk(&cursor, &chunk);) {
            int64_t first = chunk * size, count = first + size < length ? size : length - first;
            double steps = (double)count * (mean + excess - fall * (double)(2 * first + count));
            result = work(result + chunk, (uint64_t)(int64_t)(steps + 0.5));
            cursor.schedule = pointer_after(trial->state, result);
            worker->tally += tally_weight(cursor.loop, chunk);
            count_add(worker, OPS, (uint64_t)count);
        }
    }
}

static bool conclude(struct trial *trial, struct error *error) {
    const struct schedule *schedule = trial->state;
    uint64_t tally = 0;
    for (unsigned i = 0; i < trial->threads; i++) tally += trial->workers[i].tally;
    if (tally == tally_expected(schedule->loop_count, schedule->chunk_count)) return true;
    return fail_as(error, ERROR_LOCK_FAILED, "some iteration ran twice or not at all");
}

static const struct lb_lock lock_free_methods[] = {
    {.name = "packed-cas", .summary = "Both ends of a range in one word"}, {0}};
static const struct workload_setting settings[] = {
    {C_THINK, "20ns"}, {C_CHUNK, "1,16"}, {C_LOOP_LENGTH, "4096"}, {C_IMBALANCE, "50%"}, {0}};

WORKLOAD(.name = "steal", .summary = "parallel loops under a work-stealing schedule",
         .contenders = "packed-cas,ttas,ticket,pthread-mutex", .settings = settings,
         .lock_free_methods = lock_free_methods, .needs_drain = true, .estimate = estimate,
         .prepare = prepare, .run = run, .conclude = conclude);
