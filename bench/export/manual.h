/* Tells the user of a header how to call it, and what this lock asks of a program. */
#pragma once
#include "export/draft.h"

/* These are the rules that follow from the lock's shape, each a sentence or two. */
struct words manual_rules(const struct draft *draft, const char *prefix);
/* The prototypes have the word PREFIX in their names. */
const char *manual_comment(const struct draft *draft, struct words prototypes, const char *prefix);
