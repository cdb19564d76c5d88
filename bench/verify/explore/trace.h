/* The latest steps of an execution, which a failure is shown with. */
#pragma once
#include "verify/explore/memory/graph.h"

enum { TRACE_LENGTH = 512 };

struct step {
    memory_value before, after; /* For an OP_WAKE, `after` is the number of threads woken. */
    const void *address;
    const struct event *event; /* NULL unless it is an atomic access and memory is tracked. */
    const char *words;         /* What it does, where the kind does not say, or NULL. */
    uintptr_t pc;
    uint32_t changes; /* The low bits of execution.changes after it. */
    uint16_t thread;
    uint8_t kind, origin, order;
    bool failed; /* An OP_SWAP did not write, or an OP_WAIT did not sleep. */
};

struct trace {
    struct step steps[TRACE_LENGTH];
    uint64_t count;
    /* The last load that missed a write, however long ago. Its `pc` is zero if none did. */
    struct step last_stale;
};

static inline void trace_add(struct trace *trace, struct step step) {
    trace->steps[trace->count++ % TRACE_LENGTH] = step;
}
