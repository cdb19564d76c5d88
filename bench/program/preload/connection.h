/* The library's connection to the lockbench that preloaded it. */
#pragma once
#include "program/preload/run_state.h"

#include <stddef.h>

/* NULL until it is mapped, and in a process that lockbench does not follow. */
extern struct run_state *run_state;

/* Maps the shared file and returns its area, or NULL. */
void *connect_to_lockbench(void);
/* Whether a program that this process starts could open lockbench's files. */
bool lockbench_is_in_reach(void);
/* Gives the path of a file that lockbench holds open, from the number of its descriptor. */
void path_of_lockbench_file(const char *number, char *path, size_t size);

/* The value of a variable in an environment, or NULL. */
char *value_in(char *const *environment, const char *name);
/* Where a value of LD_PRELOAD names this library, or NULL. */
char *this_library_in(char *list);
/* Takes this library out of such a value, in place. */
void remove_this_library(char *list);
/* Takes lockbench's entries out of this process's environment. */
void clean_own_environment(void);
