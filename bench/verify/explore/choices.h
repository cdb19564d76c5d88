/* The choice points of the exhaustive search: one for each operation that other threads can affect.
 *
 * The search runs threads in one fixed order, and varies only what the memory model can tell apart:
 * which write an access reads or follows. To read a write that does not exist yet, the access is
 * postponed, and its thread waits for a new write. That choice is made only after some execution
 * has shown such a write, by a thread that did not depend on the access. */
#pragma once
#include "verify/explore/path.h"

struct choices {
    struct decision at[2 * MAX_CANDIDATES];
    uint32_t count;
    struct location *location; /* NULL if the operation touches no memory. */
    bool has_newest; /* One of them takes the newest write, if any, and is not spurious. */
};

bool is_choice_point(unsigned thread);
/* Whether the operation uses a futex queue that has changed at or after the stamp `since`. */
bool is_queue_new(const struct operation *operation, uint32_t since);
/* Whether there is a write for the thread's postponed operation whose stamp is `since` or later. */
bool has_new_write(unsigned thread, uint32_t since);
/* The decisions for the thread's operation that use such a write. False if the execution ended. */
bool list_choices(unsigned thread, uint32_t since, bool allows_spurious, struct choices *choices);

/* Whether the write was there before that stamp, and no read-modify-write had taken it. */
bool was_free_before(const struct event *write, uint32_t stamp);
/* Lets each earlier read be postponed that could have read what the last point's operation writes.
 */
void note_possible_write(struct choice_point *points, uint32_t count, struct location *location,
                         uint32_t since);
