/* This is the one reader of result files and profiles, as lockbench wrote them or as a spreadsheet
 * saved them again. docs/columns.md lists what it accepts and what it refuses. */
#pragma once
#include "record/profile.h"
#include "system/text.h"

#include <stdio.h>

enum { MAX_ROWS = 2000000, MAX_RUNS = 1000 };

/* Start from all zero. Reading appends, and gives each run of each file its own name in C_RUN. */
struct results {
    struct group rows; /* They are in the order of the files. */
    struct words paths;
    struct words warnings;
    size_t runs;
    bool is_profile; /* A profile was read, which has sites instead of rows. */
    struct profile profile;
    bool can_be_reread; /* The last file was no pipe. */
    /* This is the offset of the last file's last row if that was dropped, or else 0. */
    size_t dropped_at;
};

/* The path "-" is stdin. A profile must be the only file, and have a site. */
bool results_read(struct results *results, const char *path, struct error *error);
bool results_read_stream(struct results *results, FILE *in, const char *name, struct error *error);
/* Returns the copy that is kept, which never moves. */
const struct row *results_add(struct results *results, const struct row *row);
