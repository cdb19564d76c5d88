/* Makes a unified diff of edits, and checks the edited code in a copy. No file of the user's is
 * written here. */
#pragma once
#include "verify/weakest/edits.h"
#include "verify/weakest/tries.h"

struct patch {
    const char *diff;
    struct words files;  /* Those that it changes, as it names them. */
    struct words inputs; /* The whole paths of the user's sources and headers. */
    bool is_absolute; /* A file lies outside the working folder, so all names start at the root. */
};

/* Whether the file is one of those that are built into lockbench. */
bool source_is_built_in(const struct tries *tries, const struct source *source);
/* "locks/queue/mcs.c" for such a file. Others are named from the working folder if they are in it.
 */
const char *source_shown(const struct tries *tries, const struct source *source);
/* A path from the root, or NULL for what is no file. A link keeps its name, by which it is
 * included. */
const char *whole_path(const char *path);
/* The flags for sources that were copied, with their whole paths, into this folder. */
struct words flags_for_copy(struct words flags, const char *folder);

/* The tries are those of the edited code afterwards. `doubt` is NULL if that passed a whole check,
 * and otherwise says why not. */
bool patch_make(struct tries *tries, struct edits edits, struct patch *patch, const char **doubt,
                struct error *error);
