/* RC11's rule for sequentially consistent accesses and fences: its relation psc has no cycle. */
#pragma once
#include "verify/explore/memory/graph.h"

/* Whether the rule still holds now that this access, the latest event, has been added. An access
 * that reads and follows the newest write can never break it. */
bool seq_cst_allows(const struct event *access);

/* What a search for a cycle has marked. Each vector clock here is a set, as in graph.h. A location
 * has marks of its own, which count if its `search` is this number. */
struct seq_cst_reach {
    uint64_t number;
    struct vector_clock reached;       /* The sequentially consistent events in it are reached. */
    struct vector_clock fences;        /* Reached fences. */
    struct vector_clock moved_on;      /* Events on another location after a reached access. */
    struct vector_clock lead_to_fence; /* A fence after one of these is reached. */
    uint32_t first_stamp;              /* The next pass starts here, unless it is UINT32_MAX. */
};

/* The second adds all that a later reader of the write would lead to, if it came after a reached
 * fence, or else if it were reached itself. */
void seq_cst_begin_reach(void);
const struct seq_cst_reach *seq_cst_reach_past(const struct event *write, bool is_after_fence);
