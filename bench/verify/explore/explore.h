/* Explores one lock or program from its source to a verdict. */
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

    struct words cflags;
    bool is_sequentially_consistent, is_exhaustive;
    bool shows_progress; /* On stderr. */
    unsigned schedules, only_schedule, turns;
    struct values threads; /* Of the long schedules, or of the exhaustive searches. */

    /* This is called each time that a part has been added. */
    void (*on_part)(const struct exploration *so_far, void *context);
    void *context;
};

/* It fails only for bad input, such as a program that does not compile. */
bool explore(const struct explore_request *request, struct exploration *exploration,
             struct error *error);
