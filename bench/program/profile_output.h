/* Saves a new profile so that nothing is lost: neither a long run to a bad path, nor an earlier
 * profile to a failed command or a full disk. */
#pragma once
#include "record/profile.h"

struct profile_output {
    const char *path; /* "-" stands for stdout. */
    FILE *out;
    bool is_regular, is_new, has_content;

    bool is_saved;            /* `path` is a file that holds the new profile. */
    const char *earlier_path; /* Where what it held before has gone, if that was kept. */
};

/* Call it before the program runs. It locks the file, and leaves its content alone. */
bool profile_output_open(struct profile_output *output, const char *path, bool may_replace,
                         struct error *error);
/* Leaves the file as it was before it was opened. */
void profile_output_abandon(struct profile_output *output);
/* Only a profile with sites, of a command that succeeded, does away with an earlier one. An empty
 * profile of a command that failed is dropped, and any other moves the earlier one aside. */
bool profile_output_save(struct profile_output *output, const struct profile *profile,
                         bool command_succeeded, struct error *error);
