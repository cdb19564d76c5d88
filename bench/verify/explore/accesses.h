/* The steps that touch memory or a futex, and the choices that they leave to a search. */
#pragma once
#include "verify/explore/execution.h"

/* The location of the thread's next atomic access or futex wait. NULL if the execution has ended.
 */
struct location *execution_location(unsigned thread);
/* The writes that coherence lets that operation read or follow, newest first and at most `most`. */
unsigned execution_candidates(unsigned thread, struct location *location, struct event **writes,
                              unsigned most);
/* The part of a write's value that the operation would read. */
memory_value execution_value(const struct operation *operation, const struct event *write);
/* The number of ways in which the thread's OP_WAKE can pick among the sleepers. */
uint64_t execution_wake_variants(unsigned thread);

struct decision {
    struct event *write; /* One of the candidates, or NULL for the newest. */
    uint64_t variant;    /* Which sleepers are woken, or what OP_OWN gives. See step_wait too. */
    bool spurious;       /* A weak compare-and-swap fails, or a wait returns, for no reason. */
    bool is_known_allowed;
};

void step_plain_access(unsigned thread);
bool step_atomic_access(unsigned thread, struct decision decision);
bool step_wait(unsigned thread, struct decision decision);
void step_wake(unsigned thread, uint64_t variant);

/* Whether this plain access counts as a relaxed atomic one. */
bool execution_is_racy(const struct operation *operation);
/* Takes note of the operation at which the thread has stopped. */
void execution_arrive(unsigned thread);
/* Lets the thread's fiber carry out its operation and run up to the next one. */
void execution_resume(unsigned thread);
