/* Builds the harness around a lock with ThreadSanitizer, runs it, and reads what it reports. */
#include "verify/check/sanitizer.h"

#include "contenders/descriptor.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"
#include "verify/check/blind_spots.h"
#include "verify/check/check_run.h"
#include "verify/check/runtime/protocol.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

/* This is a lock that has been linked with the harness. */
struct sanitized_lock {
    const struct contender *contender;
    uint64_t deadline_ns;
    const char *program;
    struct words needed_interceptors;
    struct words annotations; /* The lock calls these to tell ThreadSanitizer what it does. */
    bool marks_volatile;      /* The compiler can tell volatile accesses from plain ones. */
    bool uses_volatile, uses_fences;
};

static const char *first_line(const char *messages) {
    return words_split(messages + strspn(messages, "=\n"), '\n').at[0];
}

/* The harness is C and the lock may be C++, so the harness does not get the user's flags. */
static bool compile_harness(struct sanitizer *sanitizer, const struct kind *kind,
                            struct error *error) {
    static const char *const sources[] = {
        "verify/check/runtime/hooks.c", "threads/lock_set.c", "kinds/stage.c",
        "threads/lock_threads.c",       "system/wait.c",      "system/error.c"};
    if (sanitizer->harness_kind == kind) return true;
    struct build_dir plain = {.scratch = sanitizer->build_dir.scratch};
    struct words arguments = words_of((const char *[]){
        "-O0", "-w", "-r", "-nostdlib", "-DLOCKBENCH_EXPLORE",
        text("-DSCENARIO=%s", kind->sanitized_scenario), "-I", build_dir_path(&plain, "bench"),
        "-o", build_dir_path(&plain, "harness.o"), NULL});
    for (size_t i = 0; i < sizeof sources / sizeof *sources; i++)
        words_add(&arguments, build_dir_path(&plain, text("bench/%s", sources[i])));
    for (const char *const *source = kind->sanitized_sources; *source; source++)
        words_add(&arguments, build_dir_path(&plain, *source));
    words_add(&arguments, NULL);
    const char *messages = NULL;
    if (!build_dir_compile(&plain, build_dir_path(&plain, "bench/verify/check/runtime/harness.c"),
                           arguments.at, &messages, error))
        return fail_as(error, ERROR_UNSUPPORTED, "the harness does not compile: %s",
                       *messages ? first_line(messages) : text("%s", error->text));
    sanitizer->harness_kind = kind;
    return true;
}

static bool is_annotation(const char *symbol) {
    return strncmp(symbol, "__tsan_mutex_", strlen("__tsan_mutex_")) == 0 ||
           strcmp(symbol, "__tsan_acquire") == 0 || strcmp(symbol, "__tsan_release") == 0;
}

/* The flag that marks volatile accesses is tried in clang's spelling, in gcc's, and left out.
 * clang's comes first, because clang accepts gcc's and ignores it. */
static bool compile_lock(const struct build_dir *build_dir, struct sanitized_lock *lock,
                         struct error *error) {
    static const char *const flags[][4] = {
        {"-Dsyscall=harness_syscall", "-mllvm", "-tsan-distinguish-volatile=1"},
        {"-Dsyscall=harness_syscall", "--param=tsan-distinguish-volatile=1"},
        {"-Dsyscall=harness_syscall"}};
    struct instrumented compiled;
    size_t spelling = 0;
    while (!instrument(build_dir, lock->contender->entry, flags[spelling], &compiled, error))
        if (++spelling == sizeof flags / sizeof *flags) return false;
    lock->marks_volatile = flags[spelling][1] != NULL;
    for (size_t i = 0; i < compiled.outside_symbols.count; i++) {
        const char *symbol = compiled.outside_symbols.at[i];
        if (strstr(symbol, "_volatile_")) lock->uses_volatile = true;
        if (is_annotation(symbol)) words_add(&lock->annotations, symbol);
    }
    lock->uses_fences = words_have(compiled.outside_symbols, "__tsan_atomic_thread_fence");
    return check_no_blind_spot(&compiled, file_text_or_empty(build_dir_path(build_dir, "lock.s")),
                               &lock->needed_interceptors, error);
}

/* An empty source file in the lock's language selects the compiler that links. ThreadSanitizer
 * would take a lock's annotations on trust and ignore its orders, so they do not reach it. */
static bool link_lock(const struct build_dir *build_dir, struct sanitized_lock *lock,
                      struct error *error) {
    bool cpp = is_cpp_path(lock->contender->entry->source);
    const char *empty = build_dir_path(build_dir, cpp ? "empty.cpp" : "empty.c"), *messages = NULL;
    lock->program = build_dir_path(build_dir, "harness");
    struct words arguments = words_of((const char *[]){
        build_dir_path(build_dir, "harness.o"), build_dir_path(build_dir, "lock.o"),
        "-fsanitize=thread", "-w", "-ldl", "-o", lock->program, NULL});
    for (size_t i = 0; i < lock->annotations.count; i++) {
        const char *name = lock->annotations.at[i];
        words_add(&arguments, text("-Wl,--wrap=%s,--defsym=__wrap_%s=harness_ignore", name, name));
    }
    words_add(&arguments, NULL);
    if (!file_write(empty, "\n", 1, error)) return false;
    if (build_dir_compile(build_dir, empty, arguments.at, &messages, error)) return true;
    return fail_as(error, ERROR_UNSUPPORTED, "the harness does not link: %s", first_line(messages));
}

/* Some versions of ThreadSanitizer cannot start in a fully randomised address space. */
static bool run_harness(const struct sanitized_lock *lock, const char *volatile_accesses,
                        struct command *command, struct error *error) {
    *command = (struct command){.fixed_addresses = true,
                                .timeout_ns = timeout_within(30 * SECOND, lock->deadline_ns)};
    unsetenv("TSAN_OPTIONS"); /* The user's options could hide the report. */
    words_add(&command->arguments, lock->program);
    words_add(&command->arguments, volatile_accesses);
    words_add(&command->arguments, words_join(lock->needed_interceptors, ","));
    for (size_t i = 0; i < param_count(&lock->contender->entry->lock); i++)
        words_add(&command->arguments, text("%" PRId64, lock->contender->params[i]));
    if (command_run(command, error)) return true;
    error->kind = ERROR_UNSUPPORTED;
    return false;
}

static bool reports_race(const struct command *command) {
    return strstr(command->messages, "WARNING: ThreadSanitizer: data race");
}

/* ThreadSanitizer also warns of its own troubles, such as an address space that it cannot use. Only
 * its reports on the program name the process. */
static bool reports_fault(const struct command *command) {
    const char *warning = strstr(command->messages, "WARNING: ThreadSanitizer:");
    return (warning && strstr(warning, " (pid=")) ||
           strstr(command->messages, "ERROR: ThreadSanitizer: SEGV") ||
           strstr(command->messages, "Assertion `");
}

/* The data is known by its address, because a report names it only where there is a symbolizer. */
static bool race_is_on_protected_data(const struct command *command) {
    const char *access = strstr(command->messages, " at 0x");
    if (!access) return false;
    uint64_t address = strtoull(access + strlen(" at "), NULL, 16);
    return address - strtoull(command->output, NULL, 16) < MAX_DATA_ITEMS * sizeof(uint64_t);
}

/* ThreadSanitizer ignores fences. That hides no race, but can show one that a fence prevents. */
static bool judge_race(const struct sanitized_lock *lock, const struct command *command,
                       struct sanitizer_findings *found, struct error *error) {
    if (lock->uses_fences)
        return fail_as(
            error, ERROR_UNSUPPORTED,
            "it uses a standalone fence, without which it would race; 'explore' can judge it");
    const char *meaning = kinds_of(&lock->contender->entry->lock).at[0]->race_means;
    if (!meaning)
        meaning = "a release does not pair with the next acquire. No two holders were seen at once";
    if (race_is_on_protected_data(command))
        return fail_as(error, ERROR_LOCK_FAILED,
                       "data race on the protected data: %s, so most likely a memory order is too "
                       "weak",
                       meaning);
    if (!lock->marks_volatile)
        return fail_as(error, ERROR_UNSUPPORTED,
                       "it races on its own state, and this compiler cannot tell whether through "
                       "volatile accesses");
    found->report = command->messages;
    return fail_as(error, ERROR_LOCK_FAILED, "data race on the lock's own state, as below");
}

static bool judge_run(const struct sanitized_lock *lock, const struct command *command,
                      struct sanitizer_findings *found, struct error *error) {
    int code = WIFEXITED(command->end.status) ? WEXITSTATUS(command->end.status) : -1;
    if (code == HARNESS_CANNOT_JUDGE)
        return fail_as(error, ERROR_UNSUPPORTED, "%s", first_line(command->messages));
    if (code == HARNESS_SAW_FAULT)
        return fail_as(error, ERROR_LOCK_FAILED, "%s", first_line(command->messages));
    if (reports_race(command)) return judge_race(lock, command, found, error);
    if (reports_fault(command)) {
        found->report = command->messages;
        return fail_as(error, ERROR_LOCK_FAILED, "a fault, as below");
    }
    if (command->succeeded) return true;
    if (command->end.timed_out && *command->output && now_ns() < lock->deadline_ns)
        return fail_as(error, ERROR_LOCK_FAILED, "the threads never finished");
    return fail_as(error, ERROR_UNSUPPORTED, "the harness %s: %s",
                   child_end_in_words(&command->end), first_line(command->messages));
}

static bool has_time(const struct sanitized_lock *lock, struct error *error) {
    return now_ns() < lock->deadline_ns || fail_as(error, ERROR_UNSUPPORTED, "the time was over");
}

/* The verdict comes from a run in which volatile accesses are hidden. A second run shows them, only
 * to find out whether they race. */
bool sanitizer_check(struct sanitizer *sanitizer, const struct contender *contender,
                     struct words cflags, uint64_t deadline_ns, struct sanitizer_findings *found,
                     struct error *error) {
    struct build_dir *build_dir = &sanitizer->build_dir;
    struct sanitized_lock lock = {contender, deadline_ns};
    struct command command;
    *found = (struct sanitizer_findings){.report = ""};
    if (!contender->entry->source)
        return fail_as(error, ERROR_UNSUPPORTED, "there is no source, only a library");
    if (!sanitizer->is_open && !build_dir_open(build_dir, cflags, error)) return false;
    sanitizer->is_open = true;
    build_dir->flags = cflags;
    if (!compile_lock(build_dir, &lock, error)) return false;
    struct kinds kinds = kinds_of(&contender->entry->lock);
    for (size_t i = 0; i < kinds.count; i++) {
        if (!kinds.at[i]->sanitized_scenario) continue;
        if (!has_time(&lock, error) || !compile_harness(sanitizer, kinds.at[i], error) ||
            !has_time(&lock, error) || !link_lock(build_dir, &lock, error) ||
            !run_harness(&lock, "hidden", &command, error) ||
            !judge_run(&lock, &command, found, error) ||
            (lock.uses_volatile && !run_harness(&lock, "plain", &command, error)))
            return false;
        found->races_through_volatile |= reports_race(&command);
    }
    return true;
}

void sanitizer_close(struct sanitizer *sanitizer) {
    if (sanitizer->is_open) build_dir_close(&sanitizer->build_dir);
    sanitizer->is_open = false;
    sanitizer->harness_kind = NULL;
}
