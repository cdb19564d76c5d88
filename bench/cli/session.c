/* Runs trials into a result file, with progress and a warning for each new kind of failure. */
#include "cli/session.h"

#include "cli/simulate.h"
#include "sweep/windows.h"
#include "system/clock.h"
#include "system/warning.h"

static void mention_failure(struct session *session, const struct row *row) {
    const char *what = text("%s: %s", row->at[C_LOCK].text, row->at[C_STATUS].text);
    if (words_have(session->reported, what)) return;
    words_add(&session->reported, what);
    progress_clear(&session->progress);
    const char *noun =
        row->kind == ROW_SIMULATED && !session->run.source.run ? "simulated thread" : "thread";
    warn_user("%s at %s: %s", what, text_counted((size_t)row->at[C_THREADS].number, noun),
              row_show(row, C_NOTES));
}

static struct run *run_for(struct session *session, const struct row *cell) {
    return row_has(cell, C_SIMULATED_MACHINE) ? session->simulated_run : &session->run;
}

static bool record_trial(void *context, struct planned_trial planned, const struct row **stored,
                         struct error *error) {
    struct session *session = context;
    struct row row;
    if (!run_trial(run_for(session, &planned.cell->row), planned, &row, error) ||
        !result_file_add(&session->file, row, error))
        return false;
    *stored = result_file_last(&session->file);
    if (status_is_failure(row_status(&row))) mention_failure(session, &row);
    session->trials_done++;
    session->expected_done_ns += planned.cell->expected_ns;
    session_show_progress(session);
    return true;
}

static bool keep_row(void *context, const struct row *row, struct error *error) {
    struct session *session = context;
    return result_file_add(&session->file, run_row(run_for(session, row), row), error);
}

static double spent_ns(void *context) {
    const struct session *session = context;
    return (double)(now_ns() - session->start_ns);
}

bool session_start(struct session *session, const struct invocation *invocation,
                   struct error *error) {
    *session = (struct session){invocation, .runner = {session, record_trial, keep_row, spent_ns},
                                .simulated_run = &session->run, .start_ns = now_ns()};
    if (!run_start(&session->run, error)) return false;
    bool dry = invocation->given[O_DRY_RUN];
    bool uses_topology =
        dry || given_setting(invocation, C_PLACEMENT) || invocation->command == REPLAY;
    if (invocation->command == SIMULATE || invocation->given[O_MACHINE]) {
        if (!simulate_start(invocation, &session->run, error)) return false;
        uses_topology = false;
    }
    if (uses_topology && placement_other_machine(&session->run.machine.cpus) && !dry)
        return fail(error, "HWLOC_SYNTHETIC or HWLOC_XMLFILE describes another machine; unset it, "
                           "or add --dry-run");
    session->run.common.at[C_GOAL].text = invocation->given[O_GOAL];
    return option_number(invocation, O_SEED, columns[C_SEED].range,
                         &session->run.common.at[C_SEED].number, error);
}

bool session_plan(struct session *session, struct request *request, struct plan *plan,
                  struct error *error) {
    if (session->run.source.run)
        return simulate_plan(session->invocation, &session->run, request, plan, error);
    return plan_make(request, plan, error);
}

bool session_open(struct session *session, const char *path, struct error *error) {
    return result_file_open(&session->file, session->invocation, path,
                            session->run.common.at[C_RUN_ID].text, error);
}

void session_expect(struct session *session, struct planned_trials trials) {
    session->trials_expected = trials.count;
    session->progress = progress_start(trials_expected_ns(trials), false);
}

void session_allow(struct session *session, double budget_ns) {
    session->progress = progress_start(budget_ns, true);
}

void session_show_progress(struct session *session) {
    char count[64];
    bool goes_by_time = session->progress.is_budget || session->invocation->command == CHOOSE;
    snprintf(count, sizeof count, "%zu of %zu trials", session->trials_done,
             session->trials_expected);
    progress_show(&session->progress, goes_by_time ? spent_ns(session) : session->expected_done_ns,
                  session->runner.doing ? session->runner.doing : count);
}

bool session_end(struct session *session, bool ok) {
    progress_clear(&session->progress);
    return ok;
}
