/* A contender is an entry with values for its parameters, under a label. Users write it as
 * [label=]name[:key=value[/value...]]..., where the name may also be a group or a path. */
#pragma once
#include "contenders/params.h"

enum { MAX_CONTENDERS = 1000 };

struct contender {
    const struct lock_entry *entry;
    const char *label;
    /* This is the name and every parameter, as the `contender` column has it. */
    const char *spelling;
    int64_t params[LB_MAX_PARAMS];
};

struct contenders {
    ARRAY_OF(struct contender);
};

/* These are the parts of one contender as it was written. Nothing is looked up or loaded. */
struct contender_words {
    const char *label; /* It may be NULL. */
    const char *name;
    struct words settings; /* Each reads "key=value". */
};
bool contender_split(const char *spelling, struct contender_words *words, struct error *error);

/* Adds a contender for each combination of the parameters' values. */
bool contenders_expand(struct contenders *contenders, const struct lock_entry *entry,
                       struct contender_words words, struct error *error);
/* Adds what one spelling stands for. This opens a plug-in. */
bool contenders_add(struct contenders *contenders, const char *spelling,
                    const struct workload *workload, struct words cflags, struct error *error);
/* Does the same for a list with commas. */
bool contenders_parse(struct contenders *contenders, const char *list,
                      const struct workload *workload, struct words cflags, struct error *error);

/* Leaves `workload` as it is, unless the contenders imply another. This opens plug-ins. */
bool contenders_imply_workload(struct words spellings, struct words cflags,
                               const struct workload **workload, struct error *error);

/* Returns what lockbench's own CI has shown of a built-in lock with its default parameters, such as
 * "check and explore". Any other contender gives NULL. */
const char *contender_passed_in_ci(const struct contender *contender);
