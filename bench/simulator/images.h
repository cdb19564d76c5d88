/* A stopped fiber's registers are on its stack, so a copy of that stack and of its operation is all
 * that it takes to put the fiber back to where it was. Other memory is left as it is. */
#pragma once
#include "simulator/operation.h"

/* Start one from zero. It keeps its memory from one use to the next. */
struct fiber_image {
    struct operation operation;
    uint64_t *words, hidden_changes;
    size_t count, capacity;
    int errno_value;
};

void fiber_save(unsigned thread, struct fiber_image *image);
void fiber_restore(unsigned thread, const struct fiber_image *image);

/* The words of the fiber's stack, from its stack pointer up. */
uint64_t *fiber_words(unsigned thread, size_t *count);
/* Clears what returned calls have left just below the stack pointer. It would show in the gaps of
 * later frames, and make one state look like many. */
void fiber_wipe_dead_frames(unsigned thread);

/* A hash of the fiber's operation and of the depth of its stack, but not of what that holds. */
uint64_t fiber_shape(unsigned thread);
