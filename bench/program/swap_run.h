/* Runs a program once with a contender in place of its mutexes, and says what became of that. */
#pragma once
#include "contenders/contender.h"
#include "program/launch.h"
#include "program/preload/swap/area.h"

/* What is known about the program before a run. */
struct program_needs {
    unsigned threads;    /* the most that take locks at once, or 0 when that is not known */
    bool tries, cancels; /* it calls trylock or a timed lock; it calls pthread_cancel */
};

/* A contender that is ready to be loaded into programs. */
struct swap_lock {
    const struct contender *contender;
    const char *library; /* as in struct swap_settings */
};

struct swap_outcome {
    uint64_t swapped, passed[ROUTES]; /* acquisitions */
    unsigned all_threads;             /* that took a lock */
    struct program_needs needs;
    enum status status; /* not ok when the library had to stop the program */
    const char *reason; /* for that status */
    /* Something that happened and that the lock may not survive, or NULL. It explains a run
     * that fails, and means nothing for one that does not. */
    const char *misuse;
};

/* Fails with ERROR_UNSUPPORTED or ERROR_LOCK_FAILED for a lock that cannot stand in for mutexes. */
bool swap_lock_open(const struct contender *contender, struct swap_lock *lock, struct error *error);

/* Without a lock, the program keeps glibc's mutexes, and the acquisitions that could be swapped
 * take ROUTE_NO_CONTENDER. The caller fills in the launch apart from its library and shared memory.
 */
bool swap_run(const struct swap_lock *lock, struct program_needs needs, struct launch *launch,
              struct swap_outcome *outcome, struct error *error);

uint64_t passed_acquisitions(const struct swap_outcome *outcome);
/* "120 of reader-writer locks, 3 of recursive mutexes", and the programs that could not be
 * followed. It is NULL when every acquisition was swapped. */
const char *passed_in_words(const struct swap_outcome *outcome, const struct launch *launch);
/* Fails, and says why, when the run swapped nothing. */
bool check_something_swapped(const struct swap_outcome *outcome, const struct launch *launch,
                             struct error *error);
