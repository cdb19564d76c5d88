/* A source file that the debug information names. */
#pragma once
#include "system/c_tokens.h"

struct source {
    const char *path;     /* It is absolute and has no links, if the file exists. */
    const char *text;     /* It is empty if the file cannot be read. */
    struct tokens tokens; /* Those of directives are left out. */
};

/* Each file is read once, so two sources are the same file only if their addresses are equal. */
const struct source *source_at(const char *path);
/* Returns the index of the token that starts there, or else the count. */
size_t token_at(struct tokens tokens, unsigned line, unsigned column);
