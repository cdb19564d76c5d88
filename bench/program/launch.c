/* Gives the user's program its environment and starts it, and explains what the library missed. */
#include "program/launch.h"

#include "program/foreground.h"
#include "program/libraries.h"
#include "program/preload/obstacles.h"
#include "program/service.h"
#include "program/timed_run.h"
#include "system/clock.h"
#include "system/memory.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>

/* This lies in shared memory, so that the new process can report back. */
struct start {
    const struct launch *launch;
    bool preloads;
    uint64_t start_ns;
    int exec_errno;
};

static void put_in_front(const char *variable, const char *value) {
    const char *others = getenv(variable);
    setenv(variable, others ? text("%s:%s", value, others) : value, 1);
}

static void set_environment(void *argument) {
    const struct start *start = argument;
    if (!start->preloads) return;
    put_in_front("LD_PRELOAD", path_through_this_process(start->launch->library));
    put_in_front("ASAN_OPTIONS", ASAN_MAY_COME_LATER);
    setenv(AREA_VARIABLE, shared_file_address(start->launch->shared_memory), 1);
}

static void become_program(void *argument) {
    struct start *start = argument;
    struct words command = start->launch->command;
    char **arguments = pool_alloc(command.count + 1, sizeof *arguments);
    memcpy(arguments, command.at, command.count * sizeof *arguments);
    restore_inherited_signals();
    start->start_ns = now_ns();
    execvp(arguments[0], arguments);
    start->exec_errno = errno;
}

/* Another C library's loader would refuse to start the program, or complain. */
static bool can_preload(const char *program, struct run_state *state) {
    char found[PATH_MAX];
    enum obstacle obstacle = obstacle_in_file(file_on_path(program, found));
    note_unseen(state, obstacle, program);
    return obstacle != OBSTACLE_OTHER_LIBC;
}

bool launch_run(struct launch *launch, struct error *error) {
    struct run_state *state = NULL;
    if (launch->library && getenv(AREA_VARIABLE))
        return fail(error, "'profile' and 'swap' cannot run inside each other");
    if (launch->library && !run_state_open(launch->shared_memory, &state, error)) return false;
    struct start *start = shared_alloc(sizeof *start);
    *start = (struct start){launch, state && can_preload(launch->command.at[0], state), now_ns()};
    struct program_start how = {set_environment, become_program, start,
                                state ? &state->has_ended : NULL};
    bool ok = false;
    if (launch->service.client.count) {
        ok = service_run(launch, &how, launch_run, error);
    } else {
        ok = launch->mode == LAUNCH_FOR_TIMING ? timed_run(launch, &how, error)
                                               : foreground_run(launch, &how, error);
        launch->elapsed_ns = launch->ended_ns - start->start_ns;
    }
    if (start->exec_errno)
        ok = fail(error, "cannot run %s: %s", launch->command.at[0], strerror(start->exec_errno));
    if (state) {
        memcpy(&launch->seen, state, sizeof *state);
        shared_free(state, sizeof *state);
    }
    shared_free(start, sizeof *start);
    return ok;
}

int launch_exit_code(const struct launch *launch) {
    int status = launch->end.status;
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

/* A script passes on the end of its last command as an exit code. */
bool launch_died_of_seccomp(const struct launch *launch) {
    return launch->seen.was_sandboxed && launch_exit_code(launch) == 128 + SIGSYS;
}

const char *launch_end_in_words(const struct launch *launch) {
    const char *end = child_end_in_words(&launch->end);
    if (!launch_died_of_seccomp(launch)) return end;
    return text("%s, because the program's seccomp filter forbids a system call, which may have "
                "been one of lockbench's",
                end);
}

static const char *const obstacle_words[OBSTACLES] = {
    [OBSTACLE_STATIC] = "it is statically linked",
    [OBSTACLE_SETUID] = "it is setuid or setgid",
    [OBSTACLE_OTHER_LIBC] = "it was built for another C library or processor",
    [OBSTACLE_PRELOAD_REPLACED] = "the command overwrote or unset LD_PRELOAD",
    [OBSTACLE_ENVIRONMENT_CLEARED] = "the command cleared the environment",
    [OBSTACLE_OUT_OF_REACH] = "it was started as another user, or with another view of /proc",
    [OBSTACLE_NOT_REDIRECTED] = "the system did not let lockbench redirect glibc's functions",
    [OBSTACLE_SECOND_LIBC] = "it loads a second C library with dlmopen",
};

const char *launch_unseen(const struct launch *launch) {
    struct words parts = {0};
    for (enum obstacle obstacle = OBSTACLE_NONE + 1; obstacle < OBSTACLES; obstacle++) {
        const struct unseen_programs *unseen = &launch->seen.unseen[obstacle];
        if (unseen->count == 0) continue;
        const char *name = text_printable(text("%.*s", PROGRAM_NAME_BYTES, unseen->first_name));
        const char *often =
            unseen->count > 1 ? text(" (the first of %u cases)", unseen->count) : "";
        words_add(&parts, text("%slocks of %s cannot be seen, because %s%s",
                               obstacle >= OBSTACLE_NOT_REDIRECTED ? "some " : "the ", name,
                               obstacle_words[obstacle], often));
    }
    return parts.count ? words_join(parts, "; ") : NULL;
}

const char *launch_why_no_locks(const struct launch *launch) {
    const char *name = launch->command.at[0], *unseen = launch_unseen(launch);
    if (launch_died_of_seccomp(launch))
        return text("%s ended before any lock was seen: %s", name, launch_end_in_words(launch));
    if (unseen) return unseen;
    if (launch->seen.processes == 0)
        return text("%s did not load lockbench's library, so its locks cannot be seen. Its file "
                    "shows no cause (%s)",
                    name, child_end_in_words(&launch->end));
    if (launch->service.client.count)
        return text("%s made no call of a pthread or C11 lock while the client ran. Check that the "
                    "client reaches this server. Go and Rust programs use futexes directly",
                    name);
    if (WIFSIGNALED(launch->end.status))
        return text("%s was %s before any lock was seen", name, launch_end_in_words(launch));
    return text("%s made no call of a pthread or C11 lock, so its locks, if it has any, cannot be "
                "seen. Go and Rust programs use futexes directly",
                name);
}
