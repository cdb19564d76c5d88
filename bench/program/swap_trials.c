/* Times one run of the user's program, and judges whether it behaved as the untouched one did. */
#include "program/swap_trials.h"

#include "record/numbers.h"
#include "system/clock.h"
#include "system/warning.h"

#include <signal.h>
#include <sys/wait.h>

/* A run is cut short at this many times the untouched program's time, plus the grace. The untouched
 * program itself gets far longer, since only a hang should stop it. */
enum { SLOWEST = 5, SLOWEST_NATIVE = 50, GRACE_SECONDS = 2 };

static struct launch timed_launch(const struct swap_trials *trials, uint64_t slowest) {
    struct launch launch = {trials->command, LAUNCH_FOR_TIMING,
                            .timeout_ns = slowest * trials->native_ns + GRACE_SECONDS * SECOND,
                            .score_pattern = trials->score_pattern, .service = trials->service};
    launch.service.narrates = false;
    return launch;
}

/* How the run ended, with the last line of its stderr. */
static const char *end_in_words(const struct launch *launch) {
    const char *end = launch_end_in_words(launch);
    return launch->last_message ? text("%s after \"%s\"", end, launch->last_message) : end;
}

static bool score_of(const struct launch *launch, bool may_quote, double *score,
                     struct error *error) {
    const char *pattern = launch->score_pattern;
    if (!launch->score) return fail(error, "nothing in the program's output matches '%s'", pattern);
    if (read_number(text_trimmed(text("%s", launch->score)), '.', score) != NUMBER_OK)
        return fail(error, "'%s' matches %s, which is not a number; put the number in ( )", pattern,
                    may_quote ? text("'%.80s'", text_printable(launch->score)) : "some text");
    if (*score < 1e-15 || *score > 1e15)
        return fail(error, "the program's score is %g, and a ratio needs one above 0", *score);
    return true;
}

static bool same_end(const struct swap_trials *trials, const struct launch *launch) {
    return !launch->end.timed_out && launch->end.status == trials->native_end.status;
}

static bool count_locks(struct swap_trials *trials, const struct launch *native,
                        struct error *error) {
    struct launch counted = timed_launch(trials, SLOWEST_NATIVE);
    struct swap_outcome outcome;
    if (!swap_run(NULL, trials->scope, trials->needs, &counted, &outcome, error))
        return fail_in(error, "in the second run, which only counts the locks");
    if (outcome.reason) return fail(error, "%s", outcome.reason);
    if (!same_end(trials, &counted))
        return fail(error,
                    "the program %s when untouched, but ended otherwise (%s) when lockbench only "
                    "counted its locks. It must end in the same way each time",
                    child_end_in_words(&native->end), end_in_words(&counted));
    trials->needs = outcome.needs;
    trials->all_threads = outcome.all_threads;
    bool could_swap = outcome.passed[ROUTE_NO_CONTENDER] > 0;
    if (could_swap || check_something_swapped(&outcome, &counted, error)) return true;
    if (native->end.status != 0) return fail_in(error, "the program %s", end_in_words(native));
    return false;
}

bool swap_warm_up(struct swap_trials *trials, struct error *error) {
    struct launch native = timed_launch(trials, 0);
    double score = 0;
    native.timeout_ns = 0;
    native.service.narrates = true;
    uint64_t start_ns = now_ns();
    if (!launch_run(&native, error)) return false;
    trials->whole_run_ns = now_ns() - start_ns;
    trials->server_stops_well = !native.stop_trouble;
    if (trials->service.client.count && native.end.status != 0)
        return fail(error, "the client failed with the untouched server: %s%s",
                    end_in_words(&native),
                    trials->service.ready.count ? "" : "; --ready makes it wait for the server");
    /* SIGTERM is how a script ends that clears up with `kill 0`. */
    if (WIFSIGNALED(native.end.status) && WTERMSIG(native.end.status) != SIGTERM)
        return fail(error, "the untouched program was %s", end_in_words(&native));
    if (trials->score_pattern && !score_of(&native, true, &score, error))
        return fail_in(error, "--score, on the untouched program, which %s", end_in_words(&native));
    trials->native_end = native.end;
    trials->native_ns = native.elapsed_ns;
    return count_locks(trials, &native, error);
}

/* An operation is one whole run. With a score, `ops_per_s` is that score or its inverse, so that
 * more is better in every row. */
static bool fill_measures(const struct swap_trials *trials, const struct launch *launch,
                          union value *at, struct error *error) {
    at[C_OPS].number = 1;
    at[C_ELAPSED].number = (double)launch->elapsed_ns;
    at[C_CPU_PER_OP].number = (double)launch->end.cpu_ns;
    at[C_CPUS_USED].number = (double)launch->end.cpu_ns / (double)launch->elapsed_ns;
    at[C_OPS_PER_S].number = 1e9 / (double)launch->elapsed_ns;
    if (!trials->score_pattern) return true;
    if (!score_of(launch, trials->records_command, &at[C_SCORE].number, error)) return false;
    at[C_OPS_PER_S].number = trials->lower_is_better ? 1 / at[C_SCORE].number : at[C_SCORE].number;
    return true;
}

static void fail_for_end(const struct swap_trials *trials, const struct launch *launch,
                         const char *misuse, struct row *row) {
    enum status status = launch->end.timed_out ? STATUS_STALLED : STATUS_CRASHED;
    const char *end = trials->records_command ? end_in_words(launch) : launch_end_in_words(launch);
    const char *why =
        text("%s%s, where native %s", launch->service.client.count ? "the client " : "", end,
             child_end_in_words(&trials->native_end));
    if (launch->last_message && !trials->records_command)
        warn_user("the run with %s failed after \"%s\"", row->at[C_LOCK].text,
                  launch->last_message);
    if (launch->end.timed_out)
        why = text("cut short after %s, where native takes %s: it hangs or is far slower",
                   show_measure((double)launch->elapsed_ns, UNIT_TIME),
                   show_measure((double)trials->native_ns, UNIT_TIME));
    if (launch->server_failure) why = launch->server_failure;
    if (misuse)
        row_fail(row, STATUS_UNSUPPORTED, text("%s; the run failed: %s", misuse, why));
    else
        row_fail(row, status, why);
}

static void fill_row(const struct swap_trials *trials, const struct launch *launch,
                     const struct swap_outcome *outcome, struct row *row) {
    struct error cause;
    row->at[C_STATUS].text = status_names[STATUS_OK];
    if (outcome && outcome->reason) {
        row_fail(row, outcome->status, outcome->reason);
    } else if (launch->server_failure || !same_end(trials, launch)) {
        fail_for_end(trials, launch, outcome ? outcome->misuse : NULL, row);
    } else if (outcome && launch->stop_trouble && trials->server_stops_well) {
        row_fail(row, STATUS_CRASHED, launch->stop_trouble);
    } else if (outcome && !check_something_swapped(outcome, launch, &cause)) {
        row_fail(row, STATUS_UNSUPPORTED, text_printable(text("%s", cause.text)));
    } else if (!fill_measures(trials, launch, row->at, &cause)) {
        row_fail(row, STATUS_CRASHED, text_printable(text("%s", cause.text)));
    } else if (outcome) {
        row->at[C_SWAPPED].number = (double)outcome->swapped;
        row->at[C_PASSED].number = (double)passed_acquisitions(outcome);
        if (outcome->site)
            row->at[C_PASSED_ELSEWHERE].number = (double)outcome->passed[ROUTE_OTHER_SITE];
        row->at[C_PASSED_KINDS].text = passed_in_words(outcome, launch);
    }
}

/* A run during which lockbench was suspended has no valid time, so it is made again. */
bool swap_trial(struct swap_trials *trials, const struct swap_lock *lock, struct row *row,
                struct error *error) {
    struct launch launch;
    struct swap_outcome outcome = {0};
    do {
        launch = timed_launch(trials, lock ? SLOWEST : SLOWEST_NATIVE);
        bool ran = lock ? swap_run(lock, trials->scope, trials->needs, &launch, &outcome, error)
                        : launch_run(&launch, error);
        if (!ran && !launch.server_failure) return false;
    } while (launch.end.suspended);
    fill_row(trials, &launch, lock ? &outcome : NULL, row);
    if (!lock && launch.elapsed_ns > trials->native_ns) trials->native_ns = launch.elapsed_ns;
    return true;
}
