/* Names a call stack, and finds its site: the place in the user's own code that takes the lock. */
#pragma once
#include "program/profile_waits.h"
#include "record/profile.h"
#include "system/symbols.h"

/* Start from all zero. Each module's symbols are read when they are first needed. */
struct site_namer {
    struct named_modules {
        ARRAY_OF(struct named_module *);
    } modules;
    struct words wrappers; /* the functions that were seen to return with a lock held */
};
void site_namer_close(struct site_namer *namer);

/* A stack, and what a release showed about it. */
struct site_path {
    struct call_stack stack;
    size_t holder;               /* as in a call_path: 0 if no release was seen */
    struct file_address release; /* It has no module if it is not known. */
};

/* Call this for all paths first, so that one whose lock was never released has the right site. */
void learn_wrappers(struct site_namer *namer, const struct site_path *path);
/* Sets the site's name, function, file, line, module and offset. Returns how many frames lead from
 * the lock to the site, with the site's own. */
size_t name_site(struct site_namer *namer, const struct site_path *path, struct site *site);

/* The frames of the user's own code, the outermost first. */
struct words name_frames(struct site_namer *namer, struct call_stack stack);
/* The library's function that the user's code called, or else that library. It is NULL if the
 * innermost frame is the user's. */
const char *name_library_call(struct site_namer *namer, struct call_stack stack);
/* What the C library's frames show a futex to be. */
enum lock_kind kind_of_futex(struct site_namer *namer, struct call_stack stack);
/* "table+0x40", or NULL. */
const char *name_variable(struct site_namer *namer, struct file_address variable);
