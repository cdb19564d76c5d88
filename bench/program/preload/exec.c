/* Watches the programs that the user's program starts. They inherit LD_PRELOAD, which is how the
 * children of a script are followed. Where it cannot work, or the run is over, it is taken out, so
 * that the loader neither complains nor opens a stranger's file. lockbench learns the reason.
 *
 * These functions may run in a child of vfork, so they use no memory but the stack. */
#include "program/preload/connection.h"
#include "program/preload/hooks.h"
#include "program/preload/obstacles.h"
#include "program/preload/redirect.h"

#include <alloca.h>
#include <errno.h>
#include <paths.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>

static struct {
    __typeof__(execve) *execve, *execvpe;
    int (*execveat)(int, const char *, char *const *, char *const *, int);
    __typeof__(fexecve) *fexecve;
    __typeof__(posix_spawn) *spawn, *spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} starters;

void exec_find_functions(void) {
    find_in_glibc(&starters.execve, "execve", SYMBOL_CURRENT);
    find_in_glibc(&starters.execvpe, "execvpe", SYMBOL_CURRENT);
    find_in_glibc(&starters.execveat, "execveat", SYMBOL_CURRENT);
    find_in_glibc(&starters.fexecve, "fexecve", SYMBOL_CURRENT);
    find_in_glibc(&starters.spawn, "posix_spawn", SYMBOL_CURRENT);
    find_in_glibc(&starters.spawnp, "posix_spawnp", SYMBOL_CURRENT);
    find_in_glibc(&starters.system, "system", SYMBOL_CURRENT);
    find_in_glibc(&starters.popen, "popen", SYMBOL_CURRENT);
}

static enum obstacle obstacle_for(const char *file, char *const *environment) {
    if (!value_in(environment, AREA_VARIABLE)) return OBSTACLE_ENVIRONMENT_CLEARED;
    if (!this_library_in(value_in(environment, "LD_PRELOAD"))) return OBSTACLE_PRELOAD_REPLACED;
    if (process_is_sandboxed) return OBSTACLE_NONE;
    if (!lockbench_is_in_reach()) return OBSTACLE_OUT_OF_REACH;
    return file ? obstacle_in_file(file) : OBSTACLE_NONE;
}

/* Looking at files takes system calls, so only the environment is judged. */
static bool is_followed_from_sandbox(const char *name, char *const *environment) {
    enum obstacle obstacle = obstacle_for(NULL, environment);
    note_unseen(run_state, obstacle, name ? name : "a program");
    return obstacle == OBSTACLE_NONE;
}

/* A static program cannot load the library, but may start one that does. A shell may try a name in
 * every folder of PATH, so only a file that can be run is counted. */
static bool is_followed(const char *name, bool searches_path, char *const *environment) {
    ensure_started();
    if (!run_state || run_state->has_ended) return false;
    if (process_is_sandboxed) return is_followed_from_sandbox(name, environment);
    int saved_errno = errno;
    const char *file = name && searches_path ? file_on_path(name, alloca(PATH_MAX)) : name;
    bool is_there = file && is_executable_file(file);
    enum obstacle obstacle = obstacle_for(is_there ? file : NULL, environment);
    if (is_there || !file) note_unseen(run_state, obstacle, file ? file : "a program");
    errno = saved_errno;
    return obstacle == OBSTACLE_NONE || obstacle == OBSTACLE_STATIC;
}

/* One call of a function that starts a program with an environment of the caller's choice. */
struct start {
    enum { BY_EXEC, BY_EXEC_AT, BY_DESCRIPTOR, BY_SPAWN } way;
    const char *name;
    bool searches_path;
    char *const *arguments;
    int descriptor, flags;
    pid_t *process;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

static int call_glibc(const struct start *start, char *const *environment) {
    if (start->way == BY_EXEC)
        return (start->searches_path ? starters.execvpe
                                     : starters.execve)(start->name, start->arguments, environment);
    if (start->way == BY_EXEC_AT)
        return starters.execveat(start->descriptor, start->name, start->arguments, environment,
                                 start->flags);
    if (start->way == BY_DESCRIPTOR)
        return starters.fexecve(start->descriptor, start->arguments, environment);
    return (start->searches_path ? starters.spawnp : starters.spawn)(
        start->process, start->name, start->actions, start->attributes, start->arguments,
        environment);
}

static int start_program(const struct start *start, char *const *environment) {
    static const char preload[] = "LD_PRELOAD=", shared[] = AREA_VARIABLE "=";
    const char *name = start->way == BY_EXEC_AT ? NULL : start->name;
    if (is_followed(name, start->searches_path, environment) || !environment)
        return call_glibc(start, environment);
    size_t count = 0, kept = 0;
    while (environment[count]) count++;
    char **cleaned = alloca((count + 1) * sizeof *cleaned);
    for (size_t i = 0; i < count; i++) {
        char *entry = environment[i];
        if (strncmp(entry, shared, strlen(shared)) == 0) continue;
        if (strncmp(entry, preload, strlen(preload)) == 0 &&
            this_library_in(entry + strlen(preload))) {
            char *copy = alloca(strlen(entry) + 1);
            entry = memcpy(copy, entry, strlen(entry) + 1);
            remove_this_library(entry + strlen(preload));
            if (strcmp(entry, preload) == 0) continue;
        }
        cleaned[kept++] = entry;
    }
    cleaned[kept] = NULL;
    return call_glibc(start, cleaned);
}

static int our_execve(const char *path, char *const *arguments, char *const *environment) {
    return start_program(&(struct start){BY_EXEC, path, false, arguments}, environment);
}

static int our_execvpe(const char *name, char *const *arguments, char *const *environment) {
    return start_program(&(struct start){BY_EXEC, name, true, arguments}, environment);
}

static int our_execv(const char *path, char *const *arguments) {
    return our_execve(path, arguments, environ);
}

static int our_execvp(const char *name, char *const *arguments) {
    return our_execvpe(name, arguments, environ);
}

static int our_execveat(int folder, const char *path, char *const *arguments,
                        char *const *environment, int flags) {
    return start_program(&(struct start){BY_EXEC_AT, path, false, arguments, folder, flags},
                         environment);
}

static int our_fexecve(int file, char *const *arguments, char *const *environment) {
    return start_program(&(struct start){BY_DESCRIPTOR, NULL, false, arguments, file}, environment);
}

/* The arguments end with NULL. For execle, the environment comes after that. */
static int exec_list(const char *name, bool searches_path, bool has_environment, char *first,
                     va_list *rest) {
    va_list counted;
    size_t count = 1;
    va_copy(counted, *rest);
    for (const char *argument = first; argument; argument = va_arg(counted, char *)) count++;
    va_end(counted);
    char **arguments = alloca(count * sizeof *arguments);
    arguments[0] = first;
    for (size_t i = 1; i < count; i++) arguments[i] = va_arg(*rest, char *);
    char **environment = has_environment ? va_arg(*rest, char **) : environ;
    return start_program(&(struct start){BY_EXEC, name, searches_path, arguments}, environment);
}

#define EXEC_WITH_LIST(function, searches_path, has_environment)                                   \
    static int function(const char *name, char *first, ...) {                                      \
        va_list rest;                                                                              \
        va_start(rest, first);                                                                     \
        int result = exec_list(name, searches_path, has_environment, first, &rest);                \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }
EXEC_WITH_LIST(our_execl, false, false)
EXEC_WITH_LIST(our_execlp, true, false)
EXEC_WITH_LIST(our_execle, false, true)

#define SPAWN(function, searches_path)                                                             \
    static int function(                                                                           \
        pid_t *process, const char *name, const posix_spawn_file_actions_t *actions,               \
        const posix_spawnattr_t *attributes, char *const *arguments, char *const *environment) {   \
        struct start start = {BY_SPAWN, name,    searches_path, arguments, -1,                     \
                              0,        process, actions,       attributes};                       \
        return start_program(&start, environment);                                                 \
    }
SPAWN(our_spawn, false)
SPAWN(our_spawnp, true)

/* These two take no environment, so the process's own has to change. */
static int our_system(const char *command) {
    if (!is_followed(_PATH_BSHELL, false, environ)) clean_own_environment();
    return starters.system(command);
}

static FILE *our_popen(const char *command, const char *mode) {
    if (!is_followed(_PATH_BSHELL, false, environ)) clean_own_environment();
    return starters.popen(command, mode);
}

const struct redirection exec_redirections[] = {
    REDIRECT(execve, our_execve),       REDIRECT(execvpe, our_execvpe),
    REDIRECT(execv, our_execv),         REDIRECT(execvp, our_execvp),
    REDIRECT(execveat, our_execveat),   REDIRECT(fexecve, our_fexecve),
    REDIRECT(execl, our_execl),         REDIRECT(execlp, our_execlp),
    REDIRECT(execle, our_execle),       REDIRECT(posix_spawn, our_spawn),
    REDIRECT(posix_spawnp, our_spawnp), REDIRECT(system, our_system),
    REDIRECT(popen, our_popen),         {0},
};
