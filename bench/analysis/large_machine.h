/* Says how the finalists of a measured `choose` fared on a large simulated machine, by throughput
 * alone. A finding counts only if it holds on each variant of that machine too. */
#pragma once
#include "record/group.h"

/* This is a lock's trial and a faster one's, in the same condition. */
struct lag {
    const struct row *own, *faster;
    double factor;
};

struct simulated_finalist {
    const char *label;
    /* Each is its lag behind the fastest finalist, in the condition where that is largest. The
     * first is for the machine itself, and the rest are for its variants. */
    struct lag *shortfalls;
    /* It has rows if the lock falls to half of the reference, or to a tenth of the fastest. */
    struct lag collapse;
    const char *spared_by; /* It comes nowhere near that with these costs, so it is in doubt. */
};

struct large_machine {
    /* These were simulated in full. There are none unless two were, since one compares with none.
     */
    ARRAY_OF(struct simulated_finalist);
    struct groups variants; /* These are their rows, with those of the machine itself first. */
};

/* `rows` are those of the stage `simulation`, for the locks that are still in the finals. */
struct large_machine large_machine_of(struct group rows, const char *reference);
/* Returns NULL for a lock that was not simulated in full. */
const struct simulated_finalist *large_machine_find(const struct large_machine *large,
                                                    const char *label);

struct simulated_lead {
    bool holds;            /* It is beyond the simulator's usual error, and no variant undoes it. */
    const char *undone_by; /* It is beyond that error, but is gone with these costs. */
};
/* There is no lead either way where one of the two was not simulated. */
struct simulated_lead large_machine_lead(const struct large_machine *large, const char *ahead,
                                         const char *behind);
