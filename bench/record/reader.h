/* This is the one reader of result files, as lockbench wrote them or as a spreadsheet saved them
 * again. docs/columns.md lists what it accepts and what it refuses. */
#pragma once
#include "record/row.h"
#include "system/text.h"

#include <stdio.h>

enum { MAX_ROWS = 2000000, MAX_RUNS = 1000 };

/* Start from all zero. Reading appends, and gives each run of each file its own name in C_RUN. */
struct results {
    struct group rows; /* They are in the order of the files. */
    struct words paths;
    struct words warnings;
    size_t runs;
    /* A command loses its arguments as it is read, unless the file says that the user wanted them
     * recorded, or this is set. */
    bool keeps_arguments;
    /* This is the offset of the last file's last row if that was dropped, or else 0. */
    size_t dropped_at;
};

bool results_read(struct results *results, const char *path, struct error *error);
bool results_read_stream(struct results *results, FILE *in, const char *name, struct error *error);
/* Returns the copy that is kept, which never moves. */
const struct row *results_add(struct results *results, const struct row *row);
