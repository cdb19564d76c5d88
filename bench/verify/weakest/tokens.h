/* A C or C++ source file as words and punctuation, without comments, literals and directives. */
#pragma once
#include "system/text.h"

struct token {
    size_t start, end; /* Offsets into the text. */
    unsigned line, column;
    unsigned parentheses; /* So many are open around it. A parenthesis is outside its own pair. */
};

struct source {
    const char *path; /* It is absolute and has no links, if the file exists. */
    const char *text; /* It is empty if the file cannot be read. */
    ARRAY_OF(struct token);
};

/* Each file is read once, so two sources are the same file only if their addresses are equal. */
const struct source *source_at(const char *path);

/* An index that is out of range, in either direction, gives "". */
const char *token_text(const struct source *source, size_t index);
bool token_is(const struct source *source, size_t index, const char *spelling);
bool token_is_word(const struct source *source, size_t index);
/* Both return source->count if there is none. The second takes any opening bracket. */
size_t token_at(const struct source *source, unsigned line, unsigned column);
size_t token_closing(const struct source *source, size_t opening);
