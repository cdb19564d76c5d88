/* Keeps each different move that a thread has made in the search, and a path that leads to it. */
#pragma once
#include "verify/explore/rounds.h"

/* A copy of a point with its choice, and of those before it. */
struct kept_point {
    const struct kept_point *before;
    uint32_t depth;
    struct choice_point point;
};

struct move {
    struct move *next;
    struct local_state *to;
    const struct kept_point *last_point; /* NULL if it comes before the first. */
    uint32_t number;                     /* Among the moves of its execution. */
    bool is_pure;
    struct closing closing;
    uint64_t advance_ns; /* Of the clock, if it begins with a reading. */

    const struct twin *last_tried; /* For twins.c. */
    bool is_alike;                 /* For symmetry.c. */
};

/* A thread's registers and stack, between two moves. */
struct local_state {
    struct local_state *next;
    struct move *moves;
    struct site *clock_site; /* NULL unless it is about to read the clock. */

    /* For twins.c. */
    struct twin *first_twin, *last_twin;
    struct local_state *next_with_twins, *next_due;
    bool is_due, was_checked;
};

void moves_reset(void);
struct local_state *moves_first_state(void);
struct local_state *moves_state(uint64_t name);
/* The name of the state that the thread is in. */
uint64_t moves_name_state(unsigned thread);

/* Call these around a new move. The second returns a hash of all that the move read, or zero if the
 * thread only went to sleep. */
void moves_begin(void);
uint64_t moves_end(void);
/* Give the move's `closing`, `is_pure` and `advance_ns`. `clock_site` is that of its first state.
 */
void moves_add(uint64_t from, uint64_t to, uint64_t inputs, struct site *clock_site,
               struct move move);

/* Runs the path to the move again, with the threads in the order that `execution` has. `visit` is
 * execution.on_resume in that move, or in all of them, and may end the execution. This returns
 * whether it got to the move, and leaves no ending but for want of time. */
bool moves_replay(const struct move *move, void (*visit)(unsigned thread), bool visits_all);
