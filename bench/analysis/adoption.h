/* Decides how a program can come to use a lock, from a row and the lock's embedded source. */
#pragma once
#include "record/row.h"

enum adoption_way {
    ADOPT_UNKNOWN, /* It is no lock, or one that this version does not know. */
    ADOPT_EXPORT,
    ADOPT_LIBRARY,
    ADOPT_AS_IT_IS, /* It is the user's own plug-in, in a form that cannot be exported. */
};

/* A lock that only calls a library says so in its opening comment, in a line such as
 * " * Type: nsync_mu in <nsync_mu.h>". Its " * Needs:" line has the package and the flags. */
struct library_type {
    const char *type; /* It is NULL for any other lock. */
    const char *package;
    const char *link_flags; /* It may be empty. */
};

struct adoption {
    enum adoption_way way;
    const char *label, *contender;
    const char *prefix, *cflags; /* These are for the export. The flags may be NULL. */
    struct library_type library;
    bool is_our_own; /* It was designed and tuned with lockbench, so its win deserves doubt. */
};

struct library_type library_type_of(const char *source_text);
struct adoption adoption_of(const struct row *row);
