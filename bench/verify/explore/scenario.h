/* What the simulated threads do with a lock in one execution. */
#pragma once
#include "threads/lock_calls.h"
#include "verify/explore/execution.h"

enum shape {
    SHAPE_TURNS,        /* Each thread acquires and releases, a few times. */
    SHAPE_TWO_LOCKS,    /* The same with two locks, one at a time or one inside the other. */
    SHAPE_PERMITS,      /* One thread releases a permit for each of the others, who keep theirs. */
    SHAPE_READERS_MEET, /* Two readers wait for a writer to leave, and then for each other inside.
                         */
    SHAPE_WRITER_GIVES_UP, /* A reader stays inside until another joins it, while a writer fails. */
    SHAPE_FREE,      /* Each thread acquires once, and the last destroys and frees the lock. */
    SHAPE_CONTEND,   /* Many threads contend, for counting steps and finding livelock. */
    SHAPE_MANY_USES, /* Each way of acquiring is used over 65,536 times. */
};

struct scenario {
    enum shape shape;
    unsigned threads, turns, permits;
    unsigned numa_nodes; /* The threads are dealt out to them in turn. */
    uint64_t random;
    bool checks_fifo;
    bool is_crowded; /* It has more threads, and each takes all of its many turns. */

    /* The chances that a thread takes its time inside, and between two turns. Zero means never. */
    uint32_t lingers_one_in, rests_one_in;

    /* Then nothing is drawn at random. Each acquisition takes the next digit of `mix`, in the base
     * of the number of ways without a deadline, as its way. */
    bool is_fixed;
    uint64_t mix;
};

/* A small scenario that suits the lock, with everything drawn from `random`. A simple one
 * has one lock, at most 3 threads and few turns, so that its failure is short to read. */
struct scenario scenario_draw(const struct lb_lock *lock, uint64_t random, bool is_simple);
/* The ways of acquiring that the lock offers, with or without the timed one. */
unsigned scenario_ways(const struct lb_lock *lock, bool with_timed, enum way ways[WAYS]);

/* It holds until the next call. The lock's library must have been loaded. */
const struct subject *scenario_subject(const struct lb_lock *lock, const int64_t *params,
                                       struct scenario scenario);
/* After SHAPE_CONTEND: the steps per plain acquisition. */
double scenario_steps_per_acquisition(void);
