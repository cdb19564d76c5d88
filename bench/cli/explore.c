/* `lockbench explore`: reads its options, and takes each lock, or the program, in turn. */
#include "verify/explore/explore.h"
#include "cli/lists.h"
#include "cli/request.h"
#include "cli/session.h"
#include "cli/weakest.h"
#include "contenders/compiler.h"
#include "system/clock.h"
#include "system/files.h"
#include "verify/explore/execution.h"

#include <math.h>

enum { DEFAULT_EXHAUSTIVE_SECONDS = 300, DEFAULT_DEEPENING_SECONDS = 60 };
enum { MOST_TURNS = 100, MOST_LOCKS_IN_FULL = 5 };

struct explore_run {
    struct invocation *invocation;
    struct session session;
    struct explore_request request;
    uint64_t start_ns;
    double budget_ns; /* It is zero unless it was given. */
    FILE *out;
};

static bool check_combination(const struct invocation *invocation, struct error *error) {
    const char *const *given = invocation->given, *memory = given[O_MEMORY];
    if (!given[O_LOCKS] && !given[O_PROGRAM])
        return fail(error, "explore needs --locks, such as --locks=./mine.c, or --program");
    if (given[O_PROGRAM] && (given[O_LOCKS] || given[O_OUTPUT] || given[O_TURNS] ||
                             given_setting(invocation, C_THREADS)))
        return fail(error, "--program starts its own threads and writes no rows, so it does not go "
                           "with --locks, --threads, --turns or --output");
    if (memory && strcmp(memory, "c11") != 0 && strcmp(memory, "sc") != 0)
        return fail(error, "--memory is c11 or sc, not '%s'", memory);
    if (given[O_EXHAUSTIVE] && (given[O_SCHEDULES] || given[O_SCHEDULE]))
        return fail(error,
                    "--exhaustive covers every schedule, so it takes no --schedule or --schedules");
    if (given[O_TURNS] && !given[O_EXHAUSTIVE] && !given[O_WEAKEST])
        return fail(error, "--turns needs --exhaustive or --weakest");
    return check_weakest_options(invocation, error);
}

static bool read_threads(struct explore_run *run, struct error *error) {
    const char *given = given_setting(run->invocation, C_THREADS);
    struct range range = {UNIT_COUNT, 1,
                          run->request.is_exhaustive ? MAX_TRACKED_THREADS : MAX_EXPLORED_THREADS};
    return !given ||
           parse_list(given, range, (unsigned)run->session.run.machine.cpus.count,
                      &run->request.threads, error) ||
           fail_in(error, "--threads");
}

static bool read_counts(struct explore_run *run, struct error *error) {
    const struct invocation *invocation = run->invocation;
    double schedules = 0, only = 0, turns = 0;
    if (!option_number(invocation, O_SCHEDULES, (struct range){UNIT_COUNT, 1, 1e9}, &schedules,
                       error) ||
        !option_number(invocation, O_SCHEDULE,
                       (struct range){UNIT_COUNT, run->request.program ? 1 : 0, 1e9}, &only,
                       error) ||
        !option_number(invocation, O_TURNS, (struct range){UNIT_COUNT, 1, MOST_TURNS}, &turns,
                       error))
        return false;
    run->request.schedules = (unsigned)schedules;
    run->request.turns = (unsigned)turns;
    run->request.only_schedule =
        invocation->given[O_SCHEDULE] && only == 0 ? ONLY_LONG_SCHEDULES : (unsigned)only;
    return true;
}

static bool check_program(const char *path, struct error *error) {
    struct file_content content;
    if (!is_source_path(path))
        return fail(error, "--program takes a source file that ends in .c, .cpp or .cc, not %s",
                    path);
    return file_read(path, &content, error);
}

static void print_last_part(const struct exploration *so_far, void *run) {
    exploration_print_parts(((struct explore_run *)run)->out, so_far, so_far->parts.count - 1);
}

static bool prepare(struct explore_run *run, struct contenders *contenders, struct error *error) {
    const struct invocation *invocation = run->invocation;
    const char *const *given = invocation->given;
    struct session *session = &run->session;
    if (!check_combination(invocation, error) || !session_start(session, invocation, error))
        return false;
    if (!given[O_SEED]) session->run.common.at[C_SEED].number = 1;
    run->request = (struct explore_request){
        .program = given[O_PROGRAM],
        .seed = (uint32_t)session->run.common.at[C_SEED].number,
        .now_ns = now_ns,
        .is_sequentially_consistent = given[O_MEMORY] && strcmp(given[O_MEMORY], "sc") == 0,
        .is_exhaustive = given[O_EXHAUSTIVE] || given[O_WEAKEST],
        .deepening_ns = given[O_BUDGET] ? 0 : DEFAULT_DEEPENING_SECONDS * SECOND,
        .shows_progress = true,
        .on_part = print_last_part,
        .context = run};
    if (!read_threads(run, error) || !read_counts(run, error) ||
        !option_number(invocation, O_BUDGET, (struct range){UNIT_TIME, 1e6, 1e16}, &run->budget_ns,
                       error) ||
        !given_cflags(invocation, &run->request.cflags, error))
        return false;
    if (given[O_PROGRAM]) return check_program(given[O_PROGRAM], error);
    return given_contenders(invocation, NULL, contenders, error) &&
           (!given[O_OUTPUT] || session_open(session, NULL, error));
}

/* What is left of --budget is shared evenly among the locks that are left. */
static uint64_t next_deadline(const struct explore_run *run, size_t left) {
    uint64_t now = now_ns(), end = run->start_ns + (uint64_t)run->budget_ns;
    if (run->budget_ns > 0) return end > now ? now + (end - now) / left : now;
    return run->request.is_exhaustive ? now + DEFAULT_EXHAUSTIVE_SECONDS * SECOND : 0;
}

static const char *flag_for_shell(const char *name, const char *value) {
    return value ? text(" --%s=%s", name, text_printable(text_for_shell(value))) : "";
}

static const char *command_in_words(const struct explore_run *run) {
    const struct invocation *invocation = run->invocation;
    const struct contender *contender = run->request.contender;
    return text("%s explore%s%s%s", text_printable(text_for_shell(invocation->program)),
                contender ? flag_for_shell("locks", contender->spelling)
                          : flag_for_shell("program", run->request.program),
                flag_for_shell("memory", invocation->given[O_MEMORY]),
                flag_for_shell("cflags", invocation->given[O_CFLAGS]));
}

static bool record(struct explore_run *run, const struct explored_part *part, struct error *error) {
    const struct contender *contender = run->request.contender;
    if (part->status == STATUS_OK && isnan(part->steps_per_op)) return true;
    struct row row = row_of_kind(ROW_EXPLORED);
    row.at[C_LOCK].text = contender->label;
    row.at[C_CONTENDER].text = contender->spelling;
    row.at[C_SOURCE_HASH].text = contender->entry->hash;
    row.at[C_THREADS].number = part->threads;
    row.at[C_REP].number = 1;
    row.at[C_STATUS].text = status_names[STATUS_OK];
    row.at[C_STEPS].number = part->steps_per_op;
    if (part->status != STATUS_OK) row_fail(&row, part->status, part->words);
    return result_file_add(&run->session.file, run_row(&run->session.run, &row), error);
}

static bool explore_one(struct explore_run *run, size_t left, struct error *error) {
    struct exploration exploration;
    run->request.deadline_ns = next_deadline(run, left);
    fflush(run->out);
    if (!explore(&run->request, &exploration, error)) return false;
    if (!run->request.on_part && exploration.verdict == EXPLORED_OK) {
        exploration_print_pass(run->out, &exploration);
    } else {
        if (!run->request.on_part) exploration_print_parts(run->out, &exploration, 0);
        exploration_print_end(run->out, &exploration, command_in_words(run));
    }
    if (exploration.verdict != EXPLORED_OK)
        raise_exit_code(run->invocation,
                        exploration.verdict == EXPLORED_FAILED ? EXIT_FINDING : EXIT_INCONCLUSIVE);
    for (size_t i = 0; run->invocation->given[O_OUTPUT] && i < exploration.parts.count; i++)
        if (!record(run, &exploration.parts.at[i], error)) return false;
    return true;
}

static bool explore_weakest(struct explore_run *run, struct contenders contenders,
                            struct error *error) {
    if (contenders.count > 1)
        return fail(error, "--weakest takes one lock with one setting, not %zu", contenders.count);
    if (contenders.count == 1) run->request.contender = contenders.at;
    if (run->budget_ns > 0) run->request.deadline_ns = next_deadline(run, 1);
    struct weakest_request request = {run->request, DEFAULT_EXHAUSTIVE_SECONDS * SECOND};
    return run_weakest(run->invocation, request, command_in_words(run), error);
}

bool explore_command(struct invocation *invocation, struct error *error) {
    struct explore_run run = {invocation, .start_ns = now_ns()};
    struct contenders contenders = {0};
    if (!prepare(&run, &contenders, error)) return false;
    if (invocation->given[O_WEAKEST]) return explore_weakest(&run, contenders, error);
    run.out = result_file_other_output(&run.session.file);
    if (run.request.program)
        return explore_one(&run, 1, error) || fail_in(error, "%s", run.request.program);
    if (contenders.count > MOST_LOCKS_IN_FULL && !invocation->given[O_ALL] &&
        !run.request.is_exhaustive)
        run.request.on_part = NULL; /* Then each lock that passes gets one line. */
    for (size_t i = 0; i < contenders.count; i++) {
        if (lock_entry_is_floor(contenders.at[i].entry)) {
            fprintf(run.out, "%s: exempt: it is no lock\n", contenders.at[i].label);
            continue;
        }
        run.request.contender = &contenders.at[i];
        if (!explore_one(&run, contenders.count - i, error)) return false;
    }
    if (!run.request.contender) raise_exit_code(invocation, EXIT_INCONCLUSIVE);
    result_file_print_path(&run.session.file, run.out);
    return !invocation->given[O_OUTPUT] || writer_close(&run.session.file.writer, error);
}
