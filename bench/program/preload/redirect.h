/* Makes the names of glibc's own functions lead to ours.
 *
 * A preloaded library usually hides a function by exporting its name. That misses every look-up
 * that starts elsewhere: RTLD_DEEPBIND, RTLD_NEXT, glibc's handle, or a version. Two locks would
 * then guard one mutex. So this library exports none of those names. It changes the addresses in
 * glibc's symbol table instead, before any constructor runs, and corrects the libraries that the
 * loader has already bound. Wrappers and sanitizers stay in front of it, as they are of glibc. */
#pragma once
#include "program/preload/modules.h"

typedef void any_function(void);

struct redirection {
    const char *name;
    any_function *ours;
    /* This stands in for an older version that glibc implements apart. NULL leaves that alone. */
    any_function *ours_for_outdated;
};
#define REDIRECT(name, ours)                                                                       \
    { #name, (any_function *)(ours) }

/* A NULL name ends each list. */
extern const struct redirection lock_redirections[], exec_redirections[], process_redirections[];
/* Each library has this list of the functions that the other leaves alone. */
extern const struct redirection own_redirections[];

/* Stores the address of glibc's function in a function pointer. It works only in the two functions
 * below, which are called before the names are redirected. */
void find_in_glibc(void *pointer, const char *name, enum symbol_age age);
void glibc_find_functions(void);
void exec_find_functions(void);

/* False if the system forbade a change, so that some calls may still reach glibc unseen. */
bool redirection_is_whole(void);
/* Lets a library that was loaded later call glibc's own functions. */
void exempt_from_redirection(const struct link_map *module);

/* The loader looks up glibc's mutex functions by name too. Its locks are not the program's. */
extern uintptr_t loader_state, loader_state_bytes;
static inline bool belongs_to_loader(const void *lock) {
    return (uintptr_t)lock - loader_state < loader_state_bytes;
}
