/* What is known of each byte of memory in one execution: which atomic location it belongs to, and
 * which accesses a later one could race with. */
#pragma once
#include "verify/explore/memory/graph.h"

/* Facts that an execution found too late, and that hold from the start of the next one. */
enum lesson {
    LESSON_ONE_LOCATION, /* Atomic accesses of different sizes overlap here. */
    LESSON_RACY,         /* Plain accesses race here, so they count as relaxed atomic ones. */
    LESSONS
};
void lessons_forget(void);
/* Returns false if it was known, or if there is no room for it. */
bool lesson_learn(enum lesson lesson, const void *address, size_t size);
bool lesson_applies(enum lesson lesson, const void *address, size_t size);

enum shadow_problem {
    SHADOW_FINE,
    SHADOW_LEARNED,  /* The execution must start again. */
    SHADOW_TOO_WIDE, /* Overlapping atomic accesses span over 16 bytes. */
    SHADOW_FULL,
};

void shadow_reset(void);
/* It stays set from the first problem until the reset. */
extern enum shadow_problem shadow_problem;

/* The location that holds these bytes, or NULL after a problem. If something that the simulator did
 * not see has changed its memory, its history starts again. */
struct location *shadow_location(void *address, uint32_t size);
/* A location without memory, which stands for the kernel's queue of the sleepers on this word. */
struct location *shadow_queue(void *word);

struct access {
    uintptr_t pc;
    int32_t tick;
    uint8_t thread, kind; /* A compare-and-swap that failed counts as an OP_LOAD. */
    const void *address;
};

/* Whether the thread may end the life of what another has accessed. It is enough to have seen the
 * effect in any order, except while weaker orders are tried, when nothing is to be let off. */
bool access_is_over(const struct access *access, unsigned thread);

/* Whether a plain write, or with `or_atomic` any write, has touched one of these bytes. */
bool shadow_is_written(const void *address, size_t size, bool or_atomic);

/* Notes an access. If it races with an earlier one, or the memory was freed, this returns that
 * access. A plain write ends the history of the atomic locations under it. */
const struct access *shadow_access(struct access access, size_t size);

/* The words of 8 bytes that are in use. */
uint32_t shadow_word_count(void);
/* Lists up to `most` of the locations whose history goes on, and returns the number of them all. */
unsigned shadow_locations(struct location **locations, unsigned most);
/* Visits each access that is noted, once for each word. `bytes` has a bit for each that it touched.
 */
void shadow_visit_accesses(void (*visit)(const struct access *, const char *word, uint8_t bytes));
