/* Finds the call stack of a blocked thread from the two registers that /proc shows of it. */
#pragma once
#include "program/sampler/address_space.h"

enum { DEEPEST_STACK = 48 };

/* The innermost frame comes first. Each address lies within the instruction that made the call. */
struct unwound_stack {
    size_t depth;
    struct address_in_file frames[DEEPEST_STACK];
};

/* The stack ends early at code that has no unwind tables, such as a just-in-time compiler's. */
void unwind_thread(struct address_space *space, uint64_t stack_pointer, uint64_t program_counter,
                   struct unwound_stack *stack);
