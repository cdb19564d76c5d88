/* Sums up what an execution's past means for its future, so that two executions with different
 * pasts can be seen to go on alike.
 *
 * An event's tick says nothing of that. What counts is who knows of the event: which of the
 * threads' vector clocks include it, and which of those that a later read could take from a write.
 * Every later clock is a join of these. */
#pragma once
#include "verify/explore/execution.h"

enum { PAST_MOST_EVENTS = 1000 };

/* What is known of a thread's next steps. */
struct outlook {
    bool has_ended;
    bool is_led; /* It goes on only after another thread's step, and then knows what that one does.
                  */
    const char *word; /* If not NULL, it waits for a write there from `since` on. */
    uint32_t since;
    bool may_read_older;
};

/* Adds the writes that can still be read to the hash, with their order among all sequentially
 * consistent events. It returns false if the past is too large for that to pay. */
bool past_begin(const struct outlook *outlooks, uint64_t *hash);

/* After that, this is a hash of who knows of the thread's step. It is zero if everybody does. */
uint64_t past_knowers(unsigned thread, int32_t tick);
/* The same, but it also tells who has merely read something that follows from the step. */
uint64_t past_witnesses(unsigned thread, int32_t tick);
