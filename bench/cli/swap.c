/* lockbench swap: the user's program, untouched and with each contender in place of its mutexes. */
#include "cli/present.h"
#include "cli/request.h"
#include "output/progress.h"
#include "program/last_match.h"
#include "program/swap_ranking.h"
#include "program/swap_trials.h"
#include "record/command.h"
#include "sweep/run.h"
#include "system/random.h"
#include "system/warning.h"

#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>

enum { DEFAULT_REPS = 12 };

/* The untouched program, or the program with one contender. */
struct variant {
    struct row row; /* with the columns that name it */
    struct swap_lock lock;
    const char *refusal; /* why it cannot run at all, or NULL */
    enum status refusal_status;
    bool is_out; /* It has failed, and so is not run again. */
};

struct swap {
    struct run run;
    struct result_file file;
    struct swap_trials trials;
    ARRAY_OF(struct variant);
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
    struct swap_outcome outcome;
    if (!swap_run(&lock, anything, &launch, &outcome, error)) return false;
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

static void add_native(struct swap *swap, const char *label) {
    struct variant variant = {row_of_kind(ROW_PROGRAM)};
    variant.row.at[C_LOCK].text = label;
    variant.row.at[C_CONTENDER].text = NATIVE;
    ARRAY_ADD(swap, variant);
}

static bool add_contender(struct swap *swap, const struct contender *contender,
                          struct error *error) {
    const struct lock_entry *entry = contender->entry;
    struct variant variant = {row_of_kind(ROW_PROGRAM)};
    union value *at = variant.row.at;
    at[C_LOCK].text = contender->label;
    at[C_CONTENDER].text = contender->spelling;
    at[C_SOURCE_HASH].text = entry->hash;
    at[C_COMPILER].text = entry->compiler;
    at[C_HAZARD].text = entry->lock.hazard ? text_printable(entry->lock.hazard) : NULL;
    if (!swap_lock_open(contender, &variant.lock, error)) {
        if (error->kind == ERROR_ORDINARY) return false;
        variant.refusal = text_printable(text("%s", error->text));
        variant.refusal_status =
            error->kind == ERROR_UNSUPPORTED ? STATUS_UNSUPPORTED : STATUS_CRASHED;
    }
    ARRAY_ADD(swap, variant);
    return true;
}

static bool plan_swap(struct swap *swap, const struct invocation *invocation, struct error *error) {
    const char *pattern = invocation->given[O_SCORE];
    swap->trials =
        (struct swap_trials){invocation->operands, pattern, invocation->given[O_LOWER_IS_BETTER],
                             invocation->given[O_RECORD_COMMAND]};
    if (swap->trials.lower_is_better && !pattern)
        return fail(error, "--lower-is-better applies to a --score, and there is none");
    if (pattern && !pattern_check(pattern, error)) return fail_in(error, "--score");
    struct contenders contenders = {0};
    bool has_native = false;
    if (!given_locks(invocation, &contenders, &has_native, error)) return false;
    add_native(swap, NATIVE);
    if (has_native) add_native(swap, text("%s-2", NATIVE));
    for (size_t i = 0; i < contenders.count; i++)
        if (!add_contender(swap, &contenders.at[i], error)) return false;
    union value *common = swap->run.common.at;
    common[C_COMMAND].text =
        command_as_recorded(invocation->operands, swap->trials.records_command);
    common[C_COMMAND_RECORDED].text = swap->trials.records_command ? "yes" : "no";
    common[C_SCORE_PATTERN].text = pattern ? text_printable(pattern) : NULL;
    common[C_CPUS].number = (double)swap->run.machine.cpus.count;
    swap->reps = fmax(DEFAULT_REPS, (double)swap_least_runs(swap->count - 1) + 2);
    return option_number(invocation, O_REPS, (struct range){UNIT_COUNT, 1, MAX_REPS}, &swap->reps,
                         error) &&
           option_number(invocation, O_SEED, columns[C_SEED].range, &common[C_SEED].number, error);
}

static bool warm_up(struct swap *swap, struct error *error) {
    struct stat input;
    if (fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode))
        fputs("The program gets no input: a pipe cannot feed every run, but a file can.\n", stderr);
    if (!swap_warm_up(&swap->trials, error)) return false;
    if (swap->trials.native_end.status != 0)
        warn_user("the untouched program %s%s; every other run must end in the same way",
                  WIFSIGNALED(swap->trials.native_end.status) ? "was " : "",
                  child_end_in_words(&swap->trials.native_end));
    swap->run.common.at[C_THREADS].number = fmin(fmax(1, swap->trials.all_threads), MAX_THREADS);
    fprintf(stderr, "%s of native and of %s, in shuffled order: about %s\n",
            text_counted((size_t)swap->reps, "run"), text_counted(swap->count - 1, "contender"),
            show_duration(swap->reps * (double)swap->count * (double)swap->trials.native_ns));
    return true;
}

static bool run_variant(struct swap *swap, struct variant *variant, unsigned rep,
                        struct error *error) {
    struct row row = run_row(&swap->run, &variant->row);
    const struct swap_lock *lock = variant->lock.contender ? &variant->lock : NULL;
    row.at[C_REP].number = rep;
    if (variant->refusal)
        row_fail(&row, variant->refusal_status, variant->refusal);
    else if (!swap_trial(&swap->trials, lock, &row, error))
        return false;
    if (!result_file_add(&swap->file, row, error)) return false;
    variant->is_out = row_status(&row) != STATUS_OK;
    if (variant->is_out && !lock)
        return fail(error,
                    "the untouched program did not do as in its warm-up, so locks cannot be "
                    "compared: %s",
                    row.at[C_NOTES].text);
    return true;
}

static bool any_contender_left(const struct swap *swap) {
    for (size_t i = 1; i < swap->count; i++)
        if (!swap->at[i].is_out) return true;
    return false;
}

static bool run_passes(struct swap *swap, struct error *error) {
    uint64_t random = (uint64_t)swap->run.common.at[C_SEED].number;
    double run_ns = (double)swap->trials.native_ns, done_ns = 0;
    struct progress progress = progress_start(swap->reps * (double)swap->count * run_ns, false);
    size_t order[MAX_CONTENDERS + 2] = {0};
    bool ok = true;
    for (unsigned rep = 1; ok && rep <= swap->reps && any_contender_left(swap); rep++) {
        for (uint32_t i = 0; i < swap->count; i++) {
            uint32_t other = random_below(&random, i + 1);
            order[i] = order[other];
            order[other] = i;
        }
        for (size_t i = 0; ok && i < swap->count; i++) {
            struct variant *variant = &swap->at[order[i]];
            if (!variant->is_out) ok = run_variant(swap, variant, rep, error);
            done_ns += run_ns;
            progress_show(&progress, done_ns, text("pass %u of %.0f", rep, swap->reps));
        }
    }
    progress_clear(&progress);
    return ok;
}

/* A slower lock is an answer like any other. Having nothing to compare is not. */
static enum exit_code exit_code_of(const struct swap_ranking *ranking) {
    bool any_compared = false;
    for (size_t i = 1; i < ranking->count; i++) {
        const struct swap_entry *entry = &ranking->at[i];
        if (entry->failure && status_is_failure(row_status(entry->failure))) return EXIT_FINDING;
        if (!entry->failure && entry->verdict != SWAP_HARDLY_SWAPPED) any_compared = true;
    }
    return any_compared ? EXIT_FINE : EXIT_INCONCLUSIVE;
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
    if (!run_start(&swap.run, error) || !plan_swap(&swap, invocation, error) ||
        !warm_up(&swap, error) ||
        !result_file_open(&swap.file, invocation, NULL, swap.run.common.at[C_RUN_ID].text, error) ||
        !run_passes(&swap, error))
        return false;
    struct swap_ranking ranking;
    if (!present_new_results(&swap.file, &invocation->exit_code, error) ||
        !swap_ranking_of(swap.file.results.rows, &ranking, error))
        return false;
    invocation->exit_code = exit_code_of(&ranking);
    return true;
}
