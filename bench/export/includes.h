/* Puts a source file's own headers into it, exactly where the compiler reads them. The system's
 * headers stay includes, and lockbench.h is left to a later step. */
#pragma once
#include "contenders/compiler.h"

/* The text starts with the macros that the flags define. They must name no further source. */
bool with_own_headers(const struct build_dir *build_dir, const char *source, const char **whole,
                      struct error *error);

/* Returns the preprocessor's output for a file, with its macros and line markers. */
bool preprocess(const struct build_dir *build_dir, const char *source, const char **output,
                struct error *error);
/* Such a name belongs to the compiler or the C library, unless the source defines it. */
bool is_reserved(const char *name);
/* Says whether it is a macro such as _GNU_SOURCE, which asks the C library for more names. */
bool is_feature_macro(const char *name);
