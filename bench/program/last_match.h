/* Finds the last match of a regular expression in a stream of any length, in bounded memory.
 *
 * The expression is POSIX extended, and \d may also stand for a digit. A NUL ends a line, and a
 * byte that is no part of a character counts as '?'. A match may be up to LONGEST_MATCH long. */
#pragma once
#include "system/error.h"

#include <stddef.h>

enum { LONGEST_MATCH = 4 << 20 };

bool pattern_check(const char *pattern, struct error *error);

/* The pattern must have passed that check. */
struct last_match *last_match_open(const char *pattern);
void last_match_add(struct last_match *search, const char *bytes, size_t size);
/* Ends the search. Returns the first group, or the whole match if there is no group. Matches in
 * which that is empty do not count, and without any other it returns NULL. */
const char *last_match_finish(struct last_match *search);
