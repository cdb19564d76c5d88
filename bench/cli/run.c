/* `lockbench run` plans a sweep, runs its trials, and prints the ranking. */
#include "cli/present.h"
#include "cli/print_plan.h"
#include "cli/request.h"
#include "cli/session.h"
#include "predict/moving_lines.h"
#include "predict/simulated_plan.h"
#include "record/appending.h"
#include "sampling/resume.h"
#include "sampling/sweep_order.h"
#include "sweep/windows.h"
#include "system/child.h"
#include "system/warning.h"

#include <math.h>
#include <string.h>

static const double LONG_PLAN_NS = 200e9;

static const char *duration_in_words(struct planned_trials trials, unsigned passes, size_t cells) {
    double expected = trials_expected_ns(trials);
    return text("%s, %s%s: about %s%s", text_counted(passes, "pass"),
                text_counted(trials.count, "trial"),
                trials.count < passes * cells ? " still to run" : "", show_duration(expected),
                expected > LONG_PLAN_NS
                    ? ". It goes from coarse to fine, so Ctrl-C gives an earlier answer."
                    : "");
}

static bool make_plan(struct session *session, struct plan *plan, struct error *error) {
    const struct invocation *invocation = session->invocation;
    struct request request;
    double passes = 0;
    if (invocation->given[O_RESUME] && invocation->given[O_FORCE])
        return fail(error, "--resume keeps the file and --force replaces it; choose one");
    if (invocation->given[O_RESUME] && invocation->given[O_DRY_RUN])
        return fail(error,
                    "--dry-run opens no file, so it cannot show what --resume has left to do");
    if (!request_parse(invocation, session->run.machine.cpus, &request, error) ||
        !option_number(invocation, O_REPS, (struct range){UNIT_COUNT, 1, MAX_REPS}, &passes,
                       error) ||
        !given_contenders(invocation, request.workload->contenders, &request.contenders, error) ||

        !session_plan(session, &request, plan, error))
        return false;
    const char *goal = invocation->given[O_GOAL];
    if (!session->run.source.run && isnan(request.window_ns))
        plan_save_time(*plan, request.least_window_ns,
                       goal && goal_uses(goal_named(goal), GOAL_LATENCY));
    if (passes == 0 && session->run.source.run) passes = simulated_default_passes(*plan);
    if (passes == 0) passes = plan_default_passes(*plan);
    session->run.common.at[C_PLAN_CELLS].number = (double)plan->count;
    session->run.common.at[C_PLAN_PASSES].number = passes;
    session->run.common.at[C_PLAN_HASH].text = plan_hash(*plan);
    if (passes * (double)plan->count <= (double)MAX_TRIALS) return true;
    return fail(error, "the plan has %.0f trials, and the limit is %d",
                passes * (double)plan->count, MAX_TRIALS);
}

/* A file that is absent, or has no rows yet, is simply begun. */
static bool resume(struct session *session, struct error *error) {
    const char *const *options = session->invocation->given, *path = options[O_OUTPUT];
    struct result_file *file = &session->file;
    struct file_end end = {0};
    struct keys given = {.count = 0};
    if (options[O_SEED]) given.at[given.count++] = C_SEED;
    if (options[O_REPS]) given.at[given.count++] = C_PLAN_PASSES;
    if (!path) path = newest_file_with_plan(session->run.common.at[C_PLAN_HASH].text);
    if (!path)
        return fail(error, "--resume: no file in results/ has this plan; give the original flags, "
                           "and name the file with --output");
    if (strcmp(path, "-") == 0) return fail(error, "--resume needs a file, not stdout");
    if (!session_open(session, path, error)) return false;
    if (!file->writer.regular)
        return fail(error, "--resume needs a regular file, and %s is none", path);
    if (!results_read_for_appending(&file->results, path, &end, error)) return false;
    if (file->results.rows.count == 0)
        warn_user("%s holds no trial yet, so the sweep starts afresh", text_printable(path));
    else if (!run_take_over(&session->run, &file->results, given, error))
        return fail_in(error, "cannot resume %s", path);
    return writer_prepare_for_rows(&file->writer, end, error);
}

bool run_command(struct invocation *invocation, struct error *error) {
    struct session session;
    struct plan plan = {0};
    bool dry = invocation->given[O_DRY_RUN];
    if (!session_start(&session, invocation, error) || !make_plan(&session, &plan, error))
        return false;
    if (invocation->given[O_RESUME]) {
        if (!resume(&session, error)) return false;
    } else if (!dry && !session_open(&session, NULL, error)) {
        return false;
    }
    unsigned passes = (unsigned)session.run.common.at[C_PLAN_PASSES].number;
    struct planned_trials trials =
        sweep_trials(plan, passes, !invocation->given[O_REPS] && !session.run.source.run,
                     session.file.results.rows);
    print_plan(&session, plan, duration_in_words(trials, passes, plan.count));
    if (dry) return true;
    if (!row_has(&session.run.common, C_WORK_STEP)) run_calibrate(&session.run);
    session_expect(&session, trials);
    uint32_t seed = (uint32_t)session.run.common.at[C_SEED].number;
    defer_interrupt(true);
    bool ok = session_end(&session, run_sweep(&session.runner, trials, seed, error));
    defer_interrupt(false);
    if (was_interrupted()) {
        if (session.file.results.rows.count)
            present_new_results(&session.file, &invocation->exit_code, error);
        exit_as_interrupted();
    }
    return ok && find_moving_lines(&session.run, plan, &session.file.traffic, error) &&
           present_new_results(&session.file, &invocation->exit_code, error);
}
