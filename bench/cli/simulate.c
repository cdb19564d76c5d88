/* Turns the flags of `lockbench simulate` and `gate --machine` into a plan of simulated cells. */
#include "cli/simulate.h"

#include "cli/request.h"
#include "output/document.h"
#include "predict/kernel.h"
#include "predict/simulation.h"
#include "predict/windows.h"
#include "predict/workload.h"
#include "record/writer.h"
#include "sweep/windows.h"
#include "system/memory.h"
#include "system/streams.h"
#include "system/warning.h"

#include <math.h>
#include <string.h>

/* A simulated trial costs the host roughly this much, which gives the estimate of a sweep's
 * length. */
static const double LEAST_TRIAL_NS = 18e6, HOST_NS_PER_SIMULATED_NS = 3;
static const double USUAL_SWEEP_NS = 30e9, MOST_PASSES = 3;

static bool run_simulated(void *context, const struct cell *cell, struct row *row,
                          struct error *error) {
    return simulation_run_trial(context, cell, row, NULL, error);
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
    at[C_WORK_STEP].number = (double)PS_PER_WORK_STEP / PS_PER_NS;
    row_round_as_stored(&run->common);
}

static bool check_options(const char *const *given, struct error *error) {
    if (!given[O_MACHINE] || !*given[O_MACHINE])
        return fail(error, "say which machine to simulate: --machine takes a file, or one of %s",
                    words_join(machine_model_builtin_names(), ", "));
    if (given[O_CONDITIONS])
        return fail(error, "--conditions cannot be simulated, because the model has no scheduler");
    if (given[O_LONG]) return fail(error, "--long is for real trials, and not for --machine");
    if (given[O_OUTPUT] && paths_are_one_file(given[O_OUTPUT], given[O_MACHINE]))
        return fail(error, "--output=%s is also the machine file", given[O_OUTPUT]);
    return true;
}

static bool read_gate_metric(const struct invocation *invocation, struct simulation *simulation,
                             struct error *error) {
    enum column metric = NO_COLUMN;
    double threshold = 0;
    if (!given_rule(invocation, &metric, &threshold, error)) return false;
    simulation->fairness =
        metric == C_JAIN || column_is_wait(metric) ? FAIRNESS_NEEDED : FAIRNESS_NOT_NEEDED;
    return true;
}

bool simulate_start(struct session *session, struct error *error) {
    const char *wanted = session->invocation->given[O_MACHINE];
    struct machine_model model;
    if (!check_options(session->invocation->given, error)) return false;
    if (!machine_model_find(wanted, &model, error)) return fail_in(error, "--machine");
    struct simulation *simulation = pool_alloc(1, sizeof *simulation);
    if (!simulation_open(simulation, &model, &session->run.machine.cpus, error)) return false;
    simulation->has_exact_window = session->invocation->given[O_DURATION] != NULL;
    session->run.source = (struct trial_source){run_simulated, simulation};
    describe_machine(&model, &session->run);
    return session->invocation->command != GATE ||
           read_gate_metric(session->invocation, simulation, error);
}

static bool check_request(const struct request *request, struct error *error) {
    static const enum column left_out[] = {C_RATE, C_LOAD, C_NEIGHBOURS};
    if (strcmp(request->workload->name, "mutex") != 0)
        return fail(error, "only the mutex workload can be simulated, and not %s",
                    request->workload->name);
    for (size_t i = 0; i < sizeof left_out / sizeof *left_out; i++) {
        struct values values = request->settings[left_out[i]];
        for (size_t j = 0; j < values.count; j++)
            if (values.at[j].number > 0)
                return fail(error,
                            "--%s cannot be simulated: the model has no scheduler, and its threads "
                            "are always busy",
                            left_out[i] == C_NEIGHBOURS ? "neighbours" : "rate");
    }
    return true;
}

static void set_only_value(struct request *request, enum column column, const char *value) {
    request->settings[column] = (struct values){0};
    values_add(&request->settings[column], (union value){.text = value});
}

static void apply_defaults(const struct session *session, struct request *request) {
    struct values *threads = &request->settings[C_THREADS];
    set_only_value(request, C_SIMULATED_MACHINE, session->run.common.at[C_SIMULATED_MACHINE].text);
    if (!given_setting(session->invocation, C_PLACEMENT))
        set_only_value(request, C_PLACEMENT, "compact");
    while (!given_setting(session->invocation, C_THREADS) && threads->count > 1 &&
           threads->at[threads->count - 1].number > (double)request->cpus.count)
        threads->count--;
}

static bool complete_cell(const struct simulation *simulation, struct cell *cell,
                          struct error *error) {
    const struct row *row = &cell->row;
    if (row->at[C_THREADS].number > row->at[C_CPUS].number)
        return fail(error,
                    "each simulated thread needs a CPU of its own, and %s has %s with "
                    "--placement=%s, which is too few for --threads=%s",
                    simulation->model.name, row_show(row, C_CPUS), cell->placement->name,
                    row_show(row, C_THREADS));
    double window_ns =
        simulation->has_exact_window ? row->at[C_WINDOW].number : simulated_window_ns(cell);
    cell_set_windows(cell, window_ns, window_ns);
    cell->expected_ns = fmax(LEAST_TRIAL_NS, HOST_NS_PER_SIMULATED_NS * window_ns);
    return true;
}

/* As in a real trial, the user's flags apply only to plug-ins. */
static bool flags_of(const struct invocation *invocation, struct contenders contenders,
                     size_t index, struct words *cflags, struct error *error) {
    const char *base_cflags = invocation->given[O_BASE_CFLAGS];
    *cflags = (struct words){0};
    if (!is_source_path(contenders.at[index].entry->name)) return true;
    if (index == 0 && base_cflags) return split_flags(base_cflags, cflags, error);
    return given_cflags(invocation, cflags, error);
}

static void warn_of_lock(const struct contender *contender, const struct simulated_lock *lock) {
    if (lock->refusal)
        warn_user("%s cannot be simulated: %s", contender->label, lock->refusal);
    else if (lock->library.stand_ins.count)
        warn_user("%s uses the C library's %s. The simulator runs a plain version of its own in "
                  "their place, and the figures are that version's",
                  contender->label, words_in_prose(lock->library.stand_ins, 3));
}

/* A sweep goes on without a lock that cannot be simulated, but a gate needs both sides. */
static bool build_locks(const struct invocation *invocation, struct simulation *simulation,
                        struct contenders contenders, struct error *error) {
    for (size_t i = 0; i < contenders.count; i++) {
        struct words cflags;
        if (!flags_of(invocation, contenders, i, &cflags, error) ||
            !simulation_add_lock(simulation, contenders.at[i].entry, cflags, error))
            return false;
    }
    bool has_any = false;
    for (size_t i = 0; i < simulation->locks.count; i++)
        has_any |= !simulation->locks.at[i].refusal;
    for (size_t i = 0; i < contenders.count; i++) {
        const struct contender *contender = &contenders.at[i];
        const struct simulated_lock *lock = simulation_lock(simulation, contender->entry);
        if (lock->refusal && (!has_any || invocation->command == GATE))
            return fail(error, "%s cannot be simulated: %s", contender->label, lock->refusal);
        if (i == 0 || contender->entry != contenders.at[i - 1].entry) warn_of_lock(contender, lock);
    }
    return true;
}

bool simulate_plan(struct session *session, struct request *request, struct plan *plan,
                   struct error *error) {
    struct simulation *simulation = session->run.source.context;
    if (!check_request(request, error)) return false;
    apply_defaults(session, request);
    if (!plan_make(request, plan, error)) return false;
    for (size_t i = 0; i < plan->count; i++)
        if (!complete_cell(simulation, &plan->cells[i], error)) return false;
    if (session->invocation->given[O_DRY_RUN]) return true;
    return build_locks(session->invocation, simulation, request->contenders, error);
}

unsigned simulate_default_passes(struct plan plan) {
    double pass_ns = 0;
    for (size_t i = 0; i < plan.count; i++) pass_ns += plan.cells[i].expected_ns;
    return (unsigned)fmin(MOST_PASSES, fmax(1, floor(USUAL_SWEEP_NS / pass_ns)));
}

void add_simulated_machines(struct document *document) {
    struct words names = machine_model_builtin_names();
    struct table table = {0};
    table_column(&table, "name", 'l');
    table_column(&table, "CPUs", 'r');
    table_column(&table, "summary", 'l');
    for (size_t i = 0; i < names.count; i++) {
        struct machine_model model;
        if (!machine_model_builtin(names.at[i], &model)) continue;
        const char *cells[] = {model.name, text("%u", machine_model_cpus(&model)), model.summary,
                               NULL};
        table_line(&table)->cells = words_of(cells);
    }
    document_add(document, HEADING, "Machines to simulate, given as --machine=name");
    document_add_table(document, table);
}
