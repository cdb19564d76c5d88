/* Turns a source file into assembly that calls ThreadSanitizer's hooks for its accesses, with
 * either gcc or clang. Neither the user's flags nor the source can turn those calls off. */
#pragma once
#include "simulator/library.h"

/* `messages` receives what the compiler printed, which is nothing for a failure of our own. */
bool compile_with_hooks(const struct build_dir *build_dir, const char *source, enum library_use use,
                        const char *path, const char **messages, struct error *error);
