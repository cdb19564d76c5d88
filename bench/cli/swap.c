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
static const double DEFAULT_BUDGET_NS = 60e9;

/* The untouched program, or the program with one contender. */
struct variant {
    struct swap_lock lock;
    const char *refusal; /* why it cannot run at all, or NULL */
    enum status refusal_status;
};

struct swap {
    struct session session;
    struct swap_trials trials;
    struct swap_series series;
    struct variant *variants; /* There is one for each cell. */
};

/* A group stands for those of its members that are locks to take and release. */
static bool add_swappable(struct contenders *contenders, const char *spelling, struct words cflags,
                          struct error *error) {
    size_t before = contenders->count, kept = before;
    if (!contenders_add(contenders, spelling, NULL, cflags, error)) return false;
    if (contenders->count == before) return true; /* It was named twice. */
    struct contender first = contenders->at[before];
    for (size_t i = before; i < contenders->count; i++)
        if (!why_kind_cannot_be_swapped(&contenders->at[i].entry->lock))
            contenders->at[kept++] = contenders->at[i];
    contenders->count = kept;
    return kept > before || fail(error, "%s cannot be swapped in: %s", first.label,
                                 why_kind_cannot_be_swapped(&first.entry->lock));
}

/* `native` among the locks is a second untouched program, which shows how large the noise is. */
static bool given_locks(const struct invocation *invocation, struct contenders *contenders,
                        bool *has_native, struct error *error) {
    if (!invocation->given[O_LOCKS])
        return fail(error, "swap needs --locks, such as --locks=spin-then-park,parking-lot");
    struct words given = words_split(invocation->given[O_LOCKS], ','), cflags;
    if (!given_cflags(invocation, &cflags, error)) return false;
    for (size_t i = 0; i < given.count; i++) {
        if (same_name(given.at[i], NATIVE))
            *has_native = true;
        else if (!add_swappable(contenders, given.at[i], cflags, error))
            return false;
    }
    for (size_t i = 0; i < contenders->count; i++) {
        const char *label = contenders->at[i].label;
        if (same_name(label, NATIVE) || same_name(label, text("%s-2", NATIVE)))
            return fail(error, "the label '%s' belongs to the untouched program", label);
    }
    return check_cflags_used(invocation, *contenders, error);
}

static bool given_scope(const struct invocation *invocation, struct contenders contenders,
                        struct swap_scope *scope, struct error *error) {
    const char *path = invocation->given[O_PROFILE];
    *scope = (struct swap_scope){0};
    for (size_t i = 0; i < contenders.count; i++)
        if (contenders.at[i].entry->lock.acquire_shared) scope->has_rwlocks = true;
    if (!path)
        return !invocation->given[O_SITE] ||
               fail(error, "--site names a site of a --profile, and there is none");
    struct swap_site *site = pool_alloc(1, sizeof *site);
    scope->site = site;
    if (!swap_site_load(path, invocation->given[O_SITE], site, error)) return false;
    return !site->is_rwlock || scope->has_rwlocks ||
           fail(error,
                "%s takes reader-writer locks, which need a contender with a shared mode, "
                "such as those of --locks=rw",
                site->name);
}

static bool run_once(struct invocation *invocation, struct error *error) {
    static const enum option_id unused[] = {
        O_REPS, O_BUDGET, O_SEED, O_OUTPUT, O_FORCE, O_SCORE, O_LOWER_IS_BETTER, O_RECORD_COMMAND};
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
    struct swap_scope scope;
    if (!given_service(invocation, &launch.service, error) ||
        !given_scope(invocation, contenders, &scope, error))
        return false;
    if (!swap_run(&lock, scope, anything, &launch, &outcome, error) && !outcome.reason)
        return false;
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
    struct cell *cell = &swap->series.plan.cells[swap->series.plan.count++];
    cell->row = row_of_kind(ROW_PROGRAM);
    cell->row.at[C_LOCK].text = label;
    cell->row.at[C_CONTENDER].text = spelling;
    return cell;
}

static bool add_contender(struct swap *swap, const struct contender *contender,
                          struct error *error) {
    struct variant *variant = &swap->variants[swap->series.plan.count];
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

/* --reps alone asks for just so many passes. */
static bool plan_passes(struct swap *swap, const struct invocation *invocation,
                        struct error *error) {
    struct swap_series *series = &swap->series;
    union value *common = swap->session.run.common.at;
    double reps = fmax(DEFAULT_REPS, (double)swap_least_runs(series->plan.count - 1, true) + 2);
    series->budget_ns = invocation->given[O_REPS] ? NAN : DEFAULT_BUDGET_NS;
    if (!option_number(invocation, O_REPS, (struct range){UNIT_COUNT, 1, MAX_REPS}, &reps, error) ||
        !option_number(invocation, O_BUDGET, (struct range){UNIT_TIME, 1e6, 864e11},
                       &series->budget_ns, error))
        return false;
    series->runner = &swap->session.runner;
    series->random = (uint64_t)common[C_SEED].number;
    series->first_passes = (unsigned)reps;
    series->budget_cuts_first_passes = invocation->given[O_BUDGET] && !invocation->given[O_REPS];
    common[C_PLAN_PASSES].number = reps;
    common[C_BUDGET].number = series->budget_ns;
    return true;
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
    if (!given_scope(invocation, contenders, &swap->trials.scope, error)) return false;
    swap->series.plan.cells = pool_alloc(contenders.count + 2, sizeof *swap->series.plan.cells);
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
    if (swap->trials.scope.site) {
        common[C_SWAPPED_SITE].text = swap->trials.scope.site->name;
        common[C_SITE_PROFILE].text = text_printable(invocation->given[O_PROFILE]);
    }
    return plan_passes(swap, invocation, error);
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
    return true;
}

static bool run_variant(void *context, const struct cell *cell, struct row *row,
                        struct error *error) {
    struct swap *swap = context;
    const struct variant *variant = &swap->variants[cell - swap->series.plan.cells];
    if (!variant->refusal)
        return swap_trial(&swap->trials, cell->contender ? &variant->lock : NULL, row, error);
    row_fail(row, variant->refusal_status, variant->refusal);
    return true;
}

/* The first passes and the least fresh pairs are run even if they exceed the default budget. */
static void announce(struct swap *swap) {
    const struct swap_series *series = &swap->series;
    double run_ns = (double)swap->trials.whole_run_ns;
    double first_ns = series->first_passes * (double)series->plan.count * run_ns;
    double whole_ns = first_ns + 2 * series->first_passes * run_ns;
    bool fits = series->budget_cuts_first_passes || whole_ns < series->budget_ns;
    fprintf(stderr, "%s of native and of %s, in shuffled order: about %s.\n",
            text_counted(series->first_passes, "run"),
            text_counted(series->plan.count - 1, "contender"), show_duration(first_ns));
    if (fits)
        fprintf(stderr, "Close calls and the winner get more, within %s in all.\n",
                show_duration(series->budget_ns));
    swap->session.progress = progress_start(fits ? series->budget_ns : whole_ns, fits);
}

static bool run_passes(struct swap *swap, struct error *error) {
    struct plan plan = swap->series.plan;
    for (size_t i = 0; i < plan.count; i++)
        plan.cells[i].expected_ns = (double)swap->trials.whole_run_ns;
    swap->session.run.source = (struct trial_source){run_variant, swap};
    announce(swap);
    return session_end(&swap->session, run_swap_series(&swap->series, error));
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
