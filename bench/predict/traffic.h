/* Records which accesses make cache lines move, and which of those moves are false sharing.
 *
 * A move is false sharing if, for as long as the core then keeps the line, it reads nothing that
 * another core wrote and writes nothing that another core used. */
#pragma once
#include "predict/caches.h"
#include "threads/lock_set.h"

/* The simulated kernel's lines are at and above this address, where no program has any. */
static const uintptr_t KERNEL_ADDRESSES = (uintptr_t)1 << 63;

enum { MOST_TRAFFIC_SITES = 2048 };

enum site_region {
    REGION_LOCK,
    REGION_SELF,
    REGION_CONDITION,
    REGION_NODE, /* This is what the lock has on each NUMA node. */
    /* This is what the lock protects, when that is not on the lock's own line. */
    REGION_DATA,
    REGION_CALL,   /* The workload has the arguments and results of sections behind that. */
    REGION_STATIC, /* The offset is an address in the lock's library. */
    REGION_KERNEL,
    REGION_OTHER, /* This is the heap or a stack. The offset is within a line. */
};

/* A site is one instruction's accesses to one offset, in any instance of the lock and any thread's
 * self. */
struct traffic_site {
    enum site_region region;
    uint64_t offset;
    uint64_t pc; /* It is an address in the lock's library, or 0 for the workload. */
    bool writes;
    uint64_t transfers, false_transfers;
    unsigned disturbed_by; /* That site last took the line before a false transfer. */
};

struct traffic {
    struct traffic_site sites[MOST_TRAFFIC_SITES];
    unsigned site_count;
};

struct traffic_layout {
    const struct lock_set *locks;
    uintptr_t data_from, data_to;
    unsigned cores;
};

/* Records into `traffic` from now on, or stops for NULL. It slows the simulation, but changes
 * nothing in it. */
void traffic_record(struct traffic *traffic, struct traffic_layout layout);

extern struct traffic *recorded_traffic;
static inline bool traffic_is_recorded(void) {
    return recorded_traffic != NULL;
}

/* A transfer is charged to the core's next access to the line. */
void traffic_note_transfer(struct cache_line *line, unsigned core);
void traffic_note_access(struct cache_line *line, unsigned core, uintptr_t address, size_t size,
                         bool writes, uintptr_t pc);
