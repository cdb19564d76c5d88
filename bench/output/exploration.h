/* What exploring one lock or program came to, and how that is printed. */
#pragma once
#include "record/row.h"

/* Each outranks those before it. */
enum explored { EXPLORED_OK, EXPLORED_INCOMPLETE, EXPLORED_REFUSED, EXPLORED_FAILED };

/* What a part that passed has covered. */
enum coverage { COVERS_SAMPLES, COVERS_ONE_CLOCK, COVERS_ALL };

struct explored_part {
    const char *what; /* Such as "8000 short schedules". */
    enum explored verdict;
    const char *words; /* The cause, or for a pass whatever else there is to say. */
    enum status status;
    unsigned threads;
    double steps_per_op; /* It is NaN unless the part counts steps. */
    enum coverage coverage;
};

struct exploration {
    enum explored verdict; /* That of the worst part. */
    const char *reason;    /* Why the first such part is no pass, or NULL. */
    bool is_out_of_time;
    bool is_only_modelled; /* Stand-ins for the C library did all of the lock's work. */

    const char *name;
    struct words notes, remarks;
    struct explored_parts {
        ARRAY_OF(struct explored_part);
    } parts;
    struct words coverage;    /* These lines say what an exhaustive search stands for. */
    struct words details;     /* Of the first failure, like the next. */
    const char *repeat_flags; /* With these, `explore` runs nothing but that failure. */
};

/* Prints all of a sampled exploration that passed, as one line. */
void exploration_print_pass(FILE *out, const struct exploration *exploration);
/* Prints the parts from `first` on, and ahead of the first of all the name and the notes. */
void exploration_print_parts(FILE *out, const struct exploration *exploration, size_t first);
/* Prints the rest. `command` is the one that was run, less the flags that pick schedules. */
void exploration_print_end(FILE *out, const struct exploration *exploration, const char *command);
