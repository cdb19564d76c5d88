/* What a launch of the user's program is given and what it finds, in either of its modes. */
#pragma once
#include "program/preload/run_state.h"
#include "system/child.h"
#include <sys/types.h>

enum launch_mode {
    /* The program has lockbench's streams and terminal, and gets the signals that lockbench gets.
     */
    LAUNCH_IN_FOREGROUND,
    /* Its output is kept from the terminal, and it is killed with all that it started when the time
     * is up or lockbench is interrupted. It reads lockbench's input only if that is a file. */
    LAUNCH_FOR_TIMING,
};

/* With a client, the program is a server, and the mode applies to the client. The end, the times
 * and the score are then the client's, apart from the CPU time, which is the server's meanwhile. */
struct service {
    struct words client, ready; /* Without a ready command, the client starts at once. */
    uint64_t ready_timeout_ns;
    bool narrates; /* Each step is announced on stderr. */
};

struct launch {
    struct words command;
    enum launch_mode mode;
    const char *library, *shared_memory; /* both NULL to leave the program untouched */
    uint64_t timeout_ns;                 /* for timing: 0 for none */
    const char *score_pattern;           /* for timing: what to look for in the output, or NULL */
    /* In the foreground: it returns the nanoseconds until it is to be called again. */
    uint64_t (*tick)(void *context);
    void *context;
    int lifeline; /* For timing, unless it is 0: the program is killed when this pipe hangs up. */

    struct service service;
    /* These may be NULL. They get `context` just before the client starts and when it has ended,
     * while the server runs. Ticks come only between them. */
    void (*interval_begins)(void *context), (*interval_ends)(void *context);
    /* How the server died or was never ready, if the launch failed for that. `end` is then the
     * server's. */
    const char *server_failure;
    const char *stop_trouble; /* How it crashed or hung when it was to stop, or NULL. */

    /* In the foreground. The first two are set before the first tick. */
    pid_t process, keeper;   /* All of the program's processes are descendants of the keeper. */
    bool left_running;       /* Some of them outlived the command. */
    uint64_t told_to_end_ns; /* When lockbench first got SIGINT, SIGTERM or SIGHUP, or 0. */

    /* For timing. Each may be NULL. */
    const char *score;        /* the pattern's last match in stdout, or without one in stderr */
    const char *last_message; /* the last line of stderr */

    struct child_end end;
    uint64_t elapsed_ns, ended_ns;
    struct run_state seen; /* what the library said of itself */
};

/* How the two modes start the program. Both functions are given `argument`. */
struct program_start {
    /* This runs in the program's parent, which holds lockbench's files open for it. */
    void (*prepare)(void *argument);
    void (*body)(void *argument); /* This runs in the program's process. */
    void *argument;
    atomic_bool *run_has_ended; /* It may be NULL. */
};
