/* Names the site of a call path: the place in the user's own code that takes the lock. */
#pragma once
#include "program/preload/profile/area.h"
#include "record/profile.h"
#include "system/symbols.h"

/* Start from all zero but for `area`. Each module's symbols are read when they are first needed. */
struct site_namer {
    const struct profile_area *area;
    struct symbols symbols[MAX_MODULES];
    bool tried[MAX_MODULES];
};

/* Sets the site's name, function, file, line, module and offset. */
void name_site(struct site_namer *namer, const struct call_path *path, struct site *site);
void site_namer_close(struct site_namer *namer);

/* "ns::Cache::find" from "int ns::Cache<T>::find(int) const" */
const char *short_function_name(const char *function);
/* Whether a function of this short name only takes a lock on behalf of its caller. */
bool is_lock_wrapper(const char *name);
