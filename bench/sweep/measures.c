/* Computes a row's rates, fairness and waits from the counters and histograms of a trial. */
#include "sweep/measures.h"

#include "record/notes.h"
#include "record/roles.h"
#include "stats/sample.h"
#include "system/memory.h"

#include <math.h>

enum { ANY_ROLE = MAX_ROLES, OPS_PER_THREAD_FOR_JAIN = 10 };

static double counted(const struct trial_process *process, unsigned thread, enum counter counter) {
    return (double)(process->closed.counts[thread][counter] -
                    process->opened.counts[thread][counter]);
}

static double total(const struct trial_process *process, unsigned role, enum counter counter) {
    double sum = 0;
    for (unsigned i = 0; i < process->trial.threads; i++)
        if (role == ANY_ROLE || process->trial.workers[i].role == role)
            sum += counted(process, i, counter);
    return sum;
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

/* Threads with different roles are not meant to get equal shares, and a barrier's cannot get
 * others. */
static void fill_fairness(const struct trial_process *process, struct row *row) {
    double *ops = pool_alloc(process->trial.threads, sizeof *ops);
    const struct snapshot *last = process->ended.time_ns ? &process->ended : &process->closed;
    size_t count = 0;
    for (unsigned i = 0; i < process->trial.threads; i++)
        if (!process->trial.workers[i].only_produces)
            ops[count++] = (double)(last->counts[i][OPS] - process->opened.counts[i][OPS]);
    sort_values(ops, count);
    row->at[C_THREAD_OPS_MIN].number = ops[0];
    row->at[C_THREAD_OPS_MAX].number = ops[count - 1];
    if (!row_has(row, C_ROLES) && !row_is_of_barrier(row) &&
        row->at[C_OPS].number >= (double)OPS_PER_THREAD_FOR_JAIN * (double)count)
        row->at[C_JAIN].number = jain_index(ops, count);
    pool_free(ops);
}

static void fill_rates(const struct trial_process *process, struct row *row) {
    static const enum column per_op[COUNTERS] = {
        [HANDOFFS] = C_HANDOFF_SHARE, [RETRIES] = C_RETRIES,
        [STEALS] = C_STEALS,          [FAILED_STEALS] = C_FAILED_STEALS,
        [TIMEOUTS] = C_TIMEOUTS,      [VAIN_WAKE_UPS] = C_VAIN_WAKEUPS};
    const struct snapshot *opened = &process->opened, *closed = &process->closed;
    double ops = total(process, ANY_ROLE, OPS), system = closed->system_ns - opened->system_ns;
    row->at[C_OPS].number = ops;
    row->at[C_ELAPSED].number = (double)(closed->time_ns - opened->time_ns);
    row->at[C_OPS_PER_S].number = 1e9 * ops / row->at[C_ELAPSED].number;
    row->at[C_CPU_PER_OP].number = ratio((double)(closed->cpu_ns - opened->cpu_ns), ops);
    if (!isnan(row_quota(row)))
        row->at[C_CPUS_USED].number =
            (double)(closed->cpu_ns - opened->cpu_ns) / row->at[C_ELAPSED].number;
    row->at[C_SYS_SHARE].number = ratio(system, system + closed->user_ns - opened->user_ns);
    row->at[C_CTX_SWITCHES].number = fmax(0, closed->switches - opened->switches);
    for (enum counter counter = 0; counter < COUNTERS; counter++)
        if (per_op[counter] != NO_COLUMN && process->trial.counters & 1U << counter)
            row->at[per_op[counter]].number = ratio(total(process, ANY_ROLE, counter), ops);
    /* A hand-off is counted before its operation, so a snapshot can hold one more of them. */
    if (row->at[C_HANDOFF_SHARE].number > 1) row->at[C_HANDOFF_SHARE].number = 1;
}

/* A partial wait began before the window or outlasted it, so its true length is more. Every window
 * has some at its edges; `partial` counts those that fill a twentieth of it. */
struct waits {
    struct histogram all;
    uint64_t count, partial, longest_partial;
};

static void add_partial(const struct trial_process *process, struct waits *waits, uint64_t length,
                        uint64_t times) {
    if (20 * length >= process->timing_end - process->signals.timing_start) waits->partial += times;
    if (length > waits->longest_partial) waits->longest_partial = length;
}

/* With --rate, operations that fell due and were never begun are open waits too. Of a great many,
 * each one that is looked at stands for the next few. */
static void add_backlog(const struct trial_process *process, const struct worker *worker,
                        struct waits *waits) {
    const struct arrivals *arrivals = &process->trial.arrivals;
    uint64_t end = process->timing_end - process->signals.threads_start;
    uint64_t due = arrivals_until(arrivals, end), threads = arrivals->threads,
             first = worker->arrivals_begun * threads + worker->index;
    if (first >= due) return;
    uint64_t count = (due - first + threads - 1) / threads, step = count / 4096 + 1;
    for (uint64_t i = 0; i < count; i += step) {
        uint64_t length = end - arrival_due_ns(arrivals, first + i * threads);
        uint64_t times = (count - i < step ? count - i : step) * arrivals->batch;
        histogram_add_many(&waits->all, length, times);
        add_partial(process, waits, length, times);
    }
}

static void gather_waits(const struct trial_process *process, unsigned role, struct waits *waits) {
    *waits = (struct waits){0};
    for (unsigned i = 0; i < process->trial.threads; i++) {
        const struct worker *worker = &process->trial.workers[i];
        if (role != ANY_ROLE && worker->role != role) continue;
        histogram_merge(&waits->all, &worker->waits);
        if (worker->has_last_wait) histogram_add(&waits->all, worker->last_wait);
        if (worker->longest_early_wait) add_partial(process, waits, worker->longest_early_wait, 1);
        if (i < process->trial.arrivals.threads) add_backlog(process, worker, waits);
        uint64_t since = worker->waiting_since;
        if (since == SINCE_BEFORE_TIMING) since = process->signals.timing_start;
        if (since == NOT_WAITING || since >= process->timing_end) continue;
        histogram_add(&waits->all, process->timing_end - since);
        add_partial(process, waits, process->timing_end - since, 1);
    }
    waits->count = histogram_count(&waits->all);
}

/* A quantile needs two waits beyond it, and 20 in all. Each partial wait may in truth be longer
 * than the quantile, and would then move it up one rank. If that could change its value, the
 * returned note marks it as a lower bound. */
static unsigned fill_quantile(const struct waits *waits, struct row *row, enum column column) {
    double share = columns[column].quantile;
    union value *value = &row->at[column];
    if ((double)waits->count < fmax(20, round(2 / (1 - share)))) return 0;
    uint64_t rank = (uint64_t)ceil(share * (double)waits->count - 1e-9);
    value->number = round(histogram_at_rank(&waits->all, rank));
    bool open = rank + waits->partial > waits->count ||
                histogram_at_rank(&waits->all, rank + waits->partial) > 1.05 * value->number + 1;
    return open ? 1U << columns[column].bound_note : 0;
}

static unsigned fill_longest(const struct waits *waits, struct row *row, enum column column) {
    if (waits->count == 0) return 0;
    row->at[column].number = (double)waits->all.max;
    return waits->longest_partial == waits->all.max ? 1U << columns[column].bound_note : 0;
}

static unsigned fill_waits(const struct trial_process *process, unsigned role, struct row *row) {
    struct waits waits;
    unsigned set = 0;
    gather_waits(process, role, &waits);
    if (role == ANY_ROLE) {
        row->at[C_WAITS].number = (double)waits.count;
        if (waits.count) row->at[C_WAIT_MEAN].number = round(histogram_mean(&waits.all));
    }
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (!column_is_wait(column) || columns[column].role != (role == ANY_ROLE ? 0 : role + 1))
            continue;
        if (column_is_longest(column))
            set |= fill_longest(&waits, row, column);
        else if (columns[column].quantile > 0)
            set |= fill_quantile(&waits, row, column);
    }
    return set;
}

static unsigned fill_role(const struct trial_process *process, unsigned role, struct row *row) {
    row->at[role_column(role, C_OPS_PER_S)].number =
        1e9 * total(process, role, OPS) / row->at[C_ELAPSED].number;
    return fill_waits(process, role, row);
}

/* Alone, the neighbours would keep as many CPUs busy as they and the machine allow. */
static void fill_neighbour_share(const struct trial_process *process, struct row *row) {
    double steps = (double)(process->closed.neighbour_steps - process->opened.neighbour_steps);
    double cpus =
        fmin(process->neighbours.count, fmin(row->at[C_CPUS].number, row->at[C_CPU_QUOTA].number));
    row->at[C_NEIGHBOUR_SHARE].number =
        ratio(steps * row->at[C_WORK_STEP].number, cpus * row->at[C_ELAPSED].number);
}

/* A stall near the end of the first window leaves a backlog that is soon served. Under overload,
 * the backlog grows through that window and is still there at the end of the trial. */
static bool is_overloaded(const struct trial_process *process, const struct row *row) {
    const struct trial *trial = &process->trial;
    uint64_t end = process->timing_end ? process->timing_end : process->closed.time_ns;
    double due = (double)arrivals_until(&trial->arrivals, end - process->signals.threads_start),
           begun = 0;
    for (unsigned i = 0; i < trial->threads; i++) begun += (double)trial->workers[i].arrivals_begun;
    return row->at[C_OPS_PER_S].number < 0.95 * row->at[C_RATE].number &&
           due - begun >
               0.05 * due + ceil((double)trial->arrivals.burst / (double)trial->arrivals.batch);
}

static bool is_late(double measured_ns, double asked_ns) {
    return measured_ns > 1.25 * asked_ns + 4e6;
}

unsigned measures_fill(const struct trial_process *process, struct row *row) {
    fill_rates(process, row);
    fill_fairness(process, row);
    if (process->neighbours.count) fill_neighbour_share(process, row);
    unsigned set = process->timing_end ? fill_waits(process, ANY_ROLE, row) : 0;
    unsigned roles = process->trial.workers[process->trial.threads - 1].role + 1;
    for (unsigned role = 0; row_has(row, C_ROLES) && role < roles; role++)
        set |= fill_role(process, role, row);
    if (row->at[C_OPS].number < fmax(FEW_OPS, process->trial.least_ops)) set |= 1U << NOTE_FEW_OPS;
    if (process->trial.arrivals.count && is_overloaded(process, row)) set |= 1U << NOTE_OVERLOAD;
    /* Under a quota, the first window runs on by design while an overdraft is paid for. */
    if ((isnan(row_quota(row)) && is_late(row->at[C_ELAPSED].number, row->at[C_WINDOW].number)) ||
        is_late((double)(process->timing_end - process->signals.timing_start),
                row->at[C_WAIT_WINDOW].number))
        set |= 1U << NOTE_LATE;
    return set;
}
