/* Makes strings and lists of strings, all in the pool. Text is UTF-8. */
#pragma once
#include "system/array.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct words {
    ARRAY_OF(const char *);
};

char *text(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
/* Returns words such as "1 lock" or "2 locks". */
const char *text_counted(size_t count, const char *noun);
bool text_starts_with(const char *string, const char *start);
bool text_ends_with(const char *string, const char *suffix);
bool text_is_utf8(const char *string);
/* Control characters and broken bytes become '?', so that a user's text cannot steer a terminal. */
const char *text_printable(const char *string);
size_t text_width(const char *string);
/* Quotes a string as one word for a POSIX shell. */
const char *text_for_shell(const char *string);

/* Does the same for a path, and makes sure that it is not taken for an option. */
const char *path_for_shell(const char *path);
/* Changes the string in place. */
char *text_lower(char *string);
/* Cuts the spaces off both ends, in place. */
char *text_trimmed(char *string);

/* This holds a text that is written piece by piece to `out`. */
struct text_buffer {
    FILE *out;
    char *bytes;
    size_t size;
};
void text_buffer_open(struct text_buffer *buffer);
char *text_buffer_close(struct text_buffer *buffer);

/* A label has 1 to 64 letters, digits and characters of "_.+-". */
bool is_label(const char *string);
/* Says whether two names are equal, apart from letter case and `_` against `-`. */
bool same_name(const char *a, const char *b);
/* Returns "; did you mean 'x'?" if `name` is a plausible typo or short form of one of `names`, and
 * otherwise "". */
const char *suggest_name(const char *name, struct words names);

void words_add(struct words *words, const char *word);
void words_add_all(struct words *words, struct words more);
void words_add_once(struct words *words, const char *word);
bool words_have(struct words words, const char *word);
/* Makes a list from an array that ends in NULL. */
struct words words_of(const char *const *array);
/* Keeps empty pieces and trims the spaces around each. */
struct words words_split(const char *string, char separator);
const char *words_join(struct words words, const char *separator);
/* Returns "a, b and c", or past `most` words "a, b and 3 more". */
const char *words_in_prose(struct words words, size_t most);
