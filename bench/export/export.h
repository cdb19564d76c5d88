/* Makes one header of a lock or a barrier, which needs nothing else of lockbench. */
#pragma once
#include "contenders/contender.h"

struct export_request {
    const struct contender *contender;
    const char *prefix;
    struct words cflags;
    unsigned threads; /* It is 0 for the default. */
};

struct export {
    const char *header;
    struct words calls, rules;
    bool is_tried_as_cpp; /* That takes a C++ compiler. */
};

/* It fails, with the reason, for a lock of which it cannot make a header that works. */
bool export_lock(const struct export_request *request, struct export *export, struct error *error);
