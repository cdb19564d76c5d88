/* The choices that lead to the execution which the exhaustive search is running, and what the
 * search keeps for each of its threads.
 *
 * A move takes a thread from one choice point to the next, or there from its start or a wake-up. */
#pragma once
#include "verify/explore/coarse_clock.h"
#include "verify/explore/habits.h"
#include "verify/explore/search.h"

enum { TARGETS = 16 };
static const char DOES_NOT_REPEAT[] = "it does not repeat itself when it is run again";

/* Words and futex queues are dealt out to the targets. Each has a bit for every thread that writes
 * it whatever it holds, and one for every thread that swaps it. The last is a Bloom filter of the
 * words and the values that those expect. */
struct writers {
    uint16_t writing[TARGETS], swapping[TARGETS];
    uint64_t expected[4];
};

/* For each thread, the earliest point at which a round began that was dropped or leapt from,
 * counted from one. Zero means none. */
struct round_starts {
    uint32_t of_thread[MAX_TRACKED_THREADS];
};

struct choice_point {
    uintptr_t pc;
    uint32_t choice, choice_count; /* At choice_count, the operation is postponed. */
    uint32_t stamp;                /* The graph's next stamp and the thread's tick, on arrival. */
    int32_t tick;
    uint8_t thread, kind;
    bool reads, may_postpone;
    bool is_alone; /* No other thread can move, so no write would come to a postponed operation. */
    const char *word; /* The location's address, or NULL if it touches no memory. */
    const struct location *location;
    const void *queue; /* The futex word whose queue it touches, or NULL. */

    /* What the current choice read, for telling whether a spinning thread has seen the newest. */
    void *address;
    uint32_t size;
    memory_value value;
    bool is_fleeting; /* It is spurious, or has the clock stand still, so it cannot recur for ever.
                       */

    /* A value that only brings the thread back to the choice point `loop_start`. */
    bool has_futile_value;
    memory_value futile_value;
    uint32_t loop_start;
    /* A bit for each futile choice that led to plain accesses, which a race may need. */
    uint64_t futile_accesses;

    /* For rounds.h: the thread on arrival, and what the current choice made of it. */
    struct site *site;
    uint64_t fingerprint, shape, now_ns;
    const uint64_t *stack; /* It is NULL if it was not kept. */
    size_t kept_bytes;     /* Of the stacks up to here. */
    bool is_spurious, ends_round;
    const struct round *leap;

    /* For moves.h. */
    uint64_t state, state_after, inputs;
    const struct kept_point *kept;

    /* For merging.h. The key is zero if there is none. */
    uint64_t key, discoveries, executions_before;
    struct writers writers; /* These two are of all the executions from here on. */
    struct round_starts round_starts;
    uint8_t word_target, queue_target;
};

static inline bool is_postponed(const struct choice_point *point) {
    return point->choice >= point->choice_count;
}

/* Whether it takes only another thread's write for the operation to be worth postponing. */
static inline bool awaits_writer(const struct choice_point *point) {
    return point->reads && !point->may_postpone && !point->is_alone;
}

enum stop {
    STOP_NONE,
    STOP_CUT,     /* The search does not follow it further, so it is not complete. */
    STOP_ENDLESS, /* It is in a loop without any atomic operation. */
};

struct searched_thread {
    struct coarse_clock clock;
    enum stop stop;
    bool has_begun;      /* For symmetry.h. */
    uint32_t since;      /* Not zero while its operation is postponed. */
    uint32_t last_point; /* Where it was postponed. */
    /* Its first point in this call, since it had an effect, and since it last ended a round. */
    uint32_t call_start, pure_start, round_start;
    uint64_t state; /* As moves.h knows it, or zero if that has not been needed yet. */
};

extern struct path {
    struct search *search;
    struct choice_point *points;
    uint32_t point_count, depth, moves;
    bool is_dropped, used_spurious;
    bool has_written; /* In the last move. */
    bool must_repeat; /* It is dropped, but its last choice is to be made again. */
    struct searched_thread threads[MAX_TRACKED_THREADS];

    /* It runs the execution that the points lead to. */
    void (*run)(void);
    /* Unless it is NULL, this is execution.on_resume for the moves with these numbers. The
     * execution ends after the last. */
    void (*on_visit)(unsigned thread);
    uint32_t first_visited, last_visited;
} path;

/* Whether the point is one at which the thread made a step. */
static inline bool is_step_of(const struct choice_point *point, unsigned thread) {
    return point->thread == thread && !is_postponed(point);
}

uint64_t path_fingerprint(unsigned thread);
/* The site of the thread's next operation. A reading of the clock after a sleep has one of its own.
 */
struct site *path_site(unsigned thread);
