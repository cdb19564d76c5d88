/* Builds a small program on a header, and puts the compiler's complaint into a user's terms. */
#include "export/trial.h"

#include "export/header.h"
#include "export/prefix.h"
#include "system/c_tokens.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static const char *one_use(const struct lb_lock *lock) {
    if (lock->kind == LB_BARRIER) return "int result = PREFIX_init(&one, 2);";
    return text("int result = PREFIX_init(&one);\nif (result == 0) { %s }",
                lock->execute ? "PREFIX_execute(&one, nothing, 0);"
                              : "PREFIX_lock(&one); PREFIX_unlock(&one);");
}

/* The addresses make the compiler and the linker look at every call. */
static const char *program_for(const struct draft *draft, const char *prefix) {
    const struct lb_lock *lock = &draft->contender->entry->lock;
    const char *program = text(
        "%s#include \"first.h\"\n#include \"second.h\"\n"
        "#if defined(LB_SIZE) && defined(LB_THREAD_SIZE)\n"
        "static_assert(LB_SIZE == %zu && LB_THREAD_SIZE == %zu, \"its sizes differ\");\n"
        "#elif defined(LB_SIZE)\nstatic_assert(LB_SIZE == %zu, \"its size differs\");\n#endif\n"
        "typedef void (*lb_trial_call)(void);\n"
        "lb_trial_call lb_trial_calls[] = {(lb_trial_call)PREFIX%s};\n"
        "int main(void) {\nstatic struct PREFIX one;\n%s\n"
        "if (result == 0) PREFIX_destroy(&one);\nreturn result;\n}\n",
        draft->needs_gnu_source ? "" : "#include <stdio.h>\n", lock->size, lock->thread_size,
        lock->size, words_join(draft_calls(draft), ", (lb_trial_call)PREFIX"), one_use(lock));
    if (lock->execute) program = text("static void nothing(void *it) { (void)it; }\n%s", program);
    return own_code_with_prefix(program, prefix);
}

/* The files of the trial are gone when the user reads this, so it quotes the line. */
static const char *complaint_in(const char *messages) {
    const char *complaint = first_complaint(messages), *cause = strstr(complaint, "error: ");
    if (!cause) return strstr(complaint, "undefined") ? strstr(complaint, "undefined") : complaint;
    cause += strlen("error: ");
    const char *colon = strchr(complaint, ':');
    struct words lines =
        words_split(file_text_or_empty(text("%.*s", (int)(colon - complaint), complaint)), '\n');
    size_t line = strtoul(colon + 1, NULL, 10) - 1;
    return line < lines.count ? text("%s, in this line: %s", cause, lines.at[line]) : cause;
}

/* Returns whether there was a new one. A call without a declaration is no matter of style. */
static bool add_warnings(struct draft *draft, const char *messages) {
    size_t before = draft->warnings.count;
    for (const char *at = messages; (at = strstr(at, "[-Werror="));) {
        at += strlen("[-Werror=");
        const char *name = text("%.*s", (int)strcspn(at, "]"), at);
        if (!is_one_of(name, "implicit-function-declaration int-conversion"))
            words_add_once(&draft->warnings, name);
    }
    return draft->warnings.count > before;
}

static bool write_into(const struct build_dir *build_dir, const char *name, const char *content,
                       struct error *error) {
    return file_write(build_dir_path(build_dir, name), content, strlen(content), error);
}

static bool compile(const struct build_dir *build_dir, struct draft *draft, const char *prefix,
                    const char *name, struct error *error) {
    const char *path = build_dir_path(build_dir, name), *messages = NULL;
    bool is_cpp = is_cpp_path(name);
    if (!write_into(build_dir, "first.h", draft_header(draft, prefix), error) ||
        !write_into(build_dir, "second.h", draft_header(draft, text("other%s", prefix)), error) ||
        !write_into(build_dir, name, program_for(draft, prefix), error))
        return false;
    struct words arguments = words_of((const char *[]){
        is_cpp ? "-std=c++17" : "-std=c11", "-Wall", "-Wextra", "-Wpedantic", "-Werror", path, "-o",
        build_dir_path(build_dir, is_cpp ? "trial.o" : "trial"), is_cpp ? "-c" : "-lpthread",
        "-Wno-unused-command-line-argument", NULL});
    words_add_all(&arguments, draft->flags);
    if (build_dir_run(build_dir, path, arguments, &messages, error)) return true;
    if (!*messages) return false;
    if (add_warnings(draft, messages)) return compile(build_dir, draft, prefix, name, error);
    return fail(error, "the header does not build as %s: %s", is_cpp ? "C++17" : "C11",
                complaint_in(messages));
}

bool trial_as_c(const struct build_dir *build_dir, struct draft *draft, const char *prefix,
                struct error *error) {
    struct command command = {.timeout_ns = 60 * SECOND};
    words_add(&command.arguments, build_dir_path(build_dir, "trial"));
    if (!compile(build_dir, draft, prefix, "trial.c", error) || !command_run(&command, error))
        return false;
    if (command.succeeded) return true;
    if (command.end.timed_out || !WIFEXITED(command.end.status))
        return fail_as(error, ERROR_LOCK_FAILED, "a program that uses it once %s",
                       command.end.timed_out ? "hangs"
                                             : text("is %s", child_end_in_words(&command.end)));
    int result = WEXITSTATUS(command.end.status);
    return fail_as(error, ERROR_LOCK_FAILED, "%s%s",
                   result == ENOTSUP ? "it does not support this machine or these parameters"
                                     : text("its set-up fails: %s", strerror(result)),
                   draft->shape.threads ? text(" with --threads=%u", draft->shape.threads) : "");
}

bool trial_as_cpp(const struct build_dir *build_dir, struct draft *draft, const char *prefix,
                  struct error *error) {
    return compile(build_dir, draft, prefix, "trial.cpp", error);
}
