/* lockbench swap: the user's program, untouched and with each contender in place of its mutexes. */
#include "analysis/swap_ranking.h"
#include "cli/present.h"
#include "cli/request.h"
#include "cli/service.h"
#include "cli/session.h"
#include "program/last_match.h"
#include "program/swap_trials.h"
#include "record/command.h"
#include "sampling/swap_passes.h"
#include "system/memory.h"
#include "system/warning.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { DEFAULT_REPS = 12 };

/* The untouched program, or the program with one contender. */
struct variant {
    struct swap_lock lock;
    const char *refusal; /* why it cannot run at all, or NULL */
    enum status refusal_status;
};

struct swap {
    struct session session;
    struct swap_trials trials;
    struct plan plan;
    struct variant *variants; /* There is one for each cell. */
    double reps;
};

/* `native` among the locks is a second untouched program, which shows how large the noise is. */
static bool given_locks(const struct invocation *invocation, struct contenders *contenders,
                        bool *has_native, struct error *error) {
    if (!invocation->given[O_LOCKS])
        return fail(error, "swap needs --locks, such as --locks=spin-then-park,parking-lot");
    struct words given = words_split(invocation->given[O_LOCKS], ','), locks = {0};
    for (size_t i = 0; i < given.count; i++)
        if (!same_name(given.at[i], NATIVE)) words_add(&locks, given.at[i]);
    *has_native = locks.count < given.count;
    *contenders = (struct contenders){0};
    struct invocation without_native = *invocation;
    without_native.given[O_LOCKS] = words_join(locks, ",");
    if (locks.count && !given_contenders(&without_native, NULL, contenders, error)) return false;
    for (size_t i = 0; i < contenders->count; i++) {
        const char *label = contenders->at[i].label;
        if (same_name(label, NATIVE) || same_name(label, text("%s-2", NATIVE)))
            return fail(error, "the label '%s' belongs to the untouched program", label);
    }
    return true;
}

static bool run_once(struct invocation *invocation, struct error *error) {
    static const enum option_id unused[] = {
        O_REPS, O_SEED, O_OUTPUT, O_FORCE, O_SCORE, O_LOWER_IS_BETTER, O_RECORD_COMMAND};
    for (size_t i = 0; i < sizeof unused / sizeof *unused; i++)
        if (invocation->given[unused[i]])
            return fail(error, "--once measures nothing, so --%s does not apply",
                        option_info(unused[i]).name);
    struct contenders contenders = {0};
    bool has_native = false;
    if (!given_locks(invocation, &contenders, &has_native, error)) return false;
    if (contenders.count != 1 || has_native)
        return fail(error, "--once needs exactly one lock, and not native");
    const char *label = contenders.at[0].label;
    struct swap_lock lock;
    if (!swap_lock_open(&contenders.at[0], &lock, error))
        return fail_in(error, error->kind == ERROR_UNSUPPORTED ? "%s is unsupported" : "%s", label);
    struct launch launch = {invocation->operands, LAUNCH_IN_FOREGROUND};
    struct program_needs anything = {.tries = true, .cancels = true};
    struct swap_outcome outcome = {0};
    if (!given_service(invocation, &launch.service, error)) return false;
    if (!swap_run(&lock, anything, &launch, &outcome, error) && !outcome.reason) return false;
    if (outcome.reason)
        return fail(error, "%s: %s, so the program was stopped: %s", label,
                    status_names[outcome.status], outcome.reason);
    struct error nothing;
    if (!check_something_swapped(&outcome, &launch, &nothing))
        warn_user("%s", nothing.text);
    else if (launch_unseen(&launch))
        warn_user("not everything was swapped: %s", launch_unseen(&launch));
    if (outcome.misuse && launch.end.status != 0)
        warn_user("%s may be unsupported here: %s", label, outcome.misuse);
    invocation->exit_code = (enum exit_code)launch_exit_code(&launch);
    return true;
}

static struct cell *add_cell(struct swap *swap, const char *label, const char *spelling) {
    struct cell *cell = &swap->plan.cells[swap->plan.count++];
    cell->row = row_of_kind(ROW_PROGRAM);
    cell->row.at[C_LOCK].text = label;
    cell->row.at[C_CONTENDER].text = spelling;
    return cell;
}

static bool add_contender(struct swap *swap, const struct contender *contender,
                          struct error *error) {
    struct variant *variant = &swap->variants[swap->plan.count];
    struct cell *cell = add_cell(swap, contender->label, contender->spelling);
    cell->contender = contender;
    cell->row.at[C_SOURCE_HASH].text = contender->entry->hash;
    cell->row.at[C_COMPILER].text = contender->entry->compiler;
    lock_entry_describe(contender->entry, &cell->row);
    if (swap_lock_open(contender, &variant->lock, error)) return true;
    variant->refusal = text_printable(text("%s", error->text));
    variant->refusal_status =
        error->kind == ERROR_UNSUPPORTED ? STATUS_UNSUPPORTED : STATUS_CRASHED;
    return error->kind != ERROR_ORDINARY;
}

static bool plan_swap(struct swap *swap, const struct invocation *invocation, struct error *error) {
    const char *pattern = invocation->given[O_SCORE];
    swap->trials =
        (struct swap_trials){invocation->operands, pattern, invocation->given[O_LOWER_IS_BETTER],
                             invocation->given[O_RECORD_COMMAND]};
    if (!given_service(invocation, &swap->trials.service, error)) return false;
    if (swap->trials.lower_is_better && !pattern)
        return fail(error, "--lower-is-better applies to a --score, and there is none");
    if (pattern && !pattern_check(pattern, error)) return fail_in(error, "--score");
    struct contenders contenders = {0};
    bool has_native = false;
    if (!given_locks(invocation, &contenders, &has_native, error)) return false;
    swap->plan.cells = pool_alloc(contenders.count + 2, sizeof *swap->plan.cells);
    swap->variants = pool_alloc(contenders.count + 2, sizeof *swap->variants);
    add_cell(swap, NATIVE, NATIVE);
    if (has_native) add_cell(swap, text("%s-2", NATIVE), NATIVE);
    for (size_t i = 0; i < contenders.count; i++)
        if (!add_contender(swap, &contenders.at[i], error)) return false;
    union value *common = swap->session.run.common.at;
    common[C_COMMAND].text =
        command_as_recorded(invocation->operands, swap->trials.records_command);
    if (swap->trials.service.client.count)
        common[C_CLIENT].text =
            command_as_recorded(swap->trials.service.client, swap->trials.records_command);
    common[C_COMMAND_RECORDED].text = swap->trials.records_command ? "yes" : "no";
    common[C_SCORE_PATTERN].text = pattern ? text_printable(pattern) : NULL;
    common[C_CPUS].number = (double)swap->session.run.machine.cpus.count;
    swap->reps = fmax(DEFAULT_REPS, (double)swap_least_runs(swap->plan.count - 1) + 2);
    return option_number(invocation, O_REPS, (struct range){UNIT_COUNT, 1, MAX_REPS}, &swap->reps,
                         error);
}

static bool warm_up(struct swap *swap, struct error *error) {
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode))
        fputs("The program gets no input: a pipe cannot feed every run, but a file can.\n", stderr);
    fputs("Warming up: one untouched run, and one that only counts the locks.\n", stderr);
    if (!swap_warm_up(&swap->trials, error)) return false;
    if (swap->trials.native_end.status != 0)
        warn_user("the untouched program %s%s; every other run must end in the same way",
                  WIFSIGNALED(swap->trials.native_end.status) ? "was " : "",
                  child_end_in_words(&swap->trials.native_end));
    swap->session.run.common.at[C_THREADS].number =
        fmin(fmax(1, swap->trials.all_threads), MAX_THREADS);
    fprintf(
        stderr, "%s of native and of %s, in shuffled order: about %s\n",
        text_counted((size_t)swap->reps, "run"), text_counted(swap->plan.count - 1, "contender"),
        show_duration(swap->reps * (double)swap->plan.count * (double)swap->trials.whole_run_ns));
    return true;
}

static bool run_variant(void *context, const struct cell *cell, struct row *row,
                        struct error *error) {
    struct swap *swap = context;
    const struct variant *variant = &swap->variants[cell - swap->plan.cells];
    if (!variant->refusal)
        return swap_trial(&swap->trials, cell->contender ? &variant->lock : NULL, row, error);
    row_fail(row, variant->refusal_status, variant->refusal);
    return true;
}

static bool run_passes(struct swap *swap, struct error *error) {
    struct session *session = &swap->session;
    double run_ns = (double)swap->trials.whole_run_ns;
    for (size_t i = 0; i < swap->plan.count; i++) swap->plan.cells[i].expected_ns = run_ns;
    session->run.source = (struct trial_source){run_variant, swap};
    session->progress = progress_start(swap->reps * (double)swap->plan.count * run_ns, false);
    uint64_t seed = (uint64_t)session->run.common.at[C_SEED].number;
    return session_end(
        session, run_swap_passes(&session->runner, swap->plan, (unsigned)swap->reps, seed, error));
}

bool swap_command(struct invocation *invocation, struct error *error) {
    if (invocation->given[O_ONCE]) return run_once(invocation, error);
    struct swap swap = {0};
    const char *output = invocation->given[O_OUTPUT];
    struct stat status;
    /* The file is opened only after the warm-up, which may take long, so look at it now. */
    if (output && !invocation->given[O_FORCE] && stat(output, &status) == 0 &&
        S_ISREG(status.st_mode) && status.st_size > 0)
        return fail(error, "%s exists; --force replaces it", output);
    return session_start(&swap.session, invocation, error) && plan_swap(&swap, invocation, error) &&
           warm_up(&swap, error) && session_open(&swap.session, NULL, error) &&
           run_passes(&swap, error) &&
           present_new_results(&swap.session.file, &invocation->exit_code, error);
}
