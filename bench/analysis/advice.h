/* Works out a sweep's answer before it is printed or drawn: the lock to use in each setting, for
 * threads that fit the CPUs and for threads that do not. */
#pragma once
#include "analysis/choice.h"

struct advice {
    size_t panel;      /* This is an index into the view's panels. */
    bool crowded;      /* It is for more threads than CPUs. */
    struct group rows; /* The advice rests on these rows. */
    struct choice choice;
    bool beats_ideal; /* The work must have run shorter than was asked. */
    /* These would win with other values of a simulated machine's assumed costs, and say which. The
     * choice has them as undecided. */
    struct words rivals;
    bool has_untried_costs; /* Those were varied only for another goal. */
};

struct advices {
    ARRAY_OF(struct advice);
    bool has_single_pass; /* Some setting has no advice, because one pass shows no spread. */
};

struct run_collapses {
    const struct row *row; /* This is one of the run's. */
    /* These say where locks fall to under a tenth of their own peak: "ticket from 4 threads". */
    struct words places;
};

struct answer {
    struct advices advices;
    bool goals_differ, is_unjudged; /* The second says that some advised lock may be unfair. */
    struct words spinners;          /* These advised locks never sleep. */
    struct words other_interfaces;  /* There is a sentence for each named lock that needs one. */
    struct words not_tried;
    struct {
        ARRAY_OF(struct run_collapses); /* Each run with several thread counts has one. */
    } collapses;
    size_t runs;
};

struct answer answer_of(const struct view *view, size_t most_panels);
/* Gives advice for the first `most_panels` panels. */
struct advices advise(const struct view *view, size_t most_panels);
/* Takes those disturbances out of the view's doubts that could not change any advice. */
void forget_harmless_doubts(struct view *view);
/* Returns words such as "4-64 (over CPUs)". */
const char *advice_threads_in_words(const struct advice *advice);

/* Returns the conditions that none of these rows were measured in, each in a few words. */
struct words conditions_not_tried(struct group rows);
