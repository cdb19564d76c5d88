/* All that a trial's process finds goes into struct trial_process. The driver shares that memory,
 * and reads it once the process is gone. */
#pragma once
#include "sweep/cell.h"
#include "sweep/quota.h"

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
    struct quota quota;
    uint64_t stall_ns; /* This long without progress is a stall. */

    enum outcome outcome;
    struct error why;
    const char *doing; /* The message names this if the process dies now. */
    struct snapshot opened, closed;
    uint64_t timing_end;
    struct snapshot ended; /* It follows the second window, and is taken only if that is brief. */
};
