/* Checks each access against the blocks that the threads have allocated in this execution. A fault
 * ends the execution. Blocks from set-up code are not known here. */
#pragma once
#include "verify/explore/execution.h"

void heap_forget_blocks(void);
/* For an OP_ALLOCATE. */
void heap_add_block(unsigned thread, const struct operation *allocation);
/* Finds an overrun, a use after free, and in a program an access that may precede the allocation.
 */
void heap_check_access(struct access access, size_t size);

/* For an atomic access that reads from `source`. */
void heap_check_atomic_read(struct access access, const struct event *source);
/* Call before a plain access is carried out, and the second function after it. */
void heap_before_plain_access(struct access access, size_t size);
void heap_after_plain_access(struct access access, size_t size);

/* Whether the byte is in a block, and looks as if nothing had been written there. */
bool heap_holds_junk(const char *byte);
/* A hash of what the checks above depend on. Call it after past_begin. */
uint64_t heap_digest(void);
