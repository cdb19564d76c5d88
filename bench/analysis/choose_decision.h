/* Holds all that `choose` has found. `decision.c` fills it in. */
#pragma once
#include "analysis/cost_range.h"
#include "analysis/large_machine.h"
#include "analysis/view.h"

enum choose_verdict {
    CHOOSE_TOO_SHORT,
    CHOOSE_ALL_PASSED_OVER,
    CHOOSE_DISTURBED,
    CHOOSE_CANNOT_TELL, /* Whether to keep the reference depends on an assumed cost. */
    CHOOSE_KEEP,        /* No finalist outdoes the reference, so that is the choice. */
    CHOOSE_CHANGE,      /* The choice outdoes the reference. */
};

enum payoff { PAYS_UNKNOWN, PAYS_NOT, PAYS };

/* This compares one finalist with another. Each list has at most one term for each measure: the one
 * with the largest difference beyond the noise. */
struct duel {
    const struct competitor *own, *other; /* Both are NULL when one of the two did not run. */
    enum payoff payoff;                   /* It says whether to change from `other` to `own`. */
    struct term_numbers {
        ARRAY_OF(size_t);
    } gains, losses;
};

/* One simulated lock leads another, but not on this variant of the machine. */
struct reversal {
    const char *ahead, *behind, *variant;
};

struct choose_decision {
    struct course course;
    enum choose_verdict verdict;
    const char *reference;
    /* These include the reference. The choice comes first, and then the best. */
    struct contest finalists;
    /* These locks left in the heats. They are scored against the finalists' best. */
    struct contest dropped;
    /* For each lock that failed or may not be advised, this has the row that says why. */
    struct group passed_over;
    /* These are the rows of the stage `simulation`, and all the others. */
    struct group simulated, rows;
    const char *machine;        /* The whole race was simulated on this, unless it is NULL. */
    struct cost_range range;    /* Such a race has this, */
    struct large_machine large; /* and a measured one this. */
    /* For each lock that was to be simulated and was not, this has the row that says why. */
    struct group not_simulated;
    struct {
        ARRAY_OF(struct reversal);
    } reversals;
    /* These notes are on so many cells of the finals that the conditions were not as named. */
    unsigned disturbances;
    /* This is the view of the finals. Its doubts are those that could change the verdict. */
    struct view finals;

    /* The rest is filled in only when there is a choice. */
    const char *choice;
    struct words tied, undecided; /* These are the other finalists that it has not beaten. */
    struct words outrun;       /* It is clearly faster than these of them on the large machine. */
    bool is_by_simulation;     /* That is why it is the choice. */
    struct words close_losers; /* These left in the heats, but may be as good. */
    struct duel against_reference;
    /* These two are the best in the choice's worst term, where they are clearly better than it. */
    const struct competitor *better_finalist, *better_in_heats;
    struct duel reader_writer; /* It is the best reader-writer lock against the best other one. */
    /* These finalists are named above, but cannot simply take a mutex's place. */
    struct group other_interfaces;
    const char *drop_in; /* This is the choice among the finalists that can, or NULL for none. */
};
