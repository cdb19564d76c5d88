/* Runs the code with changed orders, and remembers what failed.
 *
 * Weaker orders allow every execution that stronger ones do. So a failure, however it was found,
 * also holds for all weaker orders, and a pass for all stronger ones. */
#pragma once
#include "verify/explore/explorer.h"
#include "verify/weakest/sites.h"

struct tries {
    struct explorer explorer;
    struct explore_request request; /* The explorer's. */
    uint64_t deadline_ns;           /* Of all tries together, or zero. */
    uint64_t search_ns;             /* Without that, each search has so long. */
    struct order_sites sites;

    struct {
        ARRAY_OF(struct failed_try {
            struct changes changes;
            const char *why;
            const char *repeat_flags;
        });
    } failures;
    struct exploration last_pass; /* The latest whole check that passed. */

    /* Once a try could not be judged, none passes any more. Then one of these is set. */
    const char *unjudged;
    bool has_error;
    struct error error;
};

/* Builds the code. It fails with ERROR_UNSUPPORTED for code whose orders cannot be judged. */
bool tries_open(struct tries *tries, struct error *error);
void tries_close(struct tries *tries);
/* Builds the code of the request anew, in the same folder, and forgets the sites and failures. */
bool tries_rebuild(struct tries *tries, struct error *error);

/* A few sampled schedules. They find most failures at once, but their pass proves nothing. */
bool try_quickly(struct tries *tries, const struct changes *changes);
/* A whole check: all the sampled schedules, and then the exhaustive searches. */
bool try_in_full(struct tries *tries, const struct changes *changes);
/* Searches orders that have passed once more, to find the sites that are on a cycle. That takes
 * whole executions, and so more time. If it runs out, this returns false and takes every site to be
 * on one. The tries go on all the same. */
bool look_for_cycles(struct tries *tries, const struct changes *changes);

bool tries_have_stopped(const struct tries *tries);
/* Why these orders are known to fail, or NULL. */
const char *known_failure(const struct tries *tries, const struct changes *changes);
