/* Holds what one thread of a trial counts and times. Only that thread writes here, so measuring
 * adds no shared writes. The trial's phase says whether waits are timed. */
#pragma once
#include "stats/histogram.h"
#include "threads/lock_set.h"

#include <stdalign.h>

enum phase { PHASE_COUNTING, PHASE_TIMING, PHASE_STOP };
enum counter { OPS, HANDOFFS, RETRIES, STEALS, FAILED_STEALS, TIMEOUTS, VAIN_WAKE_UPS, COUNTERS };

/* `waiting_since` is one of these or the time at which the current wait began. It stays at the
 * second through the whole first window, because a store just before an atomic instruction slows it
 * down. */
enum { NOT_WAITING, SINCE_BEFORE_TIMING };

struct trial_signals {
    alignas(CLEARANCE) atomic_uint phase;
    _Atomic uint64_t threads_start, timing_start;
};

struct worker {
    alignas(CLEARANCE) _Atomic uint64_t counts[COUNTERS];
    _Atomic uint64_t waiting_since;
    const struct trial_signals *signals;
    struct trial *trial;
    unsigned index, role;
    bool only_produces; /* It performs no operations, so fairness leaves it out. */
    /* It holds the result of the last work, where a workload cannot keep that in a local
     * variable. */
    uint64_t chain;
    uint64_t tally; /* The workload counts here what its invariant needs. */
    /* This counts what the thread saw that a correct lock would have prevented. */
    uint64_t violations;
    /* This is the longest wait that began before the wait window, or 0. */
    uint64_t longest_early_wait;
    /* It goes into the histogram later, when the lock is no longer held. */
    uint64_t last_wait;
    bool has_last_wait;
    bool wait_outlasted_window; /* It was still waiting when the trial stopped. */
    uint64_t arrivals_begun;    /* With --rate, it has begun this many of its turns. */
    atomic_uint must_wake;      /* Setting this ends its sleep between two such turns. */
    struct histogram waits;
};

static inline uint64_t count_of(const struct worker *worker, enum counter counter) {
    return atomic_load_explicit(&worker->counts[counter], memory_order_relaxed);
}

static inline void count_set(struct worker *worker, enum counter counter, uint64_t value) {
    atomic_store_explicit(&worker->counts[counter], value, memory_order_relaxed);
}

static inline void count_add(struct worker *worker, enum counter counter, uint64_t amount) {
    count_set(worker, counter, count_of(worker, counter) + amount);
}

static inline enum phase phase_of(const struct worker *worker) {
    return atomic_load_explicit(&worker->signals->phase, memory_order_acquire);
}

static inline void wait_since(struct worker *worker, uint64_t since) {
    atomic_store_explicit(&worker->waiting_since, since, memory_order_relaxed);
}

void wait_begin_slowly(struct worker *worker, enum phase phase);
void wait_end_slowly(struct worker *worker, enum phase phase);

/* Call this once, just before the first wait. */
static inline void waits_start(struct worker *worker) {
    wait_since(worker, SINCE_BEFORE_TIMING);
}

/* Call these around each wait. The first returns false, and begins none, once the trial stops. A
 * wait that the stop interrupts stays open. */
static inline bool wait_begin(struct worker *worker) {
    enum phase phase = phase_of(worker);
    if (__builtin_expect(phase != PHASE_COUNTING, 0)) wait_begin_slowly(worker, phase);
    return phase != PHASE_STOP;
}

static inline void wait_end(struct worker *worker) {
    enum phase phase = phase_of(worker);
    if (__builtin_expect(phase != PHASE_COUNTING, 0)) wait_end_slowly(worker, phase);
}
