/* Tries out what a thread would do if its locals were different. Its fiber is stepped directly,
 * with no memory model, and what it writes is put back afterwards. The caller restores the fiber.
 */
#pragma once
#include "system/lookup.h"
#include "verify/explore/path.h"

enum { MOST_CHANGED_WORDS = 24, MOST_STACK_WORDS = 1024 };

/* What to add to the words of one stack, to get another of the same depth. */
struct difference {
    size_t count;
    struct change {
        uint64_t word, by;
    } at[MOST_CHANGED_WORDS];
};

/* Returns false if too many words differ. */
bool difference_between(const uint64_t *from, const uint64_t *to, size_t count,
                        struct difference *difference);
void difference_add(const struct difference *difference, uint64_t *words);
void difference_subtract(const struct difference *difference, uint64_t *words);
/* So many of its first bytes are in use. A copy needs no more. */
size_t difference_bytes(const struct difference *difference);

struct probed {
    /* A hash of all that other threads could tell of the move, and of the operation that it ends
     * at. Pauses, yields and sleeps do not count, nor how often it makes the same plain access. */
    uint64_t deeds;
    bool has_effect;
    bool is_over; /* The call or the thread has ended, and its locals with it. */
    bool is_lost; /* It failed, started a thread, or did more than can be put back. */
};

extern struct probing {
    uint64_t steps_left;
    /* A probe may have changed what cannot be put back, such as the heap. The caller clears this,
     * and must abandon the execution if it gets set. */
    bool has_spoiled;
} probing;

/* Makes the thread's next move, with memory as it is. */
struct probed probe_move(unsigned thread);
/* The same, but its operation finds this value, and it stops short of any step with an effect. */
struct probed probe_pure_move(unsigned thread, memory_value value, bool fails);
