/* A lock set holds instances of one lock, and each thread's `self` for each, laid out as the
 * contract promises. Set the first five members, ask for the size, and place the set in zeroed
 * memory. */
#pragma once
#include "system/error.h"

#include <lockbench.h>

/* This much is kept clear around every lock and self, because processors fetch lines in pairs. */
enum { CLEARANCE = 2 * LB_CACHE_LINE };
/* Where a lock has condition variables, the first lock of a set gets this many. */
enum { CONDITIONS_PER_SET = 2 };

struct lock_set {
    struct lb_lock lock;
    const int64_t *params;
    unsigned threads, permits;
    size_t count;

    char *locks, *selves;
    size_t lock_stride, self_stride, thread_stride;

    /* For simulated threads, this gives the NUMA node of each. NULL means that the kernel is asked.
     * Set this before asking for the size. */
    const unsigned *numa_nodes;

    /* This is the distance from a thread's self for one lock to its self for the next. It is
     * self_stride, or 0 when the lock asks for one self per thread. */
    size_t self_step;

    /* Behind the selves, each NUMA node has whole pages that hold a block for every lock. The
     * pointer is NULL when the lock asks for no such memory. */
    char *numa_memory;
    size_t numa_block_stride, numa_node_stride;
    unsigned numa_node_count;

    /* These lie between the locks and the selves. */
    char *conditions;
    size_t condition_stride;
};

size_t lock_size(const struct lb_lock *lock, unsigned threads);
size_t lock_set_bytes(struct lock_set *set);
void lock_set_place(struct lock_set *set, void *memory);

static inline void *lock_at(const struct lock_set *set, size_t index) {
    return set->locks + index * set->lock_stride;
}

static inline void *self_at(const struct lock_set *set, unsigned thread, size_t index) {
    return set->selves + thread * set->thread_stride + index * set->self_step;
}

static inline size_t condition_count(const struct lock_set *set) {
    return set->lock.condition_wait ? CONDITIONS_PER_SET : 0;
}

static inline void *condition_at(const struct lock_set *set, size_t index) {
    return set->conditions + index * set->condition_stride;
}

/* Use this only for a lock with a numa_size. */
static inline void *numa_block_at(const struct lock_set *set, unsigned node, size_t index) {
    return set->numa_memory + node * set->numa_node_stride + index * set->numa_block_stride;
}

/* The contract has set-up return 0 or an errno value. It fails as the functions below do. */
bool check_set_up(int result, struct error *error);
/* These run the lock's own set-up and tear-down, of all instances and of one thread's part in them.
 * A set-up fails with ERROR_UNSUPPORTED or ERROR_LOCK_FAILED. */
bool lock_set_init(const struct lock_set *set, struct error *error);
bool lock_set_enter(const struct lock_set *set, unsigned thread, struct error *error);
void lock_set_leave(const struct lock_set *set, unsigned thread);
void lock_set_destroy(const struct lock_set *set);
