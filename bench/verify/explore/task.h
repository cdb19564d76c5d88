/* One piece of exploring, and what came of it. */
#pragma once
#include "contenders/contender.h"
#include "kinds/kind.h"

#include <math.h>

enum task_kind {
    TASK_SHORT,     /* Schedules `first` to `last`, with 2 to 4 threads, or of a program. */
    TASK_LONG,      /* One schedule in which all `threads` contend. */
    TASK_MANY_USES, /* One schedule that takes each way of acquiring past 65,536 uses. */
    TASK_CARRIES,   /* For each way, one schedule that jumps from carry to carry. */
    TASK_EXHAUSTIVE,
};

struct task {
    enum task_kind kind;
    unsigned first, last, threads, turns;
    uint64_t most_steps; /* Short schedules end early after about so many, unless it is zero. */
    size_t scenario;     /* An exhaustive search is of this one of the task's scenarios. */
    uint32_t most_rounds;
    bool stops_at_cut;
    uint64_t deadline_ns; /* Unless it is zero, the task ends then, before the request does. */
};

struct task_result {
    enum status status;
    const char *why;
    struct words details;
    bool is_out_of_time;
    bool has_own_work;  /* The code wrote to shared memory itself, and not through a stand-in. */
    unsigned cut_short; /* So many short schedules were left before their end, for their length. */
    unsigned schedule, threads; /* Of the last that began. */
    double steps_per_op;

    /* Of an exhaustive search. Each text is NULL, or says what kept it from being complete. */
    uint64_t executions;
    bool has_spurious, has_timeouts, has_one_clock, is_symmetric;
    const char *cut_at, *not_searched, *reads_clock;
};

static inline struct scenarios task_scenarios(enum task_kind kind, const struct contender *of) {
    static const enum purpose purposes[] = {[TASK_SHORT] = FOR_SAMPLING,
                                            [TASK_LONG] = FOR_CONTENTION,
                                            [TASK_MANY_USES] = FOR_MANY_USES,
                                            [TASK_CARRIES] = FOR_CARRIES,
                                            [TASK_EXHAUSTIVE] = FOR_SEARCH};
    return scenarios_for(&of->entry->lock, purposes[kind]);
}

static inline struct task_result task_result_start(void) {
    return (struct task_result){.threads = 1, .steps_per_op = NAN};
}
