/* Hands the built-in shared libraries, and memory to share, to a user's program. Both are files in
 * memory, which the program opens through /proc. Nothing is left on disk, and it does not matter
 * where lockbench is installed or whether the temporary folder allows code to run. */
#pragma once
#include "program/preload/run_state.h"
#include "system/error.h"

#include <stddef.h>

struct embedded_library {
    const char *name; /* "profile", "swap", or the path of a lock's source */
    const char *bytes;
    size_t size;
};
extern const struct embedded_library embedded_libraries[]; /* ended by a NULL name */

/* These give a path that other processes can load for as long as lockbench runs. */
bool library_from_embedded(const char *name, const char **path, struct error *error);
bool library_from_file(const char *file, const char **path, struct error *error);

struct shared_file {
    const char *path;
    void *memory; /* the area, which is zeroed at first */
    size_t size;
    int fd;
};

bool shared_file_open(struct shared_file *file, size_t size, struct error *error);
void shared_file_close(struct shared_file *file);
/* Maps the run's state, which precedes the area in a shared file. shared_free unmaps it. */
bool run_state_open(const char *path, struct run_state **state, struct error *error);

/* These are for a child of lockbench that holds the files open in its place. The first two take a
 * path from the functions above, and the second gives the value of AREA_VARIABLE. */
const char *path_through_this_process(const char *path);
const char *shared_file_address(const char *path);
void close_all_but_files_in_memory(void);
