/* Holds the simulator's C and C++ library to the real one. Each case of the programs in
 * tests/fixtures/library runs natively and simulated, and both must end as the case says. */
#include "simulator/calls/table.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"
#include "unit.h"
#include "verify/explore/explorer.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <stdlib.h>

enum { SCHEDULES = 40, PROBE_STRIDE = 10 /* CI leaves out none. */ };

static const char *const FOLDER = "tests/fixtures/library";

/* Without builtins, a call in a program is a call of the library. */
static const char *const FLAGS[] = {"-fno-builtin", "-w", NULL};

struct program {
    struct explorer explorer;
    const char *native;
};

static void require(bool succeeded, const struct error *error, const char *messages) {
    if (!succeeded) print_error("%s\n%s", error->text, messages);
    assert_true(succeeded);
}

static struct command run_natively(const char *const *arguments, uint64_t timeout_ns) {
    struct command command = {words_of(arguments), .timeout_ns = timeout_ns};
    struct error error;
    require(command_run(&command, &error), &error, "");
    return command;
}

/* Returns "passes", "hangs", the failure, or "refused: " and the cause. */
static const char *simulate(struct program *program, unsigned schedules) {
    struct task task = {TASK_SHORT, .first = 1, .last = schedules};
    struct task_result result;
    struct error error;
    require(explorer_run(&program->explorer, task, &result, &error), &error, "");
    if (result.status == STATUS_OK) return "passes";
    if (result.status == STATUS_STALLED) return "hangs";
    if (result.status == STATUS_UNSUPPORTED) return text("refused: %s", result.why);
    return text("%s\n%s", result.why, words_join(result.details, "\n"));
}

static unsigned count_mismatch(const char *name, const char *found, const char *expected) {
    if (strstr(found, expected)) return 0;
    print_error("%s: expected '%s', but found: %s\n", name, expected, found);
    return 1;
}

static unsigned check_probes(struct program *program, const char *name, const char *output) {
    const char *last_line = strstr(output, "\nprobes: ");
    unsigned mismatches = 0;
    int count = last_line ? atoi(last_line + strlen("\nprobes: ")) : 0;
    assert_true(count > 0);
    for (int probe = 1; probe <= count; probe += in_ci() ? 1 : PROBE_STRIDE) {
        setenv("PROBE", text("%d", probe), true);
        mismatches +=
            count_mismatch(text("%s, probe %d", name, probe), simulate(program, 1), "race");
    }
    unsetenv("PROBE");
    return mismatches;
}

/* What is undefined natively, or refused, is only simulated. */
static unsigned check_case(struct program *program, const char *name, const char *outcome) {
    bool has_probes = strcmp(outcome, "probes") == 0, hangs = strcmp(outcome, "hangs") == 0;
    if (has_probes) outcome = "passes";
    setenv("CASE", name, true);
    unsigned mismatches = count_mismatch(name, simulate(program, SCHEDULES), outcome);
    if (hangs || strcmp(outcome, "passes") == 0) {
        struct command real =
            run_natively((const char *[]){program->native, NULL}, hangs ? 100 * MS : 60 * SECOND);
        const char *found = real.end.timed_out ? "hangs"
                            : real.succeeded   ? "passes"
                                               : real.messages;
        mismatches += count_mismatch(text("%s, natively", name), found, outcome);
        if (has_probes && !mismatches) mismatches = check_probes(program, name, real.output);
    }
    unsetenv("CASE");
    return mismatches;
}

static void build_natively(struct program *program, const char *source) {
    const struct build_dir *build_dir = &program->explorer.build_dir;
    const char *messages = "", *waiting = is_cpp_path(source) ? NULL : "bench/system/wait.c";
    struct error error;
    program->native = build_dir_path(build_dir, "native");
    const char *arguments[] = {"-O0", "-g0",           "-Ibench", "-pthread", "-lm",
                               "-o",  program->native, waiting,   NULL};
    bool is_built = build_dir_compile(build_dir, source, arguments, &messages, &error);
    require(is_built, &error, messages);
}

/* Adds the symbols that the program uses, and the system calls that it names, to `used`. */
static void note_uses(const struct program *program, const char *source, struct words *used) {
    const char *object = build_dir_path(&program->explorer.build_dir, "part0.o");
    const char *arguments[] = {"nm", "--undefined-only", "--format=just-symbols", object, NULL};
    words_add_all(used, words_split(run_natively(arguments, 60 * SECOND).output, '\n'));
    for (const char *at = file_text_or_empty(source); (at = strstr(at, "SYS_")); at++)
        words_add(used, text("%.*s", (int)strcspn(at, ",)"), at));
}

static unsigned check_program(const char *file, struct words *used) {
    const char *source = text("%s/%s", FOLDER, file);
    struct explore_request request = {
        .program = source, .seed = 1, .now_ns = now_ns, .cflags = words_of(FLAGS)};
    struct exploration exploration = {0};
    struct program program = {{&request, &exploration}};
    struct error error;
    require(explorer_open(&program.explorer, &error), &error, "");
    build_natively(&program, source);
    note_uses(&program, source, used);
    struct words cases =
        words_split(run_natively((const char *[]){program.native, NULL}, 60 * SECOND).output, '\n');
    unsigned mismatches = 0;
    assert_true(cases.count > 1);
    for (size_t i = 0; i + 1 < cases.count; i++) {
        char *outcome = text("%s", cases.at[i]), *name = strsep(&outcome, "=");
        mismatches += check_case(&program, name, outcome);
    }
    explorer_close(&program.explorer);
    return mismatches;
}

static bool is_used(struct words used, const char *pattern) {
    for (size_t i = 0; i < used.count; i++)
        if (fnmatch(pattern, used.at[i], 0) == 0) return true;
    return false;
}

/* Each plain name of a row needs a program. Reserved ones come from the compiler and the headers,
 * which choose among them, so one of a row's is enough, and none if this host's libraries are older
 * than all of them. The linker adds what has no symbol in any program. */
static unsigned count_untested(const struct library_row *row, struct words used) {
    static const char *const from_linker = "__gmon_start__ _ITM_*registerTMCloneTable";
    struct words symbols = words_split(row->symbols, ' ');
    bool is_any_used = false, exists = row->kind == ROW_LINKED;
    if (row->kind == ROW_SECTION || strcmp(row->symbols, from_linker) == 0) return 0;
    for (size_t i = 0; i < symbols.count; i++) {
        const char *symbol = text(row->kind == ROW_SYSTEM_CALL ? "SYS_%s" : "%s", symbols.at[i]);
        is_any_used |= is_used(used, symbol);
        exists |= dlsym(RTLD_DEFAULT, symbol) != NULL;
        if (*symbol != '_' && !is_used(used, symbol))
            return count_mismatch(symbol, "no program", "a program that uses it");
    }
    return is_any_used || !exists ? 0 : count_mismatch(row->symbols, "no program", "a program");
}

static bool can_build(const char *compiler) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    return false; /* The work is the compilers', and is done without the sanitizers. */
#endif
    struct command command = {words_of((const char *[]){compiler, "--version", NULL}),
                              .timeout_ns = 60 * SECOND};
    struct error error;
    children_init();
    return command_run(&command, &error) && command.succeeded;
}

/* The C++ program takes long to compile, so its rows are left to CI. */
static void every_row_of_the_library_acts_as_the_real_function(void **state) {
    if (!can_build("c++")) skip();
    struct words used = {0};
    unsigned mismatches = check_program("plain.c", &used) + check_program("threads.c", &used);
    if (in_ci()) {
        mismatches += check_program("standard.cpp", &used);
        for (const struct library_row *row = library_table; row->kind != ROW_END; row++)
            mismatches += count_untested(row, used);
    }
    assert_int_equal(mismatches, 0);
}

static int use_default_compilers(void **state) {
    return unsetenv("CC") + unsetenv("CXX");
}

static void the_library_acts_the_same_under_clang(void **state) {
    if (!in_ci() || !can_build("clang++")) skip();
    struct words used = {0};
    setenv("CC", "clang", true);
    setenv("CXX", "clang++", true);
    unsigned mismatches = check_program("threads.c", &used);
    mismatches += check_program("plain.c", &used) + check_program("standard.cpp", &used);
    assert_int_equal(mismatches, 0);
}

SUITE(cmocka_unit_test(every_row_of_the_library_acts_as_the_real_function),
      cmocka_unit_test_teardown(the_library_acts_the_same_under_clang, use_default_compilers));
