/* A central barrier counts its arrivals, and the last one starts the next round.
 *
 * Neither word is ever reset: round n is complete at n × members arrivals, and both counts may
 * wrap. Each arrival releases what its thread wrote, and the last acquires all of that. Its store
 * of the round then passes it on to the waiters. */
#pragma once
#include <lockbench.h>

/* Processors fetch cache lines in pairs, so words that are kept apart get two lines each. */
enum { WORDS_APART = 2 * (size_t)LB_CACHE_LINE / sizeof(atomic_uint) };

struct central {
    atomic_uint arrivals, unused[WORDS_APART - 1];
    atomic_uint round;
};

/* A thread keeps these to itself, so that it need not read the barrier before it arrives. */
struct member {
    unsigned round, members;
};

static inline int member_init(void *barrier, void *self, const struct lb_context *context) {
    ((struct member *)self)->members = context->threads;
    return 0;
}

static inline bool arrives_last(atomic_uint *arrivals, unsigned round, unsigned members) {
    return atomic_fetch_add_explicit(arrivals, 1, memory_order_acq_rel) + 1 == round * members;
}

static inline void round_announce(atomic_uint *word, unsigned round) {
    atomic_store_explicit(word, round, memory_order_release);
}

/* The word holds the round before this one until it is announced. */
static inline bool round_is_over(atomic_uint *word, unsigned round) {
    return atomic_load_explicit(word, memory_order_acquire) != round - 1;
}
