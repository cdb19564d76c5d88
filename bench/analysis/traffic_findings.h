/* These are the cache lines that move most at one setting of a simulation, the busiest first. */
#pragma once
#include "record/row.h"
#include "system/memory.h"

struct line_access {
    const char *name; /* It reads like "read of lock+8 at queue.c:34". */
    double share;     /* It causes this share of the line's transfers. */
};

struct moving_line {
    const char *lock, *name; /* The name reads like "lock+64". */
    double transfers_per_op;
    struct {
        ARRAY_OF(struct line_access);
    } accesses;
    /* With false sharing, one access keeps losing the line to another. Otherwise both are NULL. */
    const char *victim, *cause;
    double needless_per_op;
};

struct traffic_findings {
    ARRAY_OF(struct moving_line);
    const struct row *setting;
};
