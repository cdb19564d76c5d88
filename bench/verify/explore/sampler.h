/* Runs one execution under a seeded random scheduler and a virtual clock. */
#pragma once
#include "verify/explore/execution.h"

enum policy {
    POLICY_UNIFORM,  /* Any thread that can run may take the next step. */
    POLICY_PRIORITY, /* One runs until it waits, is held back, or has had a long turn. */
};

/* A chance "one in" zero means never. */
struct schedule {
    uint64_t random;
    enum policy policy;
    uint32_t turn_ends_one_in; /* With POLICY_PRIORITY. */
    uint32_t hold_back_one_in;
    /* A few places in the code are picked for the whole schedule, and this is the chance of a long
     * stall after one of them. That opens the same window again and again. */
    uint32_t slow_one_in;
    uint32_t stale_one_in; /* Accesses that read or follow an older write, where there is one. */
    uint32_t spurious_one_in;
    uint32_t patience; /* After so many idle steps of every running thread, time skips ahead. */
};

/* A mix of settings, each of which suits some kind of bug. */
struct schedule schedule_draw(uint64_t random, enum memory_model memory);
struct schedule schedule_for_crowd(struct schedule drawn);
/* From 0 to `most`, with every order of magnitude as likely as the next. */
uint64_t draw_any_length(uint64_t *random, uint64_t most);

/* The outcome is in `execution`. */
void sample(const struct subject *subject, enum memory_model memory, struct schedule schedule);
/* Whether the last execution was left in the middle, because it moved but took too long. */
bool sampled_was_cut_short(void);
/* The steps of the current or last execution, less the subject's own. */
uint64_t sampled_steps(void);
