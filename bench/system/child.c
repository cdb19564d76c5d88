/* Runs a function or a command in a child process, under a time limit. */
#include "system/child.h"

#include "system/clock.h"
#include "system/files.h"
#include "system/memory.h"
#include "system/process_tree.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP};
static _Atomic pid_t running_supervisor;
static _Atomic(const char *) interrupt_message = "";
static atomic_bool continued, defers_interrupt, interrupted;
static void (*_Atomic interrupt_cleanup)(void *);
static void *_Atomic cleanup_argument;
static sigset_t inherited_ignored, inherited_blocked;

static struct child_state {
    struct process_tree tree;
    _Atomic uint64_t deadline;
    atomic_bool returned;
    atomic_int exec_errno;
    bool ran_out_of_memory;
} * child_state;

static _Noreturn void end_by_signal(int signal) {
    pid_t supervisor = running_supervisor;
    if (supervisor > 0) {
        process_tree_kill(&child_state->tree, supervisor);
        waitpid(supervisor, NULL, 0);
    }
    void (*cleanup)(void *) = interrupt_cleanup;
    if (cleanup) cleanup(cleanup_argument);
    const char *message = interrupt_message;
    (void)!write(STDERR_FILENO, message, strlen(message));
    _exit(128 + signal);
}

static void on_fatal_signal(int signal) {
    if (signal != SIGINT || !defers_interrupt) end_by_signal(signal);
    interrupted = true;
}

void defer_interrupt(bool defers) {
    defers_interrupt = defers;
}

bool was_interrupted(void) {
    return interrupted;
}

void exit_as_interrupted(void) {
    fflush(NULL);
    end_by_signal(SIGINT);
}

static void on_continue(int signal) {
    continued = true;
}

static void set_handler(int signal, void (*handler)(int)) {
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_RESTART};
    sigaction(signal, &action, NULL);
}

/* An ignored SIGHUP is nohup's doing and stays ignored. */
static void handle_fatal_signals(void (*handler)(int)) {
    for (size_t i = 0; i < sizeof fatal_signals / sizeof *fatal_signals; i++) {
        struct sigaction before;
        sigaction(fatal_signals[i], NULL, &before);
        if (fatal_signals[i] != SIGHUP || before.sa_handler != SIG_IGN)
            set_handler(fatal_signals[i], handler);
    }
}

static sigset_t child_signal(void) {
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    return set;
}

static void note_inherited_signals(void) {
    sigprocmask(SIG_BLOCK, NULL, &inherited_blocked);
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction action;
        if (sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&inherited_ignored, signal);
    }
}

bool signal_ends_lockbench(int signal) {
    struct sigaction action;
    return sigaction(signal, NULL, &action) == 0 && action.sa_handler == on_fatal_signal;
}

void restore_inherited_signals(void) {
    for (int signal = 1; signal < NSIG; signal++) {
        struct sigaction now;
        void (*handler)(int) = sigismember(&inherited_ignored, signal) == 1 ? SIG_IGN : SIG_DFL;
        if (sigaction(signal, NULL, &now) == 0 && now.sa_handler != handler)
            set_handler(signal, handler);
    }
    sigprocmask(SIG_SETMASK, &inherited_blocked, NULL);
}

void children_init(void) {
    note_inherited_signals();
    handle_fatal_signals(on_fatal_signal);
    set_handler(SIGCONT, on_continue);
    set_handler(SIGXFSZ, SIG_IGN); /* A file-size limit is then an error from write. */
    set_handler(SIGCHLD, SIG_DFL); /* An inherited SIG_IGN would discard exit statuses. */
    sigset_t set = child_signal();
    sigprocmask(SIG_BLOCK, &set, NULL);
    child_state = shared_alloc(sizeof *child_state);
}

void set_interrupt_message(const char *message) {
    interrupt_message = message;
}

void set_interrupt_cleanup(void (*cleanup)(void *), void *argument) {
    interrupt_cleanup = (void (*)(void *))0;
    cleanup_argument = argument;
    interrupt_cleanup = cleanup;
}

void child_set_timeout(uint64_t timeout_ns) {
    child_state->deadline = now_ns() + timeout_ns;
}

struct child_task {
    void (*body)(void *);
    void *argument;
    sigset_t blocked_signals;
};

/* Ctrl-C reaches the whole process group. The child leaves it to the program, which would
 * otherwise be able to see the death first and record a crash. */
static void run_task(void *argument) {
    const struct child_task *task = argument;
    handle_fatal_signals(SIG_IGN);
    sigprocmask(SIG_SETMASK, &task->blocked_signals, NULL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
    dup2(STDERR_FILENO, STDOUT_FILENO);
    tell_parent_when_out_of_memory(&child_state->ran_out_of_memory);
    task->body(task->argument);
    child_state->returned = true;
}

static uint64_t nanoseconds_of(struct timeval time) {
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * US;
}

void child_end_set_usage(struct child_end *end, const struct rusage *usage) {
    end->kernel_ns = nanoseconds_of(usage->ru_stime);
    end->cpu_ns = nanoseconds_of(usage->ru_utime) + end->kernel_ns;
    end->sleeps = (uint64_t)usage->ru_nvcsw;
    end->preemptions = (uint64_t)usage->ru_nivcsw;
}

static void await(pid_t supervisor, uint64_t timeout_ns, struct child_end *end) {
    sigset_t set = child_signal();
    struct rusage usage = {0};
    pid_t ended = 0;
    int thaws = 0;
    for (;;) {
        ended = wait4(supervisor, &end->status, WNOHANG, &usage);
        if (ended != 0) break;
        if (atomic_exchange(&continued, false)) {
            end->suspended = true;
            child_set_timeout(timeout_ns);
        }
        uint64_t now = now_ns(), deadline = child_state->deadline;
        if ((now >= deadline && !continued) || interrupted) {
            end->timed_out = true;
            process_tree_kill(&child_state->tree, supervisor);
        }
        /* The child may bring its deadline forward, so look again within a second. */
        bool soon = now < deadline && deadline - now < SECOND;
        struct timespec timeout = to_timespec(soon ? deadline - now : SECOND);
        sigtimedwait(&set, NULL, &timeout);
        /* A frozen container sends no SIGCONT, and the lost time is not the child's fault. */
        if (now_ns() - now > 3 * SECOND && thaws++ < 3) child_set_timeout(timeout_ns);
    }
    running_supervisor = 0;
    if (child_state->tree.has_status) end->status = child_state->tree.status;
    end->suspended |= continued;
    end->returned = ended == supervisor && child_state->returned;
    child_end_set_usage(end, &usage);
}

bool child_run(void (*body)(void *), void *argument, uint64_t timeout_ns, struct child_end *end,
               struct error *error) {
    *end = (struct child_end){0};
    continued = false;
    child_state->returned = false;
    child_state->exec_errno = 0;
    child_state->ran_out_of_memory = false;
    child_set_timeout(timeout_ns);
    fflush(NULL);
    struct child_task task = {body, argument};
    sigprocmask(SIG_BLOCK, NULL, &task.blocked_signals);
    pid_t supervisor = 0;
    if (!process_tree_start(&child_state->tree, run_task, &task, &supervisor, error)) return false;
    running_supervisor = supervisor;
    await(supervisor, timeout_ns, end);
    if (interrupted) return fail(error, "interrupted");
    if (child_state->ran_out_of_memory)
        return fail(error, "out of memory, so there is no result; raise the limit of ulimit -v, "
                           "or use fewer threads");
    return process_tree_ran(&child_state->tree, error);
}

const char *child_end_in_words(const struct child_end *end) {
    if (end->timed_out) return "did not finish in time";
    if (!WIFSIGNALED(end->status)) return text("exited with code %d", WEXITSTATUS(end->status));
    int signal = WTERMSIG(end->status);
    return text("killed by signal %d (%s)", signal, strsignal(signal));
}

struct launch {
    const struct command *command;
    int streams[3];
};

static void execute(void *argument) {
    const struct launch *launch = argument;
    const struct command *command = launch->command;
    for (int stream = 0; stream < 3; stream++) dup2(launch->streams[stream], stream);
    handle_fatal_signals(SIG_DFL);
    sigset_t set = child_signal();
    sigprocmask(SIG_UNBLOCK, &set, NULL);
    if (command->tmpdir) setenv("TMPDIR", command->tmpdir, 1);
    unsetenv("DEBUGINFOD_URLS"); /* A symbolizer would ask those servers for debug information. */
    if (command->fixed_addresses) personality(ADDR_NO_RANDOMIZE);
    char **argv = pool_alloc(command->arguments.count + 1, sizeof *argv);
    memcpy(argv, command->arguments.at, command->arguments.count * sizeof *argv);
    execvp(argv[0], argv);
    child_state->exec_errno = errno;
}

static const char *stream_text(int stream, size_t *size) {
    struct file_content content = {text("%s", "")};
    struct error unreadable;
    file_read(text("/proc/self/fd/%d", stream), &content, &unreadable);
    if (size) *size = content.size;
    return content.bytes;
}

/* The three streams are files in memory: nothing can block, and nothing is left on disk. */
bool command_run(struct command *command, struct error *error) {
    struct launch launch = {.command = command};
    const char *input = command->input ? command->input : "";
    bool ok = true;
    for (int i = 0; i < 3; i++) {
        launch.streams[i] = memfd_create("lockbench", MFD_CLOEXEC);
        ok = ok && launch.streams[i] >= 0;
    }
    if (!ok || pwrite(launch.streams[0], input, strlen(input), 0) != (ssize_t)strlen(input))
        ok = fail(error, "cannot prepare %s: %s", command->arguments.at[0], strerror(errno));
    ok = ok && child_run(execute, &launch, command->timeout_ns, &command->end, error);
    if (ok && child_state->exec_errno)
        ok = fail(error, "cannot run %s: %s", command->arguments.at[0],
                  strerror(child_state->exec_errno));
    command->succeeded = ok && command->end.status == 0;
    command->output = stream_text(launch.streams[1], &command->output_size);
    command->messages = stream_text(launch.streams[2], NULL);
    for (int i = 0; i < 3; i++) close(launch.streams[i]);
    return ok;
}
