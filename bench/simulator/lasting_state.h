/* Where a loaded lock can keep state besides its own memory. Each returns the start of a range that
 * is aligned to 8 bytes, and sets `bytes` to its size, which may be zero. */
#pragma once
#include <stddef.h>

/* The library's static variables. */
void *library_variables(size_t *bytes);
/* What code outside any fiber, such as a lock's init, has allocated. */
void *heap_outside_arena(size_t *bytes);
