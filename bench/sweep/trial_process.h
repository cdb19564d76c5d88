/* Each trial runs in a process of its own, whose main thread starts the workers, keeps time and
 * watches them stop. All that it finds goes into struct trial_process. The driver shares that
 * memory, and reads it once the process is gone. */
#pragma once
#include "sweep/plan.h"
#include "sweep/snapshot.h"

enum outcome {
    OUTCOME_UNFINISHED, /* The process died or was killed first. */
    OUTCOME_DRAINED,    /* Every thread finished. */
    OUTCOME_ABANDONED,  /* The threads still made progress, but stopping took too long. */
    OUTCOME_STALLED,
    OUTCOME_NOT_STARTED, /* The kind of `why` says whose fault that is. */
};

struct trial_process {
    struct trial_signals signals;
    const struct cell *cell;
    struct trial trial;
    struct neighbours neighbours;
    uint64_t stall_ns; /* This long without progress is a stall. */

    enum outcome outcome;
    struct error why;
    const char *doing; /* The message names this if the process dies now. */
    struct snapshot opened, closed;
    uint64_t timing_end;
    struct snapshot ended; /* It follows the second window, and is taken only if that is brief. */
};

/* This is the body of the child process. */
void trial_process_run(void *process);
