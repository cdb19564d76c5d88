/* Runs child processes, one at a time. When a child ends, so does every process that it started,
 * and none outlives the program, however that ends. */
#pragma once
#include "system/error.h"
#include "system/text.h"

#include <stdint.h>
#include <sys/resource.h>

/* From here on SIGINT, SIGTERM and SIGHUP end the child, print the interrupt message and exit with
 * 128 plus the signal. */
void children_init(void);
bool signal_ends_lockbench(int signal);
void set_interrupt_message(const char *message);
/* The signal handler calls this before it prints the message. It may be NULL. */
void set_interrupt_cleanup(void (*cleanup)(void *), void *argument);
/* While it is deferred, Ctrl-C only ends the child and makes child_run fail, so that the command
 * can still say what it found. That must then call exit_as_interrupted. */
void defer_interrupt(bool defers);
bool was_interrupted(void);
_Noreturn void exit_as_interrupted(void);
/* Ignores and blocks the signals that were ignored and blocked when the program started, and no
 * others. This is for a child that is about to become the user's own program. */
void restore_inherited_signals(void);

struct child_end {
    bool timed_out;
    bool suspended; /* The job was stopped and continued, so its timings mean nothing. */
    bool returned;  /* It returned from `body`, and did not crash or call exit. */
    int status;     /* This is the status that wait gives. */
    uint64_t cpu_ns, kernel_ns; /* These cover the child and all that it started. */
    /* So do these, which count how often a thread gave up its CPU, and how often it lost it. */
    uint64_t sleeps, preemptions;
};

void child_end_set_usage(struct child_end *end, const struct rusage *usage);

/* Runs `body` in a forked child, whose stdout goes to stderr. The child is killed after
 * `timeout_ns`, or after what it last asked for with child_set_timeout. */
bool child_run(void (*body)(void *), void *argument, uint64_t timeout_ns, struct child_end *end,
               struct error *error);
void child_set_timeout(uint64_t timeout_ns);
/* Returns words such as "killed by signal 11 (Segmentation fault)" or "exited with code 3". */
const char *child_end_in_words(const struct child_end *end);

struct command {
    struct words arguments; /* The first is looked up in PATH. No shell is involved. */
    const char *input;      /* It may be NULL. */
    const char *tmpdir;     /* NULL leaves TMPDIR alone. */
    bool fixed_addresses;   /* It runs without address-space randomisation. */
    uint64_t timeout_ns;

    struct child_end end;
    bool succeeded;
    const char *output, *messages; /* These hold its stdout and its stderr. */
    size_t output_size;
};

/* Returns false only when the command could not be started. */
bool command_run(struct command *command, struct error *error);
