/* The trials of `swap`: whole runs of the user's program, each of which becomes a row. */
#pragma once
#include "program/swap_run.h"

struct swap_trials {
    struct words command;
    const char *score_pattern; /* NULL to measure the wall time */
    bool lower_is_better;      /* of that score */
    /* The rows may quote the program's output, which can repeat its arguments. */
    bool records_command;
    struct service service;
    struct swap_scope scope;

    /* From the warm-up. */
    struct program_needs needs;
    unsigned all_threads; /* that took a lock */
    struct child_end native_end;
    uint64_t native_ns;    /* the longest untouched run so far */
    uint64_t whole_run_ns; /* with the start and stop of a server */
    bool server_stops_well;
};

/* Runs the program untouched, and then once more to count its locks. It fails when the program
 * cannot be measured, or has nothing to swap. */
bool swap_warm_up(struct swap_trials *trials, struct error *error);

/* Fills in the row's status and measures. `lock` is NULL for the untouched program. False means
 * that nothing can be measured. */
bool swap_trial(struct swap_trials *trials, const struct swap_lock *lock, struct row *row,
                struct error *error);
