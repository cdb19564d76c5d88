/* Gives `choose` its simulated machine: that of --machine, or else a large one for the finalists.
 */
#include "cli/choose_machine.h"

#include "cli/lists.h"
#include "cli/request.h"
#include "predict/simulated_plan.h"
#include "predict/simulation.h"
#include "record/machine_range.h"
#include "sweep/conditions.h"
#include "system/memory.h"
#include "system/warning.h"

#include <math.h>
#include <stdlib.h>

static const char LARGE_MACHINE[] = "two-socket-88";
/* Only throughput is taken from it, which shows in a short window. */
static const double LARGE_WINDOW_NS = 4e6;

static bool adopt(void *context, struct cell *cell, struct error *error) {
    const struct session *session = context;
    return simulated_cell_adopt(session->simulated_run, cell, error);
}

/* A measured race goes on whatever keeps the simulator from a lock, even a missing compiler. */
static bool build(void *context, const struct contender *contender, struct error *error) {
    struct session *session = context;
    const struct simulation *simulation = session->simulated_run->source.context;
    struct contender copy = *contender;
    struct words cflags, warnings = {0};
    session_show_progress(session);
    if (!given_cflags(session->invocation, &cflags, error)) return false;
    bool ok = simulated_locks_build(session->simulated_run, (struct contenders){&copy, 1}, cflags,
                                    cflags, &warnings, error);
    const struct simulated_lock *lock = simulation_lock(simulation, contender->entry);
    if (lock && lock->refusal) return fail_as(error, ERROR_UNSUPPORTED, "%s", lock->refusal);
    if (!session->run.source.run) {
        if (!ok) error->kind = ERROR_UNSUPPORTED;
    } else if (warnings.count) {
        progress_clear(&session->progress);
        warn_of_each(warnings);
    }
    return ok;
}

void race_on_machine(const struct session *session, struct race *race) {
    const struct simulation *simulation = session->run.source.context;
    race->simulation = (struct simulated_stage){build, machine_model_variants(&simulation->model)};
    race->adopt = adopt;
}

/* There is a thread for each CPU, unless the user asks for fewer. */
static double threads_for(const struct invocation *invocation, unsigned cpus) {
    const char *list = given_setting(invocation, C_THREADS);
    struct values counts;
    struct error too_many;
    if (!list || !parse_list(list, columns[C_THREADS].range, cpus, &counts, &too_many)) return cpus;
    return fmin(cpus, counts.at[counts.count - 1].number);
}

bool plan_large_machine(struct session *session, struct race *race, struct request request,
                        struct error *error) {
    struct machine_model model;
    if (!machine_model_find(LARGE_MACHINE, &model, error)) return false;
    double threads = threads_for(session->invocation, machine_model_cpus(&model));
    if (threads <= race->plan.cells->row.at[C_CPUS].number) return true;

    struct run *run = session->simulated_run = pool_alloc(1, sizeof *run);
    struct plan plan;
    *run = session->run;
    if (!simulated_run_start(run, &model, NO_COLUMN, error)) return false;
    run->common.at[C_SEED] = session->run.common.at[C_SEED];
    request.contenders = race->contenders;
    request.cpus = run->machine.cpus;
    request.window_ns = NAN;
    request.least_window_ns = LARGE_WINDOW_NS;
    if (!plan_plain_conditions(request, threads, &plan, error)) return false;
    unsetenv("HWLOC_SYNTHETIC"); /* A plug-in's real trials must find the real topology. */
    for (size_t i = 0; i < plan.count; i++)
        if (!adopt(session, &plan.cells[i], error)) return false;
    race->simulation = (struct simulated_stage){build, .plan = plan};
    words_add(&race->simulation.variants, NULL);
    words_add_all(&race->simulation.variants, machine_model_variants(&model));
    return true;
}
