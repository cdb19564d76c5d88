/* Compares each contender of a `swap` with the untouched program, from the rows alone. Runs of the
 * same pass form a pair, and the interval and the verdict are worked out as the gate does. */
#pragma once
#include "analysis/contest.h"
#include "analysis/summary.h"
#include "analysis/swap_modes.h"
#include "stats/interval.h"

/* This is the label and the `contender` of the untouched program. */
extern const char NATIVE[];

/* A run with a budget looks at its results up to this often. */
enum { SWAP_LOOKS = 8 };

enum swap_verdict {
    SWAP_BASELINE,
    SWAP_FASTER,
    SWAP_SLOWER,
    SWAP_SAME,           /* The whole interval lies within the threshold. */
    SWAP_WITHIN_NOISE,   /* The interval allows both no change and a large one. */
    SWAP_ERRATIC,        /* It is usually no slower, but some runs are far slower. */
    SWAP_TOO_FEW_RUNS,   /* for any interval */
    SWAP_HARDLY_SWAPPED, /* The times say nothing about the lock. */
    SWAP_NO_SCORE,       /* See the status of its `failure`. */
};

struct swap_entry {
    struct group rows;         /* These give its figures. */
    const struct row *failure; /* or NULL */
    enum swap_verdict verdict;
    struct interval speed_up, cpu_cost; /* as ratios to native; NaN without a score */
    double scatter;        /* the standard deviation of the logarithms of its pairs' speed-ups */
    enum relation to_best; /* Only a rival for the best place is anything but apart. */
    bool is_close_call;    /* More pairs could change its verdict, or which lock leads. */
    bool is_afresh;        /* Its rows are the fresh ones. */
};

struct swap_ranking {
    ARRAY_OF(struct swap_entry); /* native first, and then the fastest in the search first */
    /* The leader was the fastest in the search, of those that have no hazard. It is the best if its
     * fresh pairs show a gain. Each may be NULL. */
    const struct swap_entry *leader, *best;
    double leader_in_search; /* its speed-up there */
    struct swap_modes native_modes;
    size_t least_runs;             /* that give an interval */
    const struct row *most_passed; /* the run that swapped the least of its locks, or NULL */
    bool any_failed, any_compared; /* of the contenders */
};

/* The rows must be those of one run. */
bool swap_ranking_of(struct group rows, struct swap_ranking *ranking, struct error *error);
size_t swap_least_runs(size_t contenders, bool has_budget);
/* So many fresh pairs should bear out the leader's gain, and give it a narrow interval. */
double swap_fresh_pairs_wanted(const struct swap_entry *leader);
const char *swap_verdict_name(const struct swap_entry *entry);
