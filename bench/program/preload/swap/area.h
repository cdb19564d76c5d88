/* The memory that `lockbench swap` shares with every process of the user's program. lockbench
 * fills in the settings, and the preloaded library the rest. */
#pragma once
#include "program/preload/slots.h"

#include <limits.h>
#include <lockbench.h>
#include <stdalign.h>

/* Why an acquisition went to glibc, and not to the contender. */
enum route {
    ROUTE_NO_CONTENDER, /* the lock could be swapped, but the process has loaded no contender */
    ROUTE_RWLOCK,       /* the contender has no shared mode */
    ROUTE_SPINLOCK,
    ROUTE_RECURSIVE,
    ROUTE_ERROR_CHECKING,
    ROUTE_ROBUST,
    ROUTE_PRIORITY,
    ROUTE_PROCESS_SHARED,
    ROUTE_START_UP,       /* the mutex has been in use since before the contender was loaded */
    ROUTE_ALLOCATOR,      /* the contender may need this mutex itself, to allocate */
    ROUTE_FORKED,         /* another thread was inside the contender when this process was forked */
    ROUTE_NO_ROOM,        /* there are too many mutexes */
    ROUTE_SECOND_LIBC,    /* the process may hand the mutex to a C library that we do not see */
    ROUTE_NOT_REDIRECTED, /* some calls may reach glibc without passing us */
    ROUTE_OTHER_SITE,     /* the chosen site has not taken this lock so far */
    ROUTE_AWAITED,        /* it has, and the lock is swapped as soon as one thread has it alone */
    ROUTES,
};

/* Why the library stopped the program. */
enum swap_problem {
    PROBLEM_NONE,
    PROBLEM_CANNOT_LOAD,
    PROBLEM_SET_UP,
    PROBLEM_NO_MEMORY,
    PROBLEM_TOO_MANY_THREADS,
    PROBLEM_UNEXPECTED_TRY,
    PROBLEM_FOREIGN_UNLOCK,
    PROBLEM_TWO_HOLDERS,
    PROBLEM_SECOND_LIBC,
    PROBLEM_BYPASSED,
};

/* One way in which the chosen site reaches a lock function. The call of that function comes first,
 * then those of any wrappers, and the site's own last. */
enum { MOST_SITE_PATHS = 64, MOST_PATH_CALLS = 16 };
struct site_path {
    unsigned depth;
    struct site_call {
        char module[NAME_MAX + 1]; /* the name of its file, without the folder */
        uint64_t offset;           /* of the call's last byte */
    } calls[MOST_PATH_CALLS];
};

struct swap_settings {
    /* The contender's path, or the number of a file that lockbench holds open. When it is empty,
     * glibc's mutex stays and we only count. */
    char library[PATH_MAX];
    int64_t params[LB_MAX_PARAMS];
    unsigned threads; /* how many the contender is set up for */
    bool is_built_in; /* The contender is one of ours, and not a plug-in. */
    bool any_thread_may_release;
    bool may_try;    /* the program may call trylock or a timed lock */
    bool may_cancel; /* the program may call pthread_cancel */
    bool swaps_rwlocks;
    unsigned site_path_count; /* With none, the locks of all sites are swapped. */
    struct site_path site_paths[MOST_SITE_PATHS];
};

struct acquisition_counts {
    /* This goes up in one place only: after the contender's code has returned with the lock. */
    alignas(2 * LB_CACHE_LINE) uint64_t swapped;
    uint64_t passed[ROUTES];
};

struct swap_area {
    struct swap_settings settings;

    atomic_uint all_threads; /* that took a lock */
    atomic_bool tried, cancelled;
    atomic_bool reentered; /* the contender's own code led to a swapped mutex */
    _Atomic enum swap_problem problem;
    int set_up_result;
    char load_error[512];

    struct slot_table slots;
    struct acquisition_counts counts[MAX_SLOTS];
};
