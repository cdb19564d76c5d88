/* A timed run is a child like any other of lockbench's. That child, the reader, starts the program
 * and keeps of its output only what lockbench needs, so the memory does not grow with the output.
 */
#include "program/timed_run.h"

#include "program/last_match.h"
#include "program/output_tail.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/streams.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OUTPUT, MESSAGES, STREAMS };
enum { PIPE_BYTES = 1 << 20, READ_BYTES = 1 << 16, SCORE_BYTES = 400 };
static const uint64_t NO_TIMEOUT = UINT64_MAX / 4;

/* This lies in shared memory. */
struct reader {
    const struct launch *launch;
    const struct program_start *start;
    int start_errno, status;
    uint64_t ended_ns, own_cpu_ns;
    char score[SCORE_BYTES];
    struct output_tail messages;

    int pipes[STREAMS][2];
    struct last_match *matches[STREAMS];
};

/* Each run reads an input file from the same position. A pipe could feed only one run. Outside
 * lockbench's process group, reading the terminal would stop the program for ever. */
static _Noreturn void run_program(const struct reader *reader) {
    int nothing = open("/dev/null", O_RDWR | O_CLOEXEC), input = -1;
    if (stream_is_regular_file(STDIN_FILENO)) input = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
    if (input >= 0) lseek(input, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET);
    dup2(input >= 0 ? input : nothing, STDIN_FILENO);
    dup2(reader->launch->score_pattern ? reader->pipes[OUTPUT][1] : nothing, STDOUT_FILENO);
    dup2(reader->pipes[MESSAGES][1], STDERR_FILENO);
    int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (terminal >= 0) ioctl(terminal, TIOCNOTTY);
    reader->start->body(reader->start->argument);
    _exit(1);
}

/* The program gets a process group of its own, so that a script's `kill 0` spares lockbench. The
 * reader founds that group and leaves it again, since a group's leader may not call setsid. */
static pid_t start_program(struct reader *reader) {
    for (int stream = 0; stream < STREAMS; stream++) {
        if (pipe2(reader->pipes[stream], O_CLOEXEC) != 0) return -1;
        fcntl(reader->pipes[stream][0], F_SETFL, O_NONBLOCK);
        fcntl(reader->pipes[stream][0], F_SETPIPE_SZ, PIPE_BYTES);
    }
    reader->start->prepare(reader->start->argument);
    pid_t group = getpgrp();
    setpgid(0, 0);
    pid_t program = fork();
    if (program == 0) run_program(reader);
    if (program > 0) setpgid(0, group);
    return program;
}

/* Reads what the pipe holds now, and no more, since a process that is left over may write for ever.
 * Returns how much that was. */
static size_t read_stream(struct reader *reader, int stream) {
    static char bytes[READ_BYTES];
    int waiting = 0;
    size_t total = 0;
    ioctl(reader->pipes[stream][0], FIONREAD, &waiting);
    while (total < (size_t)waiting) {
        ssize_t size = read(reader->pipes[stream][0], bytes, sizeof bytes);
        if (size <= 0) break;
        if (stream == MESSAGES) output_tail_add(&reader->messages, bytes, (size_t)size);
        if (reader->matches[stream]) last_match_add(reader->matches[stream], bytes, (size_t)size);
        total += (size_t)size;
    }
    return total;
}

/* Ctrl-Z reaches lockbench's group, and the reader passes it on to the program's. */
static void pass_job_control(int signals) {
    struct signalfd_siginfo signal;
    while (read(signals, &signal, sizeof signal) > 0)
        if (signal.ssi_signo != SIGCHLD && getpgrp() != getpid())
            kill(-getpid(), (int)signal.ssi_signo);
}

/* After a small read it pauses for a millisecond, so that it does not take a CPU from the program
 * for every line. The reader's own ends of the pipes stay open, so they never report a hang-up. */
static void read_until_end(struct reader *reader, pid_t program, int signals) {
    int lifeline = reader->launch->lifeline;
    struct pollfd sources[] = {{signals, POLLIN},
                               {lifeline ? lifeline : -1},
                               {reader->pipes[OUTPUT][0], POLLIN},
                               {reader->pipes[MESSAGES][0], POLLIN}};
    while (waitpid(program, &reader->status, WNOHANG) == 0) {
        size_t size = read_stream(reader, OUTPUT) + read_stream(reader, MESSAGES);
        bool pauses = size > 0 && size < PIPE_BUF;
        poll(sources, pauses ? 2 : 2 + STREAMS, pauses ? 1 : -1);
        if (sources[1].revents) kill(program, SIGKILL);
        pass_job_control(signals);
    }
    reader->ended_ns = now_ns();
}

/* A match that is cut must not look like a number. */
static void find_score(struct reader *reader) {
    for (int stream = 0; stream < STREAMS && !*reader->score; stream++) {
        const char *found = last_match_finish(reader->matches[stream]);
        if (found && snprintf(reader->score, SCORE_BYTES, "%s", found) >= SCORE_BYTES)
            memcpy(reader->score + SCORE_BYTES - sizeof "...", "...", sizeof "...");
    }
}

static void be_reader(void *argument) {
    struct reader *reader = argument;
    const char *pattern = reader->launch->score_pattern;
    sigset_t all, watched;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    sigemptyset(&watched);
    sigaddset(&watched, SIGCHLD);
    sigaddset(&watched, SIGTSTP);
    sigaddset(&watched, SIGCONT);
    for (int stream = 0; pattern && stream < STREAMS; stream++)
        reader->matches[stream] = last_match_open(pattern);
    int signals = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
    pid_t program = signals < 0 ? -1 : start_program(reader);
    if (program < 0) {
        reader->start_errno = errno;
        return;
    }
    read_until_end(reader, program, signals);
    child_set_timeout(NO_TIMEOUT);
    for (int stream = 0; stream < STREAMS; stream++) read_stream(reader, stream);
    if (pattern) find_score(reader);
    reader->own_cpu_ns = clock_ns(CLOCK_PROCESS_CPUTIME_ID);
}

bool timed_run(struct launch *launch, const struct program_start *start, struct error *error) {
    struct reader *reader = shared_alloc(sizeof *reader);
    struct child_end *end = &launch->end;
    reader->launch = launch;
    reader->start = start;
    bool ok = child_run(be_reader, reader, launch->timeout_ns ? launch->timeout_ns : NO_TIMEOUT,
                        end, error);
    if (ok && reader->start_errno)
        ok = fail(error, "cannot start a process: %s", strerror(reader->start_errno));
    if (end->returned) end->status = reader->status;
    end->cpu_ns -= reader->own_cpu_ns < end->cpu_ns ? reader->own_cpu_ns : end->cpu_ns;
    launch->ended_ns = reader->ended_ns ? reader->ended_ns : now_ns();
    launch->score = *reader->score ? text("%s", reader->score) : NULL;
    struct words last = output_tail_lines(&reader->messages, 1);
    launch->last_message = last.count ? last.at[0] : NULL;
    shared_free(reader, sizeof *reader);
    return ok;
}
