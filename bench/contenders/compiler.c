/* Runs the user's compiler on a lock's source, and finds out which files it read. */
#include "contenders/compiler.h"

#include "system/child.h"
#include "system/clock.h"
#include "system/files.h"
#include "system/memory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static const char *const CODE_FLAGS[] = {
    "-O2", "-g", "-pthread", "-falign-functions=64", "-falign-loops=32", "-fno-plt", NULL};

bool split_flags(const char *string, struct words *flags, struct error *error) {
    char *end = pool_alloc(strlen(string) + 1, 1), quote = 0;
    bool in_word = false;
    for (const char *at = string; *at; at++) {
        if (!quote && isspace((unsigned char)*at)) {
            end += in_word;
            in_word = false;
            continue;
        }
        if (!in_word) words_add(flags, end);
        in_word = true;
        if (*at == '\\' && at[1] && quote != '\'')
            *end++ = *++at;
        else if (*at == quote)
            quote = 0;
        else if (!quote && (*at == '"' || *at == '\''))
            quote = *at;
        else
            *end++ = *at;
    }
    if (quote) return fail(error, "a quote is never closed in %s", string);
    return true;
}

bool is_cpp_path(const char *path) {
    return text_ends_with(path, ".cpp") || text_ends_with(path, ".cc");
}

bool is_source_path(const char *path) {
    return text_ends_with(path, ".c") || is_cpp_path(path);
}

bool build_dir_open(struct build_dir *build_dir, struct words flags, struct error *error) {
    build_dir->flags = flags;
    if (!scratch_open(&build_dir->scratch, error)) return false;
    if (embedded_extract("locks/", build_dir->scratch.path, error) &&
        embedded_extract("bench/", build_dir->scratch.path, error))
        return true;
    build_dir_close(build_dir);
    return false;
}

void build_dir_close(struct build_dir *build_dir) {
    scratch_close(&build_dir->scratch);
}

const char *build_dir_path(const struct build_dir *build_dir, const char *name) {
    return text("%s/%s", build_dir->scratch.path, name);
}

const char *path_as_operand(const char *path) {
    return strchr("-@", *path) ? text("./%s", path) : path;
}

const char *build_dir_source(const struct build_dir *build_dir, const struct lock_entry *entry) {
    bool is_built_in = strcmp(entry->source, entry->name) != 0;
    return is_built_in ? build_dir_path(build_dir, entry->source) : path_as_operand(entry->source);
}

const char *first_complaint(const char *messages) {
    struct words lines = words_split(messages, '\n');
    for (size_t i = 0; i < lines.count; i++)
        if (strcasestr(lines.at[i], "error:") || strstr(lines.at[i], "undefined"))
            return lines.at[i];
    return lines.at[0];
}

static bool start_command(const struct build_dir *build_dir, const char *source,
                          struct command *command, struct error *error) {
    bool cpp = is_cpp_path(source);
    const char *chosen = getenv(cpp ? "CXX" : "CC");
    *command = (struct command){.tmpdir = build_dir->scratch.path, .timeout_ns = 300 * SECOND};
    if (chosen && !split_flags(chosen, &command->arguments, error)) return false;
    if (command->arguments.count == 0) words_add(&command->arguments, cpp ? "c++" : "cc");
    return true;
}

static bool finish_command(const char *source, struct command *command, struct error *error) {
    if (!command_run(command, error))
        return fail_in(error, "%s needs a compiler; install one or set %s", basename(source),
                       is_cpp_path(source) ? "CXX" : "CC");
    if (!command->succeeded)
        return fail(error, "%s does not compile: %s %s", source, command->arguments.at[0],
                    child_end_in_words(&command->end));
    return true;
}

bool build_dir_run(const struct build_dir *build_dir, const char *source, struct words arguments,
                   const char **messages, struct error *error) {
    struct command command;
    *messages = "";
    if (!start_command(build_dir, source, &command, error)) return false;
    words_add_all(&command.arguments, arguments);
    bool ok = finish_command(source, &command, error);
    if (command.messages) *messages = command.messages;
    return ok;
}

static bool run_compiler(const struct build_dir *build_dir, const char *source,
                         const char *const *arguments, struct words flags, struct command *command,
                         struct error *error) {
    if (!start_command(build_dir, source, command, error)) return false;
    struct words *words = &command->arguments;
    words_add_all(words, words_of(CODE_FLAGS));
    words_add(words, is_cpp_path(source) ? "-std=gnu++20" : "-D_GNU_SOURCE=");
    words_add(words, text("-I%s", build_dir_path(build_dir, "locks")));
    /* A lock in a checkout of lockbench gets that checkout's parts/, not the built-in copies. */
    words_add(words, "-iquote");
    words_add(words, text("%.*s..", (int)(basename(source) - source), source));
    words_add(words, "-fPIC");
    words_add(words, source);
    words_add_all(words, words_of(arguments));
    words_add_all(words, flags);
    return finish_command(source, command, error);
}

bool build_dir_compile(const struct build_dir *build_dir, const char *source,
                       const char *const *arguments, const char **messages, struct error *error) {
    struct command command;
    bool ok = run_compiler(build_dir, source, arguments, build_dir->flags, &command, error);
    *messages = command.messages ? command.messages : "";
    return ok;
}

/* Returns the words of rules for make, in which a space or a # has a backslash before it and a $ is
 * doubled. Targets and continuation marks are among them, and name no file. */
static struct words words_of_rules(const char *rules) {
    struct words words = {0};
    char *word = pool_alloc(strlen(rules) + 1, 1), *end = word;
    for (const char *at = rules; *at; at++) {
        bool is_escape =
            (*at == '\\' && at[1] && strchr(" #", at[1])) || (*at == '$' && at[1] == '$');
        if (is_escape) at++;
        if (is_escape || !strchr(" \n", *at)) {
            *end++ = *at;
        } else if (end > word) {
            words_add(&words, word);
            word = ++end;
        }
    }
    return words;
}

/* A linker's --trace has a line for each file. Some linkers write "archive(member)". */
static struct words files_of_trace(const char *trace) {
    struct words lines = words_split(trace, '\n'), files = {0};
    for (size_t i = 0; i < lines.count; i++) {
        const char *line = lines.at[i], *member = strrchr(line, '(');
        if (member && text_ends_with(line, ")")) line = text("%.*s", (int)(member - line), line);
        words_add_once(&files, line);
    }
    return files;
}

/* Flags copied from a build system may send the list of headers elsewhere. */
static struct words without_dependency_flags(struct words flags) {
    struct words kept = {0};
    for (size_t i = 0; i < flags.count; i++) {
        const char *flag = flags.at[i];
        if (strcmp(flag, "-MF") == 0 || strcmp(flag, "-MT") == 0 || strcmp(flag, "-MQ") == 0)
            i++;
        else if (strcmp(flag, "-MD") != 0 && strcmp(flag, "-MMD") != 0 &&
                 strncmp(flag, "-MF", 3) != 0)
            words_add(&kept, flag);
    }
    return kept;
}

static void add_outside_files(const struct build_dir *build_dir, struct words *files,
                              struct words more) {
    for (size_t i = 0; i < more.count; i++)
        if (!strstr(more.at[i], build_dir->scratch.path)) words_add(files, more.at[i]);
}

bool build_dir_list_headers(const struct build_dir *build_dir, const char *source,
                            struct words *files, struct error *error) {
    const char *to_list[] = {"-M", "-w", "-Wno-unused-command-line-argument", NULL};
    struct command listing;
    if (!run_compiler(build_dir, source, to_list, without_dependency_flags(build_dir->flags),
                      &listing, error))
        return fail_in(error, "cannot list the headers with -M");
    add_outside_files(build_dir, files, words_of_rules(listing.output));
    return true;
}

/* The headers take a second run, because -MF keeps only the rule of the last source. The flags are
 * listed too, for inputs that neither the preprocessor nor the linker reports, such as assembly. */
bool build_dir_make_library(const struct build_dir *build_dir, const char *source,
                            const char *library, struct build_inputs *inputs, const char **messages,
                            struct error *error) {
    const char *rule_path = build_dir_path(build_dir, "lock.d");
    const char *to_link[] = {"-shared", "-Wl,-Bsymbolic", "-Wl,--trace", "-o", library, "-MMD",
                             "-MF",     rule_path,        NULL};
    struct words flags = without_dependency_flags(build_dir->flags);
    struct command linking;
    bool ok = run_compiler(build_dir, source, to_link, build_dir->flags, &linking, error);
    *messages = linking.messages ? linking.messages : "";
    if (!ok) return false;
    *inputs = (struct build_inputs){0};
    if (!build_dir_list_headers(build_dir, source, &inputs->build, error)) return false;
    const char *rule = file_text_or_empty(rule_path);
    add_outside_files(build_dir, &inputs->own, words_of_rules(rule));
    if (!*rule) words_add(&inputs->own, source);
    add_outside_files(build_dir, &inputs->build, files_of_trace(linking.output));
    for (size_t i = 0; i < flags.count; i++)
        words_add(&inputs->build, flags.at[i] + (flags.at[i][0] == '@'));
    return true;
}

const char *build_dir_compiler(const struct build_dir *build_dir, const char *source) {
    struct command command;
    struct error error;
    if (!start_command(build_dir, source, &command, &error)) return NULL;
    words_add(&command.arguments, "--version");
    if (!command_run(&command, &error)) return NULL;
    struct words parts = {0};
    words_add(&parts, words_split(command.output, '\n').at[0]);
    words_add_all(&parts, words_of(CODE_FLAGS));
    words_add_all(&parts, build_dir->flags);
    return text_printable(words_join(parts, " "));
}
