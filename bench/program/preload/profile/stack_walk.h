/* Finds out by which calls the program reached one of our functions.
 *
 * The return address alone is not enough, since it often lies in a wrapper such as
 * std::mutex::lock. The first time that a path is seen, the compiler's unwinder walks it, and we
 * note for each frame how large it is and where it keeps its return address. After that, a walk is
 * one table look-up and one load from the stack for each frame. Nothing here changes errno. */
#pragma once
#include "program/preload/hooks.h"

#include <stddef.h>

enum { MAX_FRAMES = 10, MAX_STACK_FRAMES = 48 };

/* The innermost frame comes first. */
struct unwinding {
    unsigned depth;
    uintptr_t addresses[MAX_STACK_FRAMES]; /* return addresses */
    const char *stacks[MAX_STACK_FRAMES];  /* each frame's stack pointer at its call */
};

/* Call it from on_start, since the unwinder's first use makes a system call. */
void stack_walk_start(void);
/* What on_new_path answered for the caller's path. Each `kind` has paths of its own. */
struct walked_path {
    uint32_t number;
    bool
        is_single_step; /* The return address alone gives this path, until a library is unloaded. */
};
struct walked_path call_path_of(struct caller caller, unsigned kind);

/* call_paths.c defines this. It is asked about ever more frames of a new path, until it returns a
 * number other than 0, which it must if the walk cannot go on. The depth is 0 when there is no room
 * for another path, and while the unwinder itself takes a lock. */
uint32_t on_new_path(const uintptr_t *return_addresses, unsigned depth, unsigned kind,
                     bool can_go_on);
/* Every later walk that comes through these frames ends there, with that path. */
void stack_walk_end_at(const uintptr_t *return_addresses, unsigned depth, unsigned kind,
                       uint32_t path);
void stack_walk_forget_all(void);

/* The slow walk, which takes microseconds. A caller that is all zero stands for the function that
 * asks. It finds no frame while the unwinder itself takes a lock. */
void unwind(struct caller caller, unsigned most_frames, struct unwinding *unwinding);
/* Where that frame keeps the next one's address, or NULL. */
const char *return_address_place(const struct unwinding *unwinding, unsigned frame);
uintptr_t return_address_at(const char *place);

/* The code of the function around a return address. It is all zero when that is not known. */
struct function_code {
    const void *start;
    size_t bytes;
};
struct function_code function_around(uintptr_t return_address);
