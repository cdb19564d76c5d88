/* Turns the new orders of a site into edits of its source. */
#pragma once
#include "verify/weakest/sites.h"

/* It replaces the bytes from `start` up to `end`. */
struct edit {
    const struct source *source;
    size_t start, end;
    const char *text;
};

struct edits {
    ARRAY_OF(struct edit);
};

/* Adds the edits and returns NULL, or adds none and says why the site is left to the user. */
const char *edit_site(const struct order_sites *sites, size_t index, strength change, bool is_cpp,
                      struct edits *edits);
/* Returns the file's text after those of the edits that are its own. */
const char *edited_text(const struct source *source, struct edits edits);
