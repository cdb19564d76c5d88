/* A session serves a command that measures. It takes trials from a run into a result file, and
 * shows its progress. */
#pragma once
#include "cli/result_file.h"
#include "output/progress.h"
#include "sampling/passes.h"
#include "sweep/run.h"

struct session {
    const struct invocation *invocation;
    struct run run;
    /* Simulated rows belong to this. It is `run`, unless the command has measured rows too. */
    struct run *simulated_run;
    struct result_file file;
    struct runner runner;
    struct progress progress;
    uint64_t start_ns;
    size_t trials_expected, trials_done;
    double expected_done_ns;
    struct words reported; /* These failures were already mentioned. */
};

/* Starts the run, with the seed and the machine that the options ask for. */
bool session_start(struct session *session, const struct invocation *invocation,
                   struct error *error);
/* Works as plan_make does, for the real or the simulated machine. */
bool session_plan(struct session *session, struct request *request, struct plan *plan,
                  struct error *error);
/* Opens the result file; see result_file_open. */
bool session_open(struct session *session, const char *path, struct error *error);
/* One of these comes before the runner's first trial, and session_end after its last. */
void session_expect(struct session *session, struct planned_trials trials);
void session_allow(struct session *session, double budget_ns);
void session_show_progress(struct session *session);
/* Takes what running the trials returned, and returns it again. */
bool session_end(struct session *session, bool ok);
