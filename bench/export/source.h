/* Gathers all of a lock's C source into one text that needs only the system's headers. */
#pragma once
#include "contenders/compiler.h"

/* Every function and variable in it is static. `opening` receives the comment with which the lock's
 * own file starts, which is then not in the text. */
bool source_gather(const struct build_dir *build_dir, const struct lock_entry *entry,
                   const char **source, const char **opening, struct error *error);
