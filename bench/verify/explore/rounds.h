/* Decides what to make of a round of a loop that had no effect on memory.
 *
 * If it leaves the thread as it was, it is futile: every execution with it has a twin without it.
 * If it has changed some locals, it is repeated in a probe, with the same values, to see where that
 * leads. Locals that settle without changing the round, as a dead one or a backoff does, make it
 * futile too. If the loop ends, the thread leaps to the last round, so that the search covers the
 * loop's exits after none of these rounds and after all of them.
 *
 * Both assume that the states which are left out do nothing new. twins.h checks that. */
#pragma once
#include "verify/explore/probe.h"

enum { MOST_ROUND_MOVES = 16 };

/* A round that has changed some locals. */
struct round {
    struct site *site;
    uint64_t head; /* The thread's state at its start, as moves.h knows it. */
    uint64_t shape, now_ns;
    unsigned length;
    struct round_move {
        memory_value value;
        uint64_t deeds;
        bool fails;
    } moves[MOST_ROUND_MOVES];

    enum { COURSE_UNKNOWN, COURSE_SETTLES, COURSE_ENDS } course;
    struct difference first; /* From the head to the state after the round. */
    struct difference rest;  /* From there to the state before the last of its repeats. */
    const uint64_t *last;    /* The stack of that state. */
    uint32_t repeats;        /* That many lie between those two. */
    struct passed_state {
        struct passed_state *next;
        struct difference from_head;
    } * passed; /* Before each of them. */
};

struct closing {
    enum {
        CLOSES_NOTHING,
        CLOSES_FUTILE,
        CLOSES_LEAP,
        CLOSES_PROGRESS,
        CLOSES_UNDECIDED, /* A probe has spoiled the execution. When it is run again, this is known.
                           */
    } kind;
    uint32_t start;            /* The point at which the round began. */
    const struct round *round; /* NULL if it left the thread exactly as it was. */
};

void rounds_reset(void);
bool rounds_were_probed(void);
/* Notes the thread's state in its new last point. */
void rounds_arrive(struct choice_point *point);
/* Call this after the thread's move from the last point. */
struct closing round_closed_by(unsigned thread);
/* Call this where the round has ended. */
void round_leap(const struct round *round, unsigned thread);
/* Whether the thread, at the round's head, would not get further by repeating it. This is a probe.
 */
bool round_is_last(const struct round *round, unsigned thread);
