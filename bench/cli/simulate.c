/* Turns the flags of `lockbench simulate` and `gate --machine` into a plan of simulated cells. */
#include "cli/simulate.h"

#include "cli/request.h"
#include "contenders/compiler.h"
#include "system/streams.h"
#include "system/warning.h"

static bool check_options(const char *const *given, struct error *error) {
    if (!given[O_MACHINE] || !*given[O_MACHINE])
        return fail(error, "say which machine to simulate: --machine takes a file, or one of %s",
                    words_join(machine_model_builtin_names(), ", "));
    if (given[O_CONDITIONS])
        return fail(error, "--conditions cannot be simulated in a gate; give --threads, "
                           "--neighbours, --stall and --rate, or use choose --machine");
    if (given[O_LONG]) return fail(error, "--long is for real trials, and not for --machine");
    if (given[O_OUTPUT] && paths_are_one_file(given[O_OUTPUT], given[O_MACHINE]))
        return fail(error, "--output=%s is also the machine file", given[O_OUTPUT]);
    return true;
}

bool simulate_start(const struct invocation *invocation, struct run *run, struct error *error) {
    struct machine_model model;
    enum column metric = NO_COLUMN;
    double threshold = 0;
    if (!check_options(invocation->given, error)) return false;
    if (!machine_model_find(invocation->given[O_MACHINE], &model, error))
        return fail_in(error, "--machine");
    if (invocation->command == GATE && !given_rule(invocation, &metric, &threshold, error))
        return false;
    return simulated_run_start(run, &model, metric, error);
}

bool simulate_plan(const struct invocation *invocation, struct run *run, struct request *request,
                   struct plan *plan, struct error *error) {
    const char *base_flags = invocation->given[O_BASE_CFLAGS];
    struct words cflags, first_cflags = {0}, warnings = {0};
    if (!simulated_plan_make(run, request, plan, error)) return false;
    if (invocation->given[O_DRY_RUN]) return true;
    if (!given_cflags(invocation, &cflags, error) ||
        (base_flags && !split_flags(base_flags, &first_cflags, error)) ||
        !simulated_locks_build(run, request->contenders, base_flags ? first_cflags : cflags, cflags,
                               &warnings, error))
        return false;
    warn_of_each(warnings);
    return true;
}
