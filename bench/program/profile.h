/* A profile says where a program took locks and what that cost: one site in each row, the worst
 * first. docs/profile.md describes the columns. */
#pragma once
#include "record/row.h"
#include "system/text.h"

#include <stdio.h>

enum { PROFILE_FORMAT = 1, SITE_QUANTILES = 256 };

enum site_column {
    S_SITE,
    S_KIND,
    S_ACQUISITIONS,
    S_CONTENDED,
    S_WAIT,
    S_FAILED,
    S_LOCKS,
    S_EFFECTIVE_LOCKS,
    S_THREADS,
    S_READ_SHARE,
    S_WAIT_P50,
    S_WAIT_P90,
    S_WAIT_P99,
    S_WAIT_MAX,
    S_HOLD_P50,
    S_HOLD_P90,
    S_HOLD_P99,
    S_GAP_P50,
    S_GAP_P90,
    S_GAP_P99,
    S_SWAPPABLE,

    S_ELAPSED,
    S_THREAD_TIME,
    S_CPU_TIME,
    S_ALL_THREADS,
    S_PROCESSES,
    S_UNRECORDED,
    S_FORMAT,
    S_LINE,
    S_OFFSET,
    S_HOLD_QUANTILES,
    S_GAP_QUANTILES,
    S_HELD_BY,
    S_FUNCTION,
    S_FILE,
    S_MODULE,
    S_COMMAND,
    S_RUN_ID,
    S_COMMAND_RECORDED,
    S_RETAKES,
    S_EXIT_CODE,
    S_LEFT_RUNNING,
    S_UNSEEN,
    S_LOOKS,
    S_MOST_THREADS,
    S_RUNNABLE,
    S_IDLE,
    S_BLOCKED,
    S_SLEEPS,
    S_PREEMPTIONS,
    SITE_COLUMNS,
};

struct site_column_info {
    const char *name;
    enum unit unit;
    bool required; /* Every row has a value. */
};
extern const struct site_column_info site_columns[SITE_COLUMNS];

/* As in a row, empty is NaN for a number and NULL for a text. */
struct site {
    union value at[SITE_COLUMNS];
};

struct profile {
    ARRAY_OF(struct site);
};

struct site site_empty(void);
/* By time lost, and then by acquisitions. */
void profile_sort(struct profile *profile);

/* Takes the arguments off the command, unless the user wanted them recorded. */
void profile_hide_arguments(struct profile *profile);

void profile_write(const struct profile *profile, FILE *out);
/* Whether this is a file that can be read twice and has a profile's header. */
bool is_profile_file(const char *path);
/* Fails for a file without sites, or with those of several runs. "-" is stdin. */
bool profile_read(const char *path, struct profile *profile, struct error *error);
