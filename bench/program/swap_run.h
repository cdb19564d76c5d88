/* Runs a program once with a contender in place of its mutexes, and says what became of that. */
#pragma once
#include "contenders/contender.h"
#include "program/launch.h"
#include "program/swap_site.h"

/* What is known about the program before a run. */
struct program_needs {
    unsigned threads;    /* the most that take locks at once, or 0 when that is not known */
    bool tries, cancels; /* it calls trylock or a timed lock; it calls pthread_cancel */
};

/* Which of the program's locks a run is about. */
struct swap_scope {
    const struct swap_site *site; /* or NULL for those of every site */
    bool has_rwlocks;             /* A contender without a shared mode leaves them out anyway. */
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
    const char *site;   /* its name, if the run was about one */
    enum status status; /* not ok when the library had to stop the program */
    const char *reason; /* for that status */
    /* Something that happened and that the lock may not survive, or NULL. It explains a run
     * that fails, and means nothing for one that does not. */
    const char *misuse;
};

/* Why no lock of this kind can stand in for a mutex, or NULL. */
const char *why_kind_cannot_be_swapped(const struct lb_lock *lock);
/* Fails with ERROR_UNSUPPORTED or ERROR_LOCK_FAILED for a lock that cannot stand in for mutexes. */
bool swap_lock_open(const struct contender *contender, struct swap_lock *lock, struct error *error);

/* Without a lock, the program keeps glibc's mutexes, and the acquisitions that could be swapped
 * take ROUTE_NO_CONTENDER. The caller fills in the launch apart from its library and shared memory.
 */
bool swap_run(const struct swap_lock *lock, struct swap_scope scope, struct program_needs needs,
              struct launch *launch, struct swap_outcome *outcome, struct error *error);

uint64_t passed_acquisitions(const struct swap_outcome *outcome);
/* "120 of reader-writer locks, 3 of recursive mutexes", and the programs that could not be
 * followed. It is NULL when every acquisition was swapped. */
const char *passed_in_words(const struct swap_outcome *outcome, const struct launch *launch);
/* Fails, and says why, when the run swapped nothing. */
bool check_something_swapped(const struct swap_outcome *outcome, const struct launch *launch,
                             struct error *error);
