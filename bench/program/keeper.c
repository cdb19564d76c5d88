/* This is the keeper process, which outlives every descendant of the user's program. */
#include "program/keeper.h"

#include "program/libraries.h"
#include "system/clock.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void run_program(const struct keeper *keeper, pid_t parent) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == parent && !keeper->may_start) usleep(100);
    if (getppid() == parent) keeper->body(keeper->argument);
    _exit(1);
}

/* Outside the group, the keeper survives a SIGKILL to it, and gets only the signals that are sent
 * to the program's parent. It takes another name so that it survives `killall -9 lockbench`. */
static void stand_aside(const sigset_t *all) {
    prctl(PR_SET_NAME, "lb-keeper");
    setpgid(0, 0);
    while (sigtimedwait(all, NULL, &(struct timespec){0}) > 0) continue;
}

/* A signal to the program's parent is treated as one to lockbench, and so is passed on. */
static void await_program(struct keeper *keeper, pid_t lockbench, const sigset_t *all) {
    for (;;) {
        struct rusage usage;
        pid_t ended = wait4(-1, &keeper->end.status, WNOHANG | __WALL, &usage);
        if (ended == keeper->program) {
            child_end_set_usage(&keeper->end, &usage);
            return;
        }
        if (getppid() != lockbench) kill(keeper->program, SIGKILL);
        int signal = ended > 0 ? SIGCHLD : sigwaitinfo(all, NULL);
        if (signal > 0 && signal != SIGCHLD) kill(keeper->program, signal);
    }
}

static bool has_living_child(void) {
    pid_t ended = 0;
    do ended = waitpid(-1, NULL, WNOHANG | __WALL);
    while (ended > 0);
    return ended == 0;
}

static _Noreturn void keep(struct keeper *keeper, pid_t lockbench) {
    sigset_t all;
    sigfillset(&all);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
    keeper->prepare(keeper->argument);
    pid_t self = getpid(), program = fork();
    if (program == 0) run_program(keeper, self);
    if (program < 0) {
        keeper->fork_errno = errno;
        _exit(1);
    }
    stand_aside(&all);
    keeper->program = program;
    close_all_but_files_in_memory();
    (void)!chdir("/");
    await_program(keeper, lockbench, &all);
    keeper->ended_ns = now_ns();
    if (keeper->run_has_ended) *keeper->run_has_ended = true;
    keeper->left_running = has_living_child();
    keeper->has_result = true;
    if (getppid() == lockbench) kill(lockbench, SIGCHLD);
    while (waitpid(-1, NULL, __WALL) > 0) continue;
    _exit(0);
}

bool keeper_start(struct keeper *keeper, struct error *error) {
    pid_t lockbench = getpid(), process = fork();
    if (process == 0) keep(keeper, lockbench);
    if (process < 0) return fail(error, "cannot start a process: %s", strerror(errno));
    keeper->process = process;
    while (!keeper->program) {
        if (waitpid(process, NULL, WNOHANG) != 0 && !keeper->program)
            return fail(error, "cannot start a process: %s", strerror(keeper->fork_errno));
        usleep(100);
    }
    return true;
}
