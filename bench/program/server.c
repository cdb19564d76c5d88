/* This is the minder process, and lockbench's side of it. */
#include "program/server.h"

#include "program/descendants.h"
#include "system/clock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* A server that has been asked to stop gets one period of grace, and then another for each in which
 * it kept working, as a database does that writes its buffers out. */
enum { GRACE_SECONDS = 10, MOST_GRACES = 9, WORKING_MS = 100 };
enum { PIPE_BYTES = 1 << 20, READ_BYTES = 1 << 16 };

struct minder {
    struct server *server;
    int signals, output[2];
    bool has_children;
};

static _Noreturn void become_server(const struct minder *minder,
                                    const struct program_start *start) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    setpgid(0, 0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(minder->output[1], STDOUT_FILENO);
    dup2(minder->output[1], STDERR_FILENO);
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0) ioctl(terminal, TIOCNOTTY);
    start->body(start->argument);
    _exit(1);
}

static ssize_t read_output(const struct minder *minder) {
    static char bytes[READ_BYTES];
    ssize_t size = read(minder->output[0], bytes, sizeof bytes);
    if (size > 0) output_tail_add(&minder->server->output, bytes, (size_t)size);
    return size;
}

/* Waits for one event. After a small read it pauses, so that it does not take a CPU from the server
 * for every line of a log. */
static void watch(struct minder *minder, int timeout_ms) {
    struct pollfd sources[] = {{minder->signals, POLLIN}, {minder->output[0], POLLIN}};
    ssize_t size = read_output(minder);
    bool pauses = size > 0 && size < PIPE_BUF;
    poll(sources, pauses ? 1 : 2, pauses ? 1 : timeout_ms);
    struct signalfd_siginfo signal;
    while (read(minder->signals, &signal, sizeof signal) > 0) continue;
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
        if (ended == minder->server->process) minder->server->end.status = status;
    minder->has_children = ended == 0;
}

/* Every process gets SIGTERM, as under systemd, since a script seldom passes it on. */
static void stop_all(struct minder *minder) {
    descendants_signal(getpid(), SIGTERM);
    for (int grace = 0; grace < MOST_GRACES && minder->has_children; grace++) {
        uint64_t cpu_ns = descendants_cpu_ns(getpid());
        uint64_t deadline = now_ns() + GRACE_SECONDS * SECOND;
        while (minder->has_children && now_ns() < deadline) watch(minder, 100);
        if (descendants_cpu_ns(getpid()) < cpu_ns + WORKING_MS * MS) break;
    }
    minder->server->end.timed_out = minder->has_children;
    while (minder->has_children && descendants_signal(getpid(), SIGKILL) > 0) watch(minder, 100);
}

static pid_t fork_server(struct minder *minder, const struct program_start *start) {
    sigset_t all;
    sigfillset(&all);
    minder->signals = signalfd(-1, &all, SFD_CLOEXEC | SFD_NONBLOCK);
    if (minder->signals < 0 || pipe2(minder->output, O_CLOEXEC) != 0) return -1;
    fcntl(minder->output[0], F_SETFL, O_NONBLOCK);
    fcntl(minder->output[0], F_SETPIPE_SZ, PIPE_BYTES);
    start->prepare(start->argument);
    pid_t process = fork();
    if (process == 0) become_server(minder, start);
    return process;
}

/* It takes another name so that it survives `killall -9 lockbench`. */
static _Noreturn void mind(struct server *server, const struct program_start *start,
                           pid_t lockbench, int lifeline) {
    struct minder minder = {server, .has_children = true};
    prctl(PR_SET_NAME, "lb-minder");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGCHLD);
    setpgid(0, 0);
    pid_t process = fork_server(&minder, start);
    if (process < 0) {
        server->start_errno = errno;
        _exit(1);
    }
    server->process = process;
    while (minder.has_children && server->end.status == 0 && !server->must_stop &&
           getppid() == lockbench)
        watch(&minder, -1);
    close(lifeline);
    stop_all(&minder);
    for (int reads = 0; reads < PIPE_BYTES / READ_BYTES; reads++) read_output(&minder);
    _exit(0);
}

/* A signal handler may call this. */
static void stop_and_wait(void *argument) {
    struct server *server = argument;
    if (!atomic_exchange(&server->must_stop, true)) kill(server->minder, SIGCHLD);
    waitpid(server->minder, NULL, 0);
}

bool server_start(struct server *server, const struct program_start *start, struct error *error) {
    int lifeline[2];
    if (pipe2(lifeline, O_CLOEXEC) != 0)
        return fail(error, "cannot start a process: %s", strerror(errno));
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    fflush(NULL);
    pid_t lockbench = getpid(), minder = fork();
    if (minder == 0) mind(server, start, lockbench, lifeline[1]);
    if (minder < 0) server->start_errno = errno;
    close(lifeline[1]);
    server->minder = minder;
    server->lifeline = lifeline[0];
    if (minder > 0) set_interrupt_cleanup(stop_and_wait, server);
    sigprocmask(SIG_SETMASK, &before, NULL);
    while (!server->process && !server_ends_within(server, 100 * US)) continue;
    if (server->process) return true;
    server_stop(server);
    return fail(error, "cannot start a process: %s", strerror(server->start_errno));
}

bool server_ends_within(const struct server *server, uint64_t wait_ns) {
    struct timespec wait = to_timespec(wait_ns);
    return ppoll(&(struct pollfd){server->lifeline}, 1, &wait, NULL) > 0;
}

void server_stop(struct server *server) {
    if (server->minder > 0) stop_and_wait(server);
    set_interrupt_cleanup(NULL, NULL);
    close(server->lifeline);
}
