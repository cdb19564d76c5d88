/* `lockbench gate` makes a plan from its options, has it sampled, and gives the verdict. */
#include "cli/present.h"
#include "cli/print_plan.h"
#include "cli/request.h"
#include "cli/session.h"
#include "contenders/compiler.h"
#include "predict/moving_lines.h"
#include "predict/simulated_plan.h"
#include "record/roles.h"
#include "sampling/gate_pairs.h"
#include "sweep/conditions.h"
#include "system/warning.h"

#include <math.h>
#include <string.h>

/* Short windows keep the two sides of a pair close in time. */
static const double WINDOW_NS = 10e6, WAIT_WINDOW_NS = 20e6, BUDGET_PER_CELL_NS = 30e9;
/* The conditions are many and noisy, so they get less time each and a coarser threshold. */
static const double BUDGET_PER_CONDITION_NS = 8e9, CONDITIONS_THRESHOLD = 0.2;

static bool add_side(const struct invocation *invocation, const char *spelling,
                     struct request *request, struct error *error) {
    struct contenders side = {0}, *both = &request->contenders;
    struct words cflags;
    const char *base_cflags = both->count == 0 ? invocation->given[O_BASE_CFLAGS] : NULL;
    if (!given_cflags(invocation, &cflags, error)) return false;
    if (base_cflags) cflags = (struct words){0};
    if (base_cflags && !split_flags(base_cflags, &cflags, error))
        return fail_in(error, "--base-cflags");
    if (!contenders_add(&side, spelling, request->workload, cflags, error)) return false;
    if (base_cflags && *base_cflags && !is_source_path(side.at[0].entry->name))
        return fail(error, "--base-cflags applies to a BASE that is given as source");
    if (side.count != 1)
        return fail(error, "'%s' stands for %zu contenders, and each side of a gate is one",
                    spelling, side.count);
    ARRAY_ADD(both, side.at[0]);
    if (both->count == 2 && same_name(both->at[0].label, both->at[1].label)) {
        both->at[0].label = text("%s.base", both->at[0].label);
        both->at[1].label = text("%s.new", both->at[1].label);
    }
    return true;
}

static void warn_if_sides_are_same(const struct contender *sides) {
    const char *base = sides[0].entry->hash, *next = sides[1].entry->hash;
    const char *base_compiler = sides[0].entry->compiler, *next_compiler = sides[1].entry->compiler;
    if (base_compiler && next_compiler && strcmp(base_compiler, next_compiler) != 0) return;
    if (base && next && strcmp(base, next) == 0 &&
        memcmp(sides[0].params, sides[1].params, sizeof sides->params) == 0)
        warn_user("BASE and NEW have the same source, headers and parameters");
}

static bool check_metric(const struct invocation *invocation, enum column metric,
                         struct error *error) {
    struct roles roles;
    if (!roles_parse(given_setting(invocation, C_ROLES), &roles, error))
        return fail_in(error, "--roles");
    if (metric == C_JAIN && roles.count)
        return fail(error, "there is no fairness index with --roles; gate on a role's own column");
    if (columns[metric].role > roles.count)
        return fail(error, "--metric=%s needs more --roles", columns[metric].name);
    return true;
}

static bool read_rules(const struct invocation *invocation, struct gate_rules *rules,
                       struct error *error) {
    const char *conditions = invocation->given[O_CONDITIONS];
    if (conditions && strcmp(conditions, "all") != 0)
        return fail(error, "--conditions is 'all', not '%s'", conditions);
    if (!given_rule(invocation, &rules->metric, &rules->threshold, error) ||
        !check_metric(invocation, rules->metric, error))
        return false;
    if (conditions && !invocation->given[O_METRIC]) rules->metric = NO_COLUMN;
    if (conditions && !invocation->given[O_THRESHOLD]) rules->threshold = CONDITIONS_THRESHOLD;
    return true;
}

/* No verdict comes before the first look, however long the trials are, as with a low --rate. */
static double time_for_a_verdict_ns(struct plan plan) {
    double pass_ns = 0;
    for (size_t i = 0; i < plan.count; i++) pass_ns += plan.cells[i].expected_ns;
    return 1.5 * (double)FIRST_LOOK * pass_ns;
}

static bool read_limits(struct gate *gate, const struct session *session, struct error *error) {
    const struct invocation *invocation = session->invocation;
    const char *long_window = invocation->given[O_LONG];
    double per_cell_ns =
        invocation->given[O_CONDITIONS] ? BUDGET_PER_CONDITION_NS : BUDGET_PER_CELL_NS;
    bool no_long_trials = session->run.source.run || (long_window && strcmp(long_window, "0") == 0);
    if (session->run.source.run) per_cell_ns = SIMULATED_BUDGET_PER_CELL_NS;
    gate->budget_ns = per_cell_ns * (double)gate->rules.cells;
    if (!invocation->given[O_CONDITIONS])
        gate->budget_ns = fmax(gate->budget_ns, time_for_a_verdict_ns(gate->plan));
    gate->most_pairs = session->run.source.run ? SIMULATED_PAIRS : MAX_PAIRS;
    gate->long_window_ns = no_long_trials ? 0 : NAN;
    if (!no_long_trials && !option_number(invocation, O_LONG, (struct range){UNIT_TIME, 0, 6e11},
                                          &gate->long_window_ns, error))
        return false;
    for (size_t i = 0; i < gate->plan.count; i++)
        gate->rules.has_long_trials |= long_window_of(gate, &gate->plan.cells[i]) > 0;
    return option_number(invocation, O_BUDGET, (struct range){UNIT_TIME, 1e6, 864e11},
                         &gate->budget_ns, error) &&
           option_number(invocation, O_REPS, (struct range){UNIT_COUNT, 1, MAX_PAIRS},
                         &gate->most_pairs, error);
}

static bool plan_gate(struct gate *gate, struct session *session, struct error *error) {
    const struct invocation *invocation = session->invocation;
    struct request request;
    struct gate_rules *rules = &gate->rules;
    if (invocation->operands.count != 2) return fail(error, "usage: lockbench gate BASE NEW");
    if (!read_rules(invocation, rules, error) ||
        !request_parse(invocation, session->run.machine.cpus, &request, error) ||
        !add_side(invocation, invocation->operands.at[0], &request, error) ||
        !add_side(invocation, invocation->operands.at[1], &request, error) ||
        !check_cflags_used(invocation, request.contenders, error))
        return false;
    warn_if_sides_are_same(request.contenders.at);
    request.times_waits = rules->metric == NO_COLUMN || column_is_wait(rules->metric);
    request.least_window_ns = request.times_waits ? WAIT_WINDOW_NS : WINDOW_NS;
    if (invocation->given[O_CONDITIONS]) {
        if (!plan_conditions(&request, &gate->plan, error)) return false;
    } else if (!session_plan(session, &request, &gate->plan, error)) {
        return false;
    }
    if (rules->metric == C_JAIN && row_is_of_barrier(&gate->plan.cells->row))
        return fail(error, "a barrier has no fairness index, since every thread takes every round");
    for (size_t i = 0; i < gate->plan.count; i++)
        gate->plan.cells[i].row.at[C_GATE_SIDE].text = side_names[i % 2 ? SIDE_NEW : SIDE_BASE];
    rules->cells = gate->plan.count / 2;
    union value *common = session->run.common.at;
    common[C_PLAN_CELLS].number = (double)gate->plan.count;
    common[C_PLAN_HASH].text = plan_hash(gate->plan);
    common[C_GATE_METRIC].text =
        rules->metric == NO_COLUMN ? ALL_METRICS : columns[rules->metric].name;
    common[C_GATE_THRESHOLD].number = rules->threshold;
    gate->random = (uint64_t)common[C_SEED].number;
    return read_limits(gate, session, error);
}

static bool verdict_from_file(struct invocation *invocation, struct error *error) {
    for (enum option_id option = 0; option < OPTIONS; option++)
        if (invocation->operands.count || (invocation->given[option] && option != O_FROM &&
                                           option != O_FORMAT && option != O_ALL))
            return fail(error, "--from takes everything but --format from the file");
    struct conclusion conclusion;
    if (!conclude_from_files(invocation, (struct words){&invocation->given[O_FROM], 1}, &conclusion,
                             error))
        return false;
    invocation->exit_code = exit_code_for(&conclusion);
    return present(invocation, &conclusion, error);
}

bool gate_command(struct invocation *invocation, struct error *error) {
    if (invocation->given[O_FROM]) return verdict_from_file(invocation, error);
    struct session session;
    struct gate gate = {&session.runner};
    bool dry = invocation->given[O_DRY_RUN];
    if (!session_start(&session, invocation, error) || !plan_gate(&gate, &session, error) ||
        (!dry && !session_open(&session, NULL, error)))
        return false;
    print_plan(&session, gate.plan,
               text("%spairs of trials until each setting is decided: at most %s",
                    gate.rules.has_long_trials ? "a long trial of each side, then " : "",
                    show_duration(gate.budget_ns)));
    if (dry) return true;
    if (!session.run.source.run) run_calibrate(&session.run);
    session_allow(&session, gate.budget_ns);
    return session_end(&session, gate_sample(&gate, error)) &&
           find_moving_lines(&session.run, gate.plan, &session.file.traffic, error) &&
           present_new_results(&session.file, &invocation->exit_code, error);
}
