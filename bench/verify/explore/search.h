/* The limits of an exhaustive search, and what it has counted and met so far. */
#pragma once
#include "verify/explore/steps.h"

struct search {
    /* No thread is followed past this many visits to one place in the code within one call of the
     * lock. Rounds of a loop that are dropped or leapt over do not count. */
    uint32_t most_rounds;
    bool stops_at_cut;
    /* The subject's `digest` covers all of its state, and it needs no look at each execution. */
    bool merges_states;
    /* Unless this is zero, the subject treats all threads alike. After so many attempts the search
     * starts again with symmetry.h, which a small search would not repay. */
    uint64_t symmetry_after;
    /* These are for testing the reductions. With the first, every round of a loop is run. With the
     * second, so is every order of the threads' steps. They suit only loops that end. */
    bool follows_every_round, is_unreduced;

    uint64_t executions; /* That are covered to their end. It stops at UINT64_MAX. */
    uint64_t attempts;   /* That were begun. */
    uintptr_t cut_pc;    /* A place at which `most_rounds` stopped a thread, or zero. */
    uintptr_t clock_pc;  /* A place that reads the clock of coarse_clock.h, or zero. */
    bool has_one_clock;  /* Other readings than its leaps may make the code do something else. */
    bool is_symmetric;   /* Not all are counted that differ only in which thread is which. */
    bool has_timeouts;   /* A wait timed out in some of them. */
    bool has_spurious;   /* Some executions have a spurious wake-up or failure; none has two. */
};

static inline void search_count(struct search *search, uint64_t executions) {
    if (__builtin_add_overflow(search->executions, executions, &search->executions))
        search->executions = UINT64_MAX;
}
