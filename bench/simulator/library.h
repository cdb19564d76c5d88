/* Builds unmodified source into a library whose every access, wait and call goes through the
 * simulator, and loads it. */
#pragma once
#include "contenders/compiler.h"

enum library_use {
    LIBRARY_AS_TIMED, /* The code is optimised as it is for a sweep. */
    /* The same, but loops keep their shape in the source, and empty delay loops end at once. */
    LIBRARY_FOR_SEARCH,
    LIBRARY_AS_WRITTEN, /* For a search too, with every access in the source. This is a program's.
                         */
};

struct library {
    const char *path;       /* In the build folder. Only this process and its forks can load it. */
    bool has_assembly;      /* Inline assembly touches memory or fences it, in an unknown order. */
    struct words stand_ins; /* What it calls that is modelled instead of run, as "pthread_mutex". */
};

/* Source files among the user's flags are built too. Both fail with ERROR_UNSUPPORTED, and name the
 * cause, when the code does something that the simulator cannot see. */
bool library_build_lock(const struct build_dir *build_dir, const struct lock_entry *entry,
                        enum library_use use, struct library *library, struct error *error);
bool library_build_program(const struct build_dir *build_dir, const char *source,
                           struct library *library, struct error *error);

/* The rest is for a child process, which may load one library, once. */
bool library_load_lock(const struct library *library, struct lb_lock *lock, struct error *error);
bool library_load_program(const struct library *library, struct error *error);
/* A body for fiber_start, which runs the loaded program's main and then performs OP_EXIT. */
void library_run_main(unsigned thread);

/* Puts the library's variables and its heap back to how they were just after loading. */
void library_reset(void);

/* Turns an operation's `pc`, or the address of a static variable, into an address in the library's
 * file, as system/symbols.h takes it. False when it lies outside the library. */
bool library_file_address(uintptr_t address, uint64_t *in_file);
bool library_holds_code(uintptr_t address);
/* Whether the address is in the table that libstdc++ keeps for std::atomic's wait and notify. */
bool library_is_atomic_wait_table(const void *address);
