/* What `explore --weakest` found, and how that is printed. */
#pragma once
#include "system/text.h"

enum weakest_verdict {
    WEAKEST_ALREADY,
    WEAKEST_CAN_BE_WEAKER,
    WEAKEST_TOO_WEAK, /* The sites have a repair. */
    WEAKEST_BROKEN,   /* It fails, and no repair was found. */
    WEAKEST_UNFINISHED,
    WEAKEST_REFUSED,
};

/* Each is a word such as "acquire", or NULL where there is no such thing. */
struct order_names {
    const char *order, *failure_order, *fence_before, *fence_after;
};

struct site_name {
    const char *file, *operation;
    unsigned line, column;
};

struct judged_site {
    struct site_name name;
    struct order_names now, weakest;
    bool is_changed, rests_on_load_buffering;
    const char *by_hand; /* Why no patch can make the change, or NULL. */
    struct {
        ARRAY_OF(struct weaker_try {
            struct order_names orders;
            const char *fails;
        });
    } weaker; /* Each is one step below `weakest`, with all other sites at their weakest. */
};

struct unjudged_site {
    struct site_name name;
    bool was_sampled;
};

struct weakest_report {
    const char *name;
    enum weakest_verdict verdict;
    const char *failure;      /* Of the code as it stands, or NULL. */
    const char *repeat_flags; /* With these, plain `explore` shows its steps. */
    const char *doubt;        /* Why the work or the patch was not finished, or NULL. */

    struct {
        ARRAY_OF(struct judged_site);
    } sites;
    struct {
        ARRAY_OF(struct unjudged_site);
    } unjudged;
    struct words searched; /* The scenarios that the verdicts rest on. */
    struct words notes;

    const char *patch; /* The file that was written, or NULL. */
    size_t patched_sites;
    struct words commands; /* The next steps. */
};

void weakest_print(FILE *out, const struct weakest_report *report, bool shows_all);
void weakest_print_json(FILE *out, const struct weakest_report *report);
