/* Decides which lock to use, at one setting and over one or more thread counts. */
#pragma once
#include "analysis/view.h"

static const double LEAST_FAIRNESS = 0.7;

/* This sums one lock up over those thread counts. */
struct lock_summary {
    const struct row *row;
    double throughput, cpu_per_op; /* These are geometric means. */
    double ideal_share;            /* This is its share of the rate that no lock could beat. */
    /* Each is taken at the worst thread count, and may be a lower bound. */
    struct spread p99, p999, longest;
    double fairness;         /* This is the mean of Jain's index. */
    struct words starves_at; /* It starves a thread at these thread counts. */
    bool starves;            /* It starves threads when all the counts are taken together. */
    bool leaves_threads_out; /* That is so whatever its fairness is. */
    struct groups cells;
    /* At these thread counts, its simulated windows were too short to tell. */
    struct words unjudged_at;
    bool may_starve;          /* Whether it starves threads depends on those counts. */
    bool few_ops, overloaded; /* Each is true if it holds at any thread count. */
    unsigned doubts;          /* These notes of its cells are reasons for distrust. */
};

/* It competed, and the best lock was `lead` times better. */
struct beaten_lock {
    const char *label;
    double lead;
};

struct choice {
    bool made;     /* It is false when no lock may be advised and has a score at every count. */
    bool repeated; /* There is a spread, without which no winner is named. */
    enum goal goal;
    struct lock_summary best;
    /* The best lock's own label comes first, and then those that tie with it. */
    struct words tied;
    struct words undecided; /* These may be as good, but are too noisy to say. */
    struct {
        ARRAY_OF(struct beaten_lock);
    } beaten;
    double least_lead; /* The best is this many times better than the closest lock it beats. */
    /* It has a row when a lock that starves threads, or may, is over 5% faster than the best. */
    struct lock_summary faster;
    /* These are left out for want of a thread count or a measure. */
    struct words incomplete;
    /* These are left out because they do not keep up with the arrivals. */
    struct words overloaded;
    /* These notes are reasons to distrust the cells of some lock that is named. */
    unsigned doubts;
};

/* Finds the best lock for the view's goal among those that keep up, starve no thread, and are not
 * far behind the fastest. Where there is none, it gives up the second demand, and then the
 * first. A lock that may starve threads comes between those that do not and those that do. */
struct choice choice_among(const struct view *view, struct group rows);
/* Returns words such as "The fastest lock that starves no thread". */
const char *goal_in_words(enum goal goal, const struct row *row);
