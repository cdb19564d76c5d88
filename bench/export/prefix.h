/* Gives every name that a header defines the user's prefix, so that it meets no other. */
#pragma once
#include "system/error.h"

bool prefix_check(const char *prefix, struct error *error);
/* In the lock's source, each name that it defines becomes PREFIX_name_, and so does each that
 * starts with lb_ or LB_. */
const char *source_with_prefix(const char *source, const char *prefix);
/* In the header's own code only the latter change, and the word PREFIX is replaced. */
const char *own_code_with_prefix(const char *code, const char *prefix);
