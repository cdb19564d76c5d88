/* A scenario is something worth trying with a primitive. Its body runs on every thread, and reaches
 * threads, time and memory only through the stage, so that any verifier can run it. */
#pragma once
#include <lockbench.h>

enum purpose {
    FOR_CHECK = 1,
    /* The others are the parts of `explore`. */
    FOR_SAMPLING = 2,   /* The first of these is also the one for the simplest schedules. */
    FOR_CROWDS = 4,     /* A sampled scenario may then get more threads and many turns. */
    FOR_CONTENTION = 8, /* It sets stage->count once, to the uses whose steps are to be counted. */
    FOR_MANY_USES = 16,
    FOR_CARRIES = 32,
    FOR_SEARCH = 64,
    FOR_SIMPLE = 128, /* A sampled scenario then shares the simplest schedules with the first. */
};

/* This is what `check` does to the threads besides. `explore` draws such things for itself. */
enum strain {
    STRAIN_NONE,
    STRAIN_SLEEPS,    /* A thread often sleeps at DELAY_INSIDE. */
    STRAIN_LONG_HOLD, /* DELAY_UNTIL_OTHERS_WAIT is long, and tests a claim to sleep. */
    STRAIN_SIGNALS,   /* In that delay, signals make the others' system calls fail with EINTR. */
    STRAIN_STOPS,     /* Threads are stopped at random instructions. */
};

enum { ONE_PER_CPU = -1, MORE_THAN_CPUS = -2 };
enum { UNTIL_TIME_IS_UP = 0x7fffffff };

struct scenario {
    const char *name; /* `check` and an exhaustive search show it. Several may share one. */
    void (*body)(unsigned thread);
    unsigned purposes;
    int threads; /* A number, or one of the two values above. With 0, `explore` chooses. */
    /* A kind numbers its ways of making a call. The scenario is run once for each of these bits
     * that the primitive offers, with `way` set to it. With none, it is run once for way 0. */
    unsigned ways, way;
    bool takes_any_way;                          /* Each call is made in a way of its own. */
    bool (*applies)(const struct lb_lock *lock); /* This narrows them down, unless it is NULL. */

    /* These mean 1 when they are 0, except that `explore` then chooses the turns. `check` repeats
     * the body for each round, on the same primitive. */
    unsigned turns, rounds, instances, permits;
    unsigned searched_turns; /* An exhaustive search takes this many by default, unless it is 0. */
    bool is_symmetric; /* Every thread asks the same of the primitive, which a search can use. */
    bool starts_empty; /* There are no permits. */
    enum strain strain;
    unsigned weight; /* Sampling picks it this often, against the weights of the others. */
    /* An exhaustive search covers this many values of stage->variant. NULL means one. */
    uint64_t (*count_variants)(const struct lb_lock *lock, unsigned all_turns);

    /* It asks for more than every primitive or system can give. One that cannot be set up for it,
     * or for which it gives up, still gets its verdict from the other scenarios. */
    bool is_optional;
    bool frees;           /* Only a primitive that claims .safe_to_free has to pass. */
    const char *counts;   /* This names what it keeps in stage->count, such as "use". */
    const char *function; /* It counts the calls of this, if not those of its way. */
    const char *failure_means, *hang_means; /* A finding starts with these words, if any. */
    /* It may be NULL, or return NULL. It names an item that is not "the protected data". */
    const char *(*name_item)(size_t item);
};
