/* What to explore, how, and until when. */
#pragma once
#include "contenders/contender.h"
#include "output/exploration.h"
#include "sweep/plan.h"

/* The value of `only_schedule` that leaves out all the short ones. */
static const unsigned ONLY_LONG_SCHEDULES = UINT32_MAX;

/* Give a contender or a program, the seed and the clock. Zero is the default of everything else. */
struct explore_request {
    const struct contender *contender;
    const char *program;
    uint32_t seed;
    uint64_t (*now_ns)(void);
    uint64_t deadline_ns; /* A time of that clock. */
    /* If this is not zero, a loop that does not end is tried with more rounds only for so long. */
    uint64_t deepening_ns;

    struct words cflags;
    bool is_sequentially_consistent, is_exhaustive;
    bool shows_progress; /* On stderr. */
    unsigned schedules, only_schedule, turns;
    struct values threads; /* Of the long schedules, or of the exhaustive searches. */

    /* This is called each time that a part has been added. */
    void (*on_part)(const struct exploration *so_far, void *context);
    void *context;
};

static inline bool explorer_is_late(const struct explore_request *request) {
    return request->deadline_ns && request->now_ns() >= request->deadline_ns;
}
