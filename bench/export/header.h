/* Puts a lock's source, the code around it and a comment for its users together as one header. */
#pragma once
#include "contenders/compiler.h"
#include "export/draft.h"

/* Fills in the support and the interface, and removes from all three texts what is not used.
 * `members` has the macros that the source's descriptor became. */
bool draft_add_interface(struct draft *draft, const struct build_dir *build_dir,
                         struct words members, struct error *error);
const char *draft_header(const struct draft *draft, const char *prefix);
/* Returns the names of the public functions, less their prefix, such as "_try_lock". */
struct words draft_calls(const struct draft *draft);
