/* The limits of an exhaustive search, and what it has counted and met so far. */
#pragma once
#include "verify/explore/steps.h"

struct search {
    /* No thread is followed past this many visits to one place in the code within one call of the
     * lock. Rounds of a loop that leave the thread as it was do not count. */
    uint32_t most_rounds;
    /* For testing the reduction: every order of the threads' steps is run. It suits only subjects
     * without loops. */
    bool is_unreduced;

    uint64_t executions; /* That ran to their end. */
    uint64_t attempts;   /* These and the ones that were dropped as repeats of others. */
    uintptr_t cut_pc;    /* A place at which `most_rounds` stopped a thread, or zero. */
    uintptr_t clock_pc;  /* A place that reads the clock of coarse_clock.h, or zero. */
    bool has_timeouts;   /* A wait timed out in some of them. */
    bool has_spurious;   /* Some executions have a spurious wake-up or failure; none has two. */
};
