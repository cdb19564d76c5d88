/* Takes a lock to the uses at which its counters carry, without making all the uses before them.
 *
 * A counter is a run of bits that moves by a fixed step with each stride of uses. The walk adds
 * many steps to all counters at once, and makes the uses around each carry for real. So it sees
 * where a counter wraps, and never carries further than the lock would. It also stops at round
 * decimal counts, where a lock may start a counter again. Bits that move by no fixed step are left
 * alone. The walk ends when a counter leaves its step, or at 2^48 uses, a month of 100 million a
 * second, because a lock may rely on 64 bits never running out.
 *
 * A lock may keep state that the walk cannot see, and then a jump breaks it. So each jump is
 * followed by a rehearsal, short of the carry, and a failure in that is not the lock's fault. */
#pragma once
#include "threads/lock_set.h"

enum { MOST_WALKED_AREAS = 4, MOST_COUNTERS = 512 };
/* The caller of carry_walk_next mostly gets the lock this many uses before a carry. */
enum { USES_BEFORE_CARRY = 3, MOST_USES_BY_CALLER = 24 };

struct carry_walk {
    /* Uses the lock once, always in the same way, while no other thread is in its code. A use may
     * also be an attempt that fails because another thread holds the lock all the while. */
    void (*use)(void *context);
    void *context;
    unsigned stride;    /* It is a power of two, and at least 16. */
    uint64_t real_uses; /* No jump comes before this many uses. */
    struct walked_area {
        void *start; /* It is aligned to 8 bytes. */
        size_t bytes;
    } areas[MOST_WALKED_AREAS]; /* Counters are looked for here. */

    /* These two say what a failure means. The first includes the uses that were jumped over, and
     * the caller adds those of its own that are of the same way. */
    uint64_t uses;
    bool is_rehearsal;

    uint64_t uses_when_read;
    bool has_jumped, has_rehearsed, has_ended;
    size_t counter_count;
    struct walked_counter {
        uint64_t *word;
        unsigned shift, width;
        uint64_t step, expected;
        uint64_t carried; /* Bit n is set once a carry out of the counter's bit n has been seen. */
        bool is_irregular;
    } counters[MOST_COUNTERS];
};

/* Returns the memory of all locks and selves of the set. */
struct walked_area area_of_locks(const struct lock_set *set);

/* Call with the first five members set and the rest zero. It uses the lock for three strides, and
 * returns whether anything moved. */
bool carry_walk_begin(struct carry_walk *walk);
/* Returns true up to twice for each carry: first for a rehearsal, and then just before the carry
 * (or just after it, where the walk cannot go back). Both times the caller should do the same: let
 * threads contend for the lock, in the walk's way until the carry would be past and then in every
 * way, and leave the lock as it was. */
bool carry_walk_next(struct carry_walk *walk);
