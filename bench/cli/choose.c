/* `lockbench choose` runs the race that its options ask for, and gives the choice. */
#include "cli/choose_machine.h"
#include "cli/present.h"
#include "cli/print_plan.h"
#include "cli/request.h"
#include "verify/finalist.h"

#include <math.h>

/* A simulated race ends long before its budget, so its answer does not depend on the host's speed.
 */
static const double BUDGET_NS = 115e9, SIMULATED_BUDGET_NS = 3600e9;

static bool verify(void *context, const struct contender *contender, struct time_to_verify time,
                   const char **passed, struct error *error) {
    struct session *session = context;
    struct words cflags;
    struct cpu_list real_cpus;
    session_show_progress(session);
    return given_cflags(session->invocation, &cflags, error) && cpus_usable(&real_cpus, error) &&
           verify_finalist(contender, real_cpus, cflags, time, passed, error);
}

/* Every window under a quota lasts a whole period, so the default budget grows to fit them. */
static bool plan_race(struct session *session, struct race *race, struct error *error) {
    const struct invocation *invocation = session->invocation;
    union value *common = session->run.common.at;
    struct request request;
    if (!common[C_GOAL].text) common[C_GOAL].text = goal_names[GOAL_BALANCED];
    race->goal = goal_named(common[C_GOAL].text);
    race->seed = (uint64_t)common[C_SEED].number;
    race->budget_ns = session->run.source.run ? SIMULATED_BUDGET_NS : BUDGET_NS;
    if (session->run.source.run) race_on_machine(session, race);
    if (!option_number(invocation, O_BUDGET, (struct range){UNIT_TIME, 1e9, 864e11},
                       &race->budget_ns, error) ||
        !request_parse(invocation, session->run.machine.cpus, &request, error) ||
        !given_contenders(invocation, "all", &request.contenders, error) ||
        !race_plan(race, request, error))
        return false;
    if (request.given[C_QUOTA] && !invocation->given[O_BUDGET])
        race->budget_ns = fmax(race->budget_ns, race_planned_ns(race));
    return race_is_simulated(race) || plan_large_machine(session, race, request, error);
}

static const char *stages_in_words(const struct race *race, bool ends_by_budget) {
    const struct cell *large = race_is_simulated(race) ? NULL : race->simulation.plan.cells;
    return text("%scheck, explore%s and finals: %s", race_has_heats(race) ? "heats, then " : "",
                large ? text(", a simulation of %s", row_show(&large->row, C_SIMULATED_MACHINE))
                      : "",
                ends_by_budget ? text("at most %s", show_duration(race->budget_ns))
                               : text("about %s", show_duration(race_planned_ns(race))));
}

bool choose_command(struct invocation *invocation, struct error *error) {
    struct session session;
    struct race race = {&session.runner, verify};
    bool dry = invocation->given[O_DRY_RUN];
    if (!session_start(&session, invocation, error) || !plan_race(&session, &race, error) ||
        (!dry && !session_open(&session, NULL, error)))
        return false;
    bool ends_by_budget = !race_is_simulated(&race) || invocation->given[O_BUDGET];
    print_plan(&session, race.plan, stages_in_words(&race, ends_by_budget));
    if (dry) return true;
    if (!race_is_simulated(&race)) run_calibrate(&session.run);
    if (ends_by_budget)
        session_allow(&session, race.budget_ns);
    else
        session.progress = progress_start(race_planned_ns(&race), false);
    if (!session_end(&session, race_run(&race, error))) return false;
    if (session.file.results.rows.count == 0)
        return fail(error, "--budget=%s ended before the first trial; raise it",
                    invocation->given[O_BUDGET]);
    return present_new_results(&session.file, &invocation->exit_code, error);
}
