/* Tries a header as its user will, so that none is written that does not work. */
#pragma once
#include "contenders/compiler.h"
#include "export/draft.h"

/* Both compile it without warnings, beside a copy with another prefix, and compare its sizes with
 * those of the lock that was loaded. The first also links it, and runs its set-up and one use. A
 * warning about the source's style is added to those that the draft turns off. */
bool trial_as_c(const struct build_dir *build_dir, struct draft *draft, const char *prefix,
                struct error *error);
bool trial_as_cpp(const struct build_dir *build_dir, struct draft *draft, const char *prefix,
                  struct error *error);
