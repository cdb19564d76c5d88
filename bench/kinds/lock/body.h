/* What a thread does with a lock: it acquires it in some way, runs a section, and releases it.
 *
 * Invariant: a writer is inside alone, or with as many others as there are further permits, and
 * each section is ordered after those before it that it conflicts with. */
#pragma once
#include "kinds/stage.h"

enum way { WAY_PLAIN, WAY_TRY, WAY_TIMED, WAY_SHARED, WAY_TRY_SHARED, WAYS };
/* These are the ways as bits, for a scenario's `ways`. */
enum { PLAIN = 1, TRY = 2, TIMED = 4, SHARED = 8, TRY_SHARED = 16, EACH_WAY = 31 };

/* Returns the member of struct lb_lock that acquires in this way, or NULL if the lock lacks it. */
const char *lock_function(const struct lb_lock *lock, unsigned way);
/* Lists the ways that the lock offers, with or without the timed one, and returns their number. */
unsigned lock_ways(const struct lb_lock *lock, bool with_timed, enum way ways[WAYS]);

static inline bool way_is_shared(enum way way) {
    return way == WAY_SHARED || way == WAY_TRY_SHARED;
}

/* This counts who is inside one lock. Entering returns how that broke the invariant, or NULL. */
struct holders {
    atomic_uint readers_and_writers;
};
const char *holders_enter(struct holders *holders, bool reads, unsigned permits);
void holders_leave(struct holders *holders, bool reads);

/* A semaphore's permits also come and go outside any section. */
extern struct loose_permits { atomic_uint given, taken; } loose_permits;
/* These threads are in an optimistic read, for which a lock may or may not keep writers out. */
extern atomic_uint optimistic_readers;
void lock_reset(void);

/* This is one thread's use of one instance. */
struct use {
    unsigned thread;
    enum way way;
    size_t instance;
};

/* These three only make the call. The first returns whether the thread now holds the lock, and only
 * WAY_TIMED uses its timeout. The second repeats a way that may fail, as in C11 a try may fail for
 * no reason, so with such a way the lock must be available. */
bool lock_attempt(struct use use, uint64_t timeout_ns);
void lock_acquire(struct use use);
void lock_release_permits(unsigned thread, size_t instance, unsigned permits);

/* A thread that has acquired the lock enters its section. Holding does both, and leaving ends the
 * section and releases the lock. */
void lock_enter(struct use use);
void lock_hold(struct use use);
void lock_end_section(struct use use);
void lock_leave(struct use use);
/* Call this while another thread holds the lock. An attempt in this way must fail, if the lock
 * offers it. The second tries both exclusive ways that may fail, without any wait. */
void lock_expect_refusal(unsigned thread, enum way way, uint64_t timeout_ns);
void lock_expect_refusal_of_writers(unsigned thread);

/* Returns the way for a thread's turn, as the scenario has it, and a timeout to go with a way. */
enum way lock_next_way(void);
uint64_t lock_any_timeout_ns(enum way way);
/* Makes one attempt, and if that succeeds stays inside for a moment and leaves. */
bool lock_take_turn(struct use use);
void lock_take_turns(unsigned thread);
