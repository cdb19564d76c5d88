/* Compiles a lock's source at run time, with $CC or $CXX, against the headers built into the
 * program. No shell is involved, and nothing is left on disk. */
#pragma once
#include "contenders/registry.h"
#include "system/scratch.h"

struct build_dir {
    struct scratch scratch; /* It holds locks/ and bench/ as they were embedded. */
    struct words flags;     /* These are the user's --cflags. */
};

/* Splits at spaces; quotes and backslashes work as in a shell, and nothing is expanded. */
bool split_flags(const char *string, struct words *flags, struct error *error);

bool is_source_path(const char *path);
bool is_cpp_path(const char *path);
/* A path that starts with - or @ would be an option to the compiler. */
const char *path_as_operand(const char *path);
/* Returns the line of a compiler's messages that says why it failed. */
const char *first_complaint(const char *messages);

bool build_dir_open(struct build_dir *build_dir, struct words flags, struct error *error);
void build_dir_close(struct build_dir *build_dir);
const char *build_dir_path(const struct build_dir *build_dir, const char *name);
/* Returns where the compiler finds this entry's source. */
const char *build_dir_source(const struct build_dir *build_dir, const struct lock_entry *entry);

/* Runs the compiler for `source` with `arguments` (ended by NULL), and then the user's flags.
 * `messages` receives what it printed, whether it succeeded or not. */
bool build_dir_compile(const struct build_dir *build_dir, const char *source,
                       const char *const *arguments, const char **messages, struct error *error);

/* Runs the compiler for the language of `source`, with `arguments` alone. */
bool build_dir_run(const struct build_dir *build_dir, const char *source, struct words arguments,
                   const char **messages, struct error *error);

/* Adds every source and header that the compiler reads, apart from those that are built into the
 * program. Some of the words name no file. */
bool build_dir_list_headers(const struct build_dir *build_dir, const char *source,
                            struct words *files, struct error *error);

/* These are the files that went into a library, apart from those that are built into the
 * program. */
struct build_inputs {
    /* These are the source, and its headers outside the system's folders. */
    struct words own;
    struct words build; /* These are all sources, headers, objects and libraries. */
};
/* Compiles and links `source` into the shared library at `library`. */
bool build_dir_make_library(const struct build_dir *build_dir, const char *source,
                            const char *library, struct build_inputs *inputs, const char **messages,
                            struct error *error);

/* Returns the compiler's name and version, with its flags. */
const char *build_dir_compiler(const struct build_dir *build_dir, const char *source);
