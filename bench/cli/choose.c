/* `lockbench choose` runs the race that its options ask for, and gives the choice. */
#include "cli/present.h"
#include "cli/print_plan.h"
#include "cli/request.h"
#include "verify/finalist.h"

static const double BUDGET_NS = 115e9;

static bool verify(void *context, const struct contender *contender, struct time_to_verify time,
                   const char **passed, struct error *error) {
    struct session *session = context;
    struct words cflags;
    session_show_progress(session);
    return given_cflags(session->invocation, &cflags, error) &&
           verify_finalist(contender, session->run.machine.cpus, cflags, time, passed, error);
}

bool choose_command(struct invocation *invocation, struct error *error) {
    struct session session;
    struct request request;
    struct race race = {&session.runner, verify, .budget_ns = BUDGET_NS};
    bool dry = invocation->given[O_DRY_RUN];
    if (!session_start(&session, invocation, error) ||
        !option_number(invocation, O_BUDGET, (struct range){UNIT_TIME, 1e9, 864e11},
                       &race.budget_ns, error) ||
        !request_parse(invocation, session.run.machine.cpus, &request, error) ||
        !given_contenders(invocation, "all", &request.contenders, error) ||
        !race_plan(&race, request, error) || (!dry && !session_open(&session, NULL, error)))
        return false;
    union value *common = session.run.common.at;
    if (!common[C_GOAL].text) common[C_GOAL].text = goal_names[GOAL_BALANCED];
    race.goal = goal_named(common[C_GOAL].text);
    race.seed = (uint64_t)common[C_SEED].number;
    print_plan(&session, race.plan,
               text("%scheck, explore and finals: at most %s",
                    race_has_heats(&race) ? "heats, then " : "", show_duration(race.budget_ns)));
    if (dry) return true;
    run_calibrate(&session.run);
    session_allow(&session, race.budget_ns);
    if (!session_end(&session, race_run(&race, error))) return false;
    if (session.file.results.rows.count == 0)
        return fail(error, "--budget=%s ended before the first trial; raise it",
                    invocation->given[O_BUDGET]);
    return present_new_results(&session.file, &invocation->exit_code, error);
}
