/* Turns a lock's descriptor into macros that the header's own code can use. */
#pragma once
#include "system/error.h"
#include "system/text.h"

#include <lockbench.h>

/* Each size becomes a macro such as LB_THREAD_SIZE, and so does each function that `lock` has, such
 * as LB_TRY_ACQUIRE. What those do not need is removed. `macros` receives their names. */
bool members_to_macros(const struct lb_lock *lock, const char **source, struct words *macros,
                       struct error *error);
