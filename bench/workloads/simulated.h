/* This is what `simulate` supplies to a workload's loop in place of real time and memory. Write the
 * loop once, as a TIMED_LOOP that takes a pointer to this. Its `run` passes NULL, and the compiler
 * leaves nothing of the simulation in that copy. Each function acts on the thread that calls it. */
#pragma once
#include "system/clock.h"
#include "workloads/worker.h"

#define TIMED_LOOP __attribute__((always_inline)) static inline

struct simulated {
    bool (*begin_wait)(void); /* These two are for wait_begin and wait_end. */
    void (*end_wait)(void);
    void (*count_operation)(void); /* This adds one to OPS. */
    void (*violation)(const char *words);

    /* The thread's loop starts at a random point of a round of this many steps. */
    void (*stagger)(uint64_t steps, uint64_t *random);
    void (*work)(uint64_t steps, bool needs_what_was_touched);
    void (*think)(uint64_t steps, uint64_t *random);
    void (*sleep_ns)(uint64_t duration_ns);

    /* The protected data has only addresses: trial->data_lines cache lines from `data` on. Touching
     * no bytes lets the other threads catch up with this one. */
    uintptr_t data;
    void (*touch)(uintptr_t address, size_t bytes, bool writes);

    /* These are for a wait that one thread begins and another ends. The time is that of lb_now_ns,
     * and the phase is never PHASE_COUNTING. */
    uint64_t (*now_ns)(void);
    void (*wait_since)(uint64_t since_ns);
    enum phase (*phase)(void);

    unsigned (*thread)(void); /* It gives the number of the thread that is running. */
    /* This writes a word like `touch`, but its line comes while the thread goes on. */
    void (*post_store)(uintptr_t address);
    bool (*begin_wait_when_due)(void); /* This is for wait_begin_when_due. */
    uint64_t (*waiting_since)(void);   /* It gives the time at which the open wait began. */
};

TIMED_LOOP uint64_t timed_now_ns(const struct simulated *simulated) {
    return simulated ? simulated->now_ns() : now_ns();
}

TIMED_LOOP enum phase timed_phase(const struct worker *worker, const struct simulated *simulated) {
    return simulated ? simulated->phase() : phase_of(worker);
}

/* The wait that the thread ends next began at this time. */
TIMED_LOOP void timed_wait_since(struct worker *worker, uint64_t since_ns,
                                 const struct simulated *simulated) {
    if (simulated)
        simulated->wait_since(since_ns);
    else
        wait_since(worker, since_ns);
}

TIMED_LOOP bool timed_wait_begin(struct worker *worker, const struct simulated *simulated) {
    return simulated ? simulated->begin_wait() : wait_begin(worker);
}

TIMED_LOOP void timed_wait_end(struct worker *worker, const struct simulated *simulated) {
    if (simulated)
        simulated->end_wait();
    else
        wait_end(worker);
}
