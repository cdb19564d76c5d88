/* The choice points of the exhaustive search: one for each operation that other threads can affect.
 *
 * The search runs threads in one fixed order, and varies only what the memory model can tell apart:
 * which write an access reads or follows. To read a write that does not exist yet, the access is
 * postponed, and its thread waits for a new write. That choice is made only after some execution
 * has shown such a write, by a thread that did not depend on the access. */
#pragma once
#include "verify/explore/execution.h"
#include "verify/explore/steps.h"

struct choice_point {
    uintptr_t pc;
    uint64_t fingerprint;
    uint32_t choice, choice_count; /* At choice_count, the operation is postponed. */
    uint32_t stamp;                /* The graph's next stamp and the thread's tick, on arrival. */
    int32_t tick;
    uint8_t thread;
    bool reads, may_postpone;
    const char *word;  /* The location's address, or NULL if it touches only a futex queue. */
    const void *queue; /* The futex word whose queue it touches, or NULL. */

    /* What the current choice read, for telling whether a spinning thread has seen the newest. */
    void *address;
    uint32_t size;
    memory_value value;
    bool is_spurious, tail_reads_memory;

    /* A value that only brings the thread back to the choice point `loop_start`. */
    bool has_futile_value;
    memory_value futile_value;
    uint32_t loop_start;
};

static inline bool is_postponed(const struct choice_point *point) {
    return point->choice >= point->choice_count;
}

struct choices {
    struct decision at[2 * MAX_CANDIDATES];
    uint32_t count;
    struct location *location; /* NULL if the operation touches only a futex queue. */
    bool has_newest;           /* One of them takes the newest write, and is not spurious. */
};

bool is_choice_point(unsigned thread);
/* Whether there is a write for the thread's postponed operation whose stamp is `since` or later. */
bool has_new_write(unsigned thread, uint32_t since);
/* The decisions for the thread's operation that use such a write. False if the execution ended. */
bool list_choices(unsigned thread, uint32_t since, bool allows_spurious, struct choices *choices);

/* Lets each earlier read be postponed that could have read what the last point's operation writes.
 */
void note_possible_write(struct choice_point *points, uint32_t count, struct location *location,
                         uint32_t since);
