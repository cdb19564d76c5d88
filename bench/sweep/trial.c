/* Prepares a trial, runs its process, and decides the status of its row from how that ended. */
#include "sweep/trial.h"

#include "contenders/plugin.h"
#include "record/notes.h"
#include "sweep/measures.h"
#include "sweep/windows.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/random.h"
#include "system/work.h"

#include <math.h>

enum { WARMING_NS = 30000000 };

/* Unpinned threads may use any of the placement's CPUs, and pinned ones only their own. */
static struct cpu_list cpus_in_use(const struct cell *cell) {
    struct cpu_list cpus = cell->placement->order;
    if (cell->placement->pinned)
        cpus.count = (size_t)fmin((double)cpus.count, cell->row.at[C_THREADS].number);
    return cpus;
}

/* The draws depend on the pass and not on the contender, so all face the same ones. */
bool trial_prepare(struct trial_process *process, const struct cell *cell, const struct row *row,
                   struct error *error) {
    struct trial *trial = &process->trial;
    unsigned threads = (unsigned)row->at[C_THREADS].number;
    process->cell = cell;
    *trial = (struct trial){
        .cell = row,
        .profile = cell->profile,
        .threads = threads,
        .seed = random_stream((uint64_t)row->at[C_SEED].number, (uint64_t)row->at[C_REP].number),
        .lock_free_method = cell->contender->entry->lock_free_method,
        .locks = {cell->contender->entry->lock, cell->contender->params, threads, .permits = 1}};
    trial->workers = trial_alloc(trial, threads, sizeof *trial->workers);
    for (unsigned i = 0; i < threads; i++) {
        trial->workers[i].signals = &process->signals;
        trial->workers[i].trial = trial;
        trial->workers[i].index = i;
    }
    process->opened.counts =
        trial_alloc(trial, 3 * (size_t)threads, sizeof *process->opened.counts);
    process->closed.counts = process->opened.counts + threads;
    process->ended.counts = process->closed.counts + threads;
    process->neighbours.count = (unsigned)row->at[C_NEIGHBOURS].number;
    if (process->neighbours.count)
        process->neighbours.at =
            trial_alloc(trial, process->neighbours.count, sizeof(struct neighbour));
    if (!cell->workload->prepare(trial, error)) return false;
    double crowding = ceil(threads / row->at[C_CPUS].number);
    double throttling =
        fmax(1, fmin(threads, row->at[C_CPUS].number) / row->at[C_CPU_QUOTA].number);
    process->stall_ns =
        (uint64_t)(1e9 +
                   throttling * (8 * round_ns(row) +
                                 10 * crowding * cell->workload->estimate(row).longest_op_ns));
    process->quota.patience_ns = 10 * process->stall_ns;
    return true;
}

static bool check_invariant(struct trial_process *process, struct error *error) {
    const struct cell *cell = process->cell;
    process->trial.drained = process->outcome == OUTCOME_DRAINED;
    bool can_judge = process->trial.drained || !cell->workload->needs_drain;
    for (unsigned i = 0; i < process->trial.threads; i++)
        can_judge |= process->trial.workers[i].violations > 0;
    if (!can_judge) return true;
    if (cell->workload->conclude(&process->trial, error)) return true;
    /* The `none` contender is no lock, so it is expected to break the invariant. */
    return lock_entry_is_floor(cell->contender->entry);
}

/* Returns whether the trial has a score. */
static bool judge(struct trial_process *process, const struct child_end *end, struct row *row) {
    const char *why = process->why.text;
    struct error violation;
    if (!end->returned && !end->timed_out)
        row_fail(row, STATUS_CRASHED,
                 text("%s during %s", child_end_in_words(end), process->doing));
    else if (!end->returned)
        row_fail(row, STATUS_STALLED, text("%s never ended", process->doing));
    else if (process->outcome == OUTCOME_NOT_STARTED && process->why.kind == ERROR_UNSUPPORTED)
        row_fail(row, STATUS_UNSUPPORTED, text("%s", why));
    else if (process->outcome == OUTCOME_NOT_STARTED)
        row_fail(row, STATUS_CRASHED, text("%s", text_printable(why)));
    else if (!check_invariant(process, &violation))
        row_fail(row, STATUS_VIOLATION, text("%s", violation.text));
    else if (process->outcome == OUTCOME_STALLED)
        row_fail(row, STATUS_STALLED, text("%s", why));
    return !row_has(row, C_STATUS);
}

/* A CPU may slow down while a quota leaves it idle, so it gets some work before it is timed. */
static double step_ns_after(const struct trial_process *process) {
    uint64_t warm = now_ns() + (process->quota.share_ns ? WARMING_NS : 0);
    double step_ns = work_spot_check();
    while (now_ns() < warm && step_ns > 1.1 * process->trial.cell->at[C_WORK_STEP].number)
        step_ns = work_spot_check();
    return step_ns;
}

static bool measure(struct trial_process *process, const struct machine *machine,
                    struct recent_losses *recent, struct row *row, struct error *error) {
    const struct cell *cell = process->cell;
    struct cpu_list cpus = cpus_in_use(cell);
    struct disturbance disturbance = {.before = read_activity(machine, cpus),
                                      .cpus = (double)cpus.count,
                                      .runnable =
                                          process->trial.threads + process->neighbours.count};
    struct child_end end;
    uint64_t set_up_ns =
        5 * process->stall_ns + 5 * US * process->trial.locks.count * process->trial.threads;
    if (!child_run(trial_process_run, process, set_up_ns, &end, error)) return false;
    disturbance.after = read_activity(machine, cpus);
    disturbance.trial_cpu_ns = end.cpu_ns;
    if (!lock_entry_unchanged(cell->contender->entry, error)) return false;
    if (process->outcome == OUTCOME_NOT_STARTED && process->why.kind == ERROR_ORDINARY)
        return fail(error, "%s", process->why.text);
    if (end.timed_out && !end.suspended && process->quota.stopped_until_ns)
        return fail(error, "a trial that --quota had stopped was never continued; something else "
                           "stopped or killed one of lockbench's processes");
    if (end.suspended || !judge(process, &end, row)) return true;
    if (cell->workload->find_open_waits) cell->workload->find_open_waits(&process->trial);
    disturbance.speed_ratio = step_ns_after(process) / row->at[C_WORK_STEP].number;
    unsigned set = measures_fill(process, row) | disturbance_notes(&disturbance, recent);
    if (!process->trial.drained) set |= 1U << NOTE_UNCHECKED;
    row->at[C_STATUS].text = status_names[STATUS_OK];
    row->at[C_NOTES].text = notes_text(set);
    return true;
}

/* A trial that was suspended leaves the status empty, and is run again. */
bool trial_run(const struct cell *cell, const struct machine *machine, struct recent_losses *recent,
               struct row *row, struct error *error) {
    bool ok = true;
    while (ok && !row_has(row, C_STATUS)) {
        struct trial_process *process = shared_alloc(sizeof *process);
        struct error unsupported;
        if (!trial_prepare(process, cell, row, &unsupported))
            row_fail(row, STATUS_UNSUPPORTED, text("%s", unsupported.text));
        else
            ok = measure(process, machine, recent, row, error);
        trial_free(&process->trial);
        shared_free(process, sizeof *process);
    }
    return ok;
}
