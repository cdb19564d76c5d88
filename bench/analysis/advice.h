/* Works out a sweep's answer before it is printed or drawn: the lock to use in each setting, for
 * threads that fit the CPUs and for threads that do not. */
#pragma once
#include "analysis/choice.h"

struct advice {
    size_t panel;      /* This is an index into the view's panels. */
    bool crowded;      /* It is for more threads than CPUs. */
    struct group rows; /* The advice rests on these rows. */
    struct choice choice;
};

struct advices {
    ARRAY_OF(struct advice);
    bool has_single_pass; /* Some setting has no advice, because one pass shows no spread. */
};

/* Gives advice for the first `most_panels` panels. */
struct advices advise(const struct view *view, size_t most_panels);
/* Takes those disturbances out of the view's doubts that could not change any advice. */
void forget_harmless_doubts(struct view *view);
/* Returns words such as "4-64 (over CPUs)". */
const char *advice_threads_in_words(const struct advice *advice);

/* Returns the conditions that none of these rows were measured in, each in a few words. */
struct words conditions_not_tried(struct group rows);
/* Says where the locks of one run fall to under a tenth of their own peak, as in "ticket from 4
 * threads". */
struct words collapses_in_run(const struct view *view, struct group run);
