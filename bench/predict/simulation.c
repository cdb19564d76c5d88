/* Builds locks for the simulator, and runs each simulated trial in a process of its own. */
#include "predict/simulation.h"

#include "contenders/plugin.h"
#include "predict/accesses.h"
#include "predict/fairness.h"
#include "predict/scheduler.h"
#include "predict/windows.h"
#include "predict/workload.h"
#include "record/machine_range.h"
#include "record/notes.h"
#include "simulator/fibers.h"
#include "sweep/measures.h"
#include "sweep/trial.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"

#include <math.h>
#include <stdlib.h>

/* To settle fairness, a trial may take a few seconds of the host's, and a sweep five times that. */
static const double FAIRNESS_STEPS_PER_TRIAL = 40e6, FAIRNESS_STEPS_PER_SWEEP = 200e6;

/* The driver and the trial's process share this. */
struct simulated_trial {
    const struct simulation *simulation;
    const struct cell *cell;
    struct row row; /* The process fills in only numbers. */
    enum status status;
    unsigned notes;
    struct error why;
    bool records_traffic;
    struct traffic traffic;
};

bool simulation_open(struct simulation *simulation, const struct machine_model *model,
                     struct cpu_list *cpus, struct error *error) {
    const unsigned *shape = model->shape;
    struct placement scatter;
    *simulation = (struct simulation){.model = *model};
    unsetenv("HWLOC_XMLFILE");
    setenv("HWLOC_SYNTHETIC",
           text("package:%u l3:%u core:%u pu:%u", shape[SHAPE_NODES], shape[SHAPE_CACHES_PER_NODE],
                shape[SHAPE_CORES_PER_CACHE], shape[SHAPE_THREADS_PER_CORE]),
           true);
    *cpus = (struct cpu_list){0};
    for (unsigned cpu = 0; cpu < machine_model_cpus(model); cpu++) cpu_list_add(cpus, cpu);
    if (!placement_resolve("scatter", *cpus, &scatter, error)) return false;
    if (scatter.order.count != cpus->count)
        return fail(error, "hwloc did not take on the shape of %s; unset the HWLOC_ variables",
                    model->name);
    simulation->scattered = scatter.order;
    return true;
}

const struct simulated_lock *simulation_lock(const struct simulation *simulation,
                                             const struct lock_entry *entry) {
    for (size_t i = 0; i < simulation->locks.count; i++)
        if (simulation->locks.at[i].entry == entry) return &simulation->locks.at[i];
    return NULL;
}

bool simulation_add_lock(struct simulation *simulation, const struct lock_entry *entry,
                         struct words cflags, struct error *error) {
    struct simulated_lock lock = {entry};
    if (!build_dir_open(&lock.build_dir, cflags, error)) return false;
    if (!library_build_lock(&lock.build_dir, entry, LIBRARY_AS_TIMED, &lock.library, error)) {
        if (error->kind != ERROR_UNSUPPORTED) return false;
        lock.refusal = text("%s", error->text);
    } else if (same_name(entry->name, "pthread-pi")) {
        lock.refusal = "how it waits is decided inside the kernel, whose code is out of sight";
    }
    ARRAY_ADD(&simulation->locks, lock);
    return true;
}

static void place_threads(const struct simulated_trial *shared, struct trial *trial) {
    const struct simulation *simulation = shared->simulation;
    struct placement placement = *shared->cell->placement;
    if (!placement.pinned) placement.order = simulation->scattered;
    struct machine_model model =
        machine_model_varied(&simulation->model, shared->row.at[C_VARIED_COSTS].text);
    accesses_init(&model, trial->threads, ~trial->seed);
    scheduler_init(&model, &placement, (unsigned)trial_setting(trial, C_NEIGHBOURS));
    trial->locks.numa_nodes = scheduler_nodes();
    fiber_world = (struct fiber_world){.seed = trial->seed,
                                       .cpus = scheduler_cpus(),
                                       .numa_nodes = scheduler_nodes(),
                                       .reuses_memory = true,
                                       .skips_idle_signals = true,
                                       .follows_glibc = true};
}

static bool start(struct simulated_trial *shared, struct trial_process *process) {
    const struct simulated_lock *lock =
        simulation_lock(shared->simulation, shared->cell->contender->entry);
    struct trial *trial = &process->trial;
    if (!trial_prepare(process, shared->cell, &shared->row, &shared->why) ||
        !library_load_lock(&lock->library, &trial->locks.lock, &shared->why))
        return false;
    place_threads(shared, trial);
    struct words stand_ins = lock->library.stand_ins;
    fiber_world.library_spins = stand_ins.count == 1 && words_have(stand_ins, "spin locks");
    return workload_start(shared->cell->workload, trial, &shared->why);
}

/* A trial on a variant is judged only by the goal, and the default one needs no waits. */
static uint64_t fairness_steps(const struct simulated_trial *shared) {
    const union value *at = shared->row.at;
    enum column metric = shared->simulation->gate_metric;
    if (metric != NO_COLUMN)
        return metric == C_JAIN || column_is_wait(metric) ? (uint64_t)FAIRNESS_STEPS_PER_TRIAL : 0;
    if (row_has(&shared->row, C_VARIED_COSTS) && !row_has(&shared->row, C_GOAL) &&
        !row_has(&shared->row, C_RATE))
        return 0;
    double trials = at[C_PLAN_CELLS].number * at[C_PLAN_PASSES].number;
    return (uint64_t)fmin(FAIRNESS_STEPS_PER_TRIAL, FAIRNESS_STEPS_PER_SWEEP / trials);
}

static void simulate_in_child(void *argument) {
    struct simulated_trial *shared = argument;
    static struct trial_process process;
    union value *at = shared->row.at;
    if (!start(shared, &process)) {
        shared->status =
            shared->why.kind == ERROR_UNSUPPORTED ? STATUS_UNSUPPORTED : STATUS_CRASHED;
        return;
    }
    workload.checks_exclusion &= !lock_entry_is_floor(shared->cell->contender->entry);
    struct window_rule rule = {at[C_WINDOW].number, shared->simulation->has_exact_window,
                               fairness_steps(shared)};
    /* Traffic shows in a short window, however long the trials were. */
    if (shared->records_traffic)
        rule = (struct window_rule){simulated_window_ns(&shared->simulation->model, shared->cell)};
    struct simulated_outcome outcome = run_windows(
        &process, rule, shared->records_traffic ? &shared->traffic : NULL, &shared->why);
    shared->status = outcome.status;
    if (outcome.status != STATUS_OK) return;
    shared->notes = measures_fill(&process, &shared->row) & ~(1U << NOTE_LATE);
    if (!outcome.shows_fairness) shared->notes = fairness_leave_out(&shared->row, shared->notes);
    if (outcome.is_cut_short) shared->notes |= 1U << NOTE_FEW_OPS;
    if (!outcome.all_stopped) shared->notes |= 1U << NOTE_UNCHECKED;
    if (at[C_OPS].number > 0) at[C_TRANSFERS].number = (double)outcome.transfers / at[C_OPS].number;
}

static void take_row(const struct simulated_trial *shared, const struct child_end *end,
                     struct row *row) {
    if (end->timed_out) {
        row_fail(row, STATUS_UNSUPPORTED,
                 "a thread ran on for too long without touching shared memory, so the simulator "
                 "gave up");
    } else if (!end->returned) {
        row_fail(row, STATUS_CRASHED, text("%s in the simulation", child_end_in_words(end)));
    } else if (shared->status != STATUS_OK) {
        row_fail(row, shared->status, text("%s", text_printable(shared->why.text)));
    } else {
        *row = shared->row;
        row->at[C_STATUS].text = status_names[STATUS_OK];
        row->at[C_NOTES].text = notes_text(shared->notes);
    }
}

bool simulation_run_trial(const struct simulation *simulation, const struct cell *cell,
                          struct row *row, struct traffic *traffic, struct error *error) {
    const char *refusal = simulation_lock(simulation, cell->contender->entry)->refusal;
    if (refusal) {
        row_fail(row, STATUS_UNSUPPORTED, refusal);
        return true;
    }
    struct simulated_trial *shared = shared_alloc(sizeof *shared);
    shared->simulation = simulation;
    shared->cell = cell;
    shared->row = *row;
    shared->records_traffic = traffic != NULL;
    struct child_end end;
    bool ok = child_run(simulate_in_child, shared, 60 * SECOND, &end, error);
    if (ok) take_row(shared, &end, row);
    if (ok && traffic) *traffic = shared->traffic;
    shared_free(shared, sizeof *shared);
    return ok;
}
