/* Links a library to the simulator: each function that the simulator replaces becomes a jump to its
 * address in this process. That is why only this process and its forks can load the library. */
#pragma once
#include "system/error.h"
#include "system/text.h"

/* Assembly that defines them all, as weak symbols so that the user's own definitions win. */
const char *stubs_assembly(bool for_program);
/* Adds the families of stand-ins that this assembly calls. */
void stubs_find_stand_ins(const char *assembly, struct words *families);
/* Takes what a library still imports once it is linked with the stubs. Unless the table lets all of
 * that be linked as it is, this fails with ERROR_UNSUPPORTED and names the rest. */
bool stubs_check_imports(struct words symbols, struct error *error);
