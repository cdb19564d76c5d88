/* Settles each #if of a source as the compiler does, so that no macro of the including program can
 * change the lock. One that asks about the processor or the compiler stays in the text. */
#pragma once
#include "contenders/compiler.h"

/* The compiler sees `prelude` ahead of the source. It is no part of the result. */
bool settle_conditionals(const struct build_dir *build_dir, const char *prelude,
                         const char **source, struct error *error);
