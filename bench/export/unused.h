/* Leaves out the code that a header's calls cannot reach. */
#pragma once
#include "export/items.h"

/* Keeps what is needed by the items that `is_root` picks, and by those that act without being
 * named, such as assertions and constructors. */
void remove_unused(struct items items, bool (*is_root)(const struct item *item));
