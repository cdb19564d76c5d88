/* Turns a request into a plan of simulated cells, and builds its locks for the simulator. */
#include "predict/simulated_plan.h"

#include "contenders/compiler.h"
#include "predict/kernel.h"
#include "predict/simulation.h"
#include "predict/variants.h"
#include "predict/windows.h"
#include "predict/workload.h"
#include "record/writer.h"
#include "simulator/world.h"
#include "sweep/windows.h"
#include "system/memory.h"

#include <math.h>
#include <string.h>

/* A simulated trial costs the host roughly this much, which gives the estimate of a sweep's
 * length. */
static const double LEAST_TRIAL_NS = 18e6, LONG_TRIAL_NS = 300e6, HOST_NS_PER_SIMULATED_NS = 3;
static const double USUAL_SWEEP_NS = 30e9, MOST_PASSES = 3;

static bool run_simulated(void *context, const struct cell *cell, struct row *row,
                          struct error *error) {
    return run_trial_with_variants(context, cell, row, error);
}

/* A simulated row says nothing about the host, so the same seed gives the same row anywhere. */
static void describe_machine(const struct machine_model *model, struct run *run) {
    union value *at = run->common.at;
    at[C_SEED].number = 1;
    at[C_SIMULATED_MACHINE].text = machine_model_label(model);
    at[C_ASSUMED_COSTS].text = model->assumed;
    at[C_CPU_MODEL].text = text("simulated %s", model->name);
    at[C_KERNEL].text = at[C_LIBC].text = NULL;
    at[C_CPU_QUOTA].number = run->machine.cgroup.quota = NAN;
    at[C_TIMER_SLACK].number = SIMULATED_TIMER_SLACK_NS;
    at[C_PAUSE].number = model->cost_ns[COST_PAUSE];
    at[C_WORK_STEP].number = (double)PS_PER_WORK_STEP / (double)PS_PER_NS;
    row_round_as_stored(&run->common);
}

bool simulated_run_start(struct run *run, const struct machine_model *model,
                         enum column gate_metric, struct error *error) {
    struct simulation *simulation = pool_alloc(1, sizeof *simulation);
    if (!simulation_open(simulation, model, &run->machine.cpus, error)) return false;
    simulation->gate_metric = gate_metric;
    run->source = (struct trial_source){run_simulated, simulation};
    describe_machine(model, run);
    return true;
}

static const char *simulated_workloads(void) {
    struct words all = workload_names(), simulated = {0};
    const struct workload *listed = NULL;
    struct error unused;
    for (size_t i = 0; i < all.count; i++)
        if (workload_find(all.at[i], &listed, &unused) && listed->simulate)
            words_add(&simulated, all.at[i]);
    return words_in_prose(simulated, simulated.count);
}

static bool check_request(const struct request *request, struct error *error) {
    return request->workload->simulate ||
           fail(error, "only the %s workloads can be simulated, and not %s", simulated_workloads(),
                request->workload->name);
}

static void set_only_value(struct request *request, enum column column, const char *value) {
    request->settings[column] = (struct values){0};
    values_add(&request->settings[column], (union value){.text = value});
}

static bool complete_cell(const struct simulation *simulation, struct cell *cell,
                          struct error *error) {
    const struct row *row = &cell->row;
    if (row->at[C_THREADS].number > (double)MAX_FIBERS)
        return fail(error, "at most %d threads can be simulated, and --threads gives %s on %s",
                    MAX_FIBERS, row_show(row, C_THREADS), simulation->model.name);
    bool is_long = round_ns(row) > 0 || row->at[C_QUOTA].number > 0 || row_has(row, C_RATE);
    double window_ns = simulation->has_exact_window ? row->at[C_WINDOW].number
                                                    : simulated_window_ns(&simulation->model, cell);
    cell_set_windows(cell, window_ns, window_ns);
    cell->expected_ns =
        is_long && !simulation->has_exact_window
            ? LONG_TRIAL_NS
            : fmax(LEAST_TRIAL_NS, HOST_NS_PER_SIMULATED_NS * window_ns * row_running_share(row));
    return true;
}

bool simulated_cell_adopt(const struct run *run, struct cell *cell, struct error *error) {
    struct simulation *simulation = run->source.context;
    simulation->has_exact_window = true;
    cell->row.at[C_SIMULATED_MACHINE] = run->common.at[C_SIMULATED_MACHINE];
    return complete_cell(simulation, cell, error);
}

bool simulated_plan_make(const struct run *run, struct request *request, struct plan *plan,
                         struct error *error) {
    struct simulation *simulation = run->source.context;
    struct values *threads = &request->settings[C_THREADS];
    if (!check_request(request, error)) return false;
    simulation->has_exact_window = !isnan(request->window_ns);
    set_only_value(request, C_SIMULATED_MACHINE, run->common.at[C_SIMULATED_MACHINE].text);
    if (!request->given[C_PLACEMENT]) set_only_value(request, C_PLACEMENT, "compact");
    while (!request->given[C_THREADS] && threads->count > 1 &&
           threads->at[threads->count - 1].number > (double)request->cpus.count)
        threads->count--;
    simulation->thread_counts = *threads;
    if (!plan_make(request, plan, error)) return false;
    for (size_t i = 0; i < plan->count; i++)
        if (!complete_cell(simulation, &plan->cells[i], error)) return false;
    return true;
}

/* A sweep goes on without a lock that cannot be simulated, but a gate needs both sides. */
bool simulated_locks_build(const struct run *run, struct contenders contenders,
                           struct words first_cflags, struct words cflags, struct words *warnings,
                           struct error *error) {
    struct simulation *simulation = run->source.context;
    const char *first_refusal = NULL;
    bool has_any = false;
    for (size_t i = 0; i < contenders.count; i++) {
        const struct lock_entry *entry = contenders.at[i].entry;
        const char *label = contenders.at[i].label;
        struct words flags = i == 0 ? first_cflags : cflags;
        if (simulation_lock(simulation, entry)) continue;
        if (!is_source_path(entry->name)) flags = (struct words){0};
        if (!simulation_add_lock(simulation, entry, flags, error)) return false;
        const struct simulated_lock *lock = simulation_lock(simulation, entry);
        has_any |= !lock->refusal;
        if (lock->refusal) {
            words_add(warnings, text("%s cannot be simulated: %s", label, lock->refusal));
            if (!first_refusal) first_refusal = warnings->at[warnings->count - 1];
        } else if (lock->library.stand_ins.count) {
            words_add(warnings, text("%s uses the C library's %s. The simulator runs a model in "
                                     "their place, and the figures are the model's",
                                     label, words_in_prose(lock->library.stand_ins, 3)));
        }
    }
    if (!first_refusal || (has_any && simulation->gate_metric == NO_COLUMN)) return true;
    return fail(error, "%s", first_refusal);
}

unsigned simulated_default_passes(struct plan plan) {
    double pass_ns = 0;
    for (size_t i = 0; i < plan.count; i++) pass_ns += plan.cells[i].expected_ns;
    return (unsigned)fmin(MOST_PASSES, fmax(1, floor(USUAL_SWEEP_NS / pass_ns)));
}
