/* A site's time lost, by lock and call stack. A profile keeps that in the columns `worst_locks`,
 * `frames` and `stacks`, which docs/profile-sites.md describes. */
#pragma once
#include "record/profile.h"
#include "system/error.h"

#include <stdint.h>

/* A lock is known by its process and address. */
struct named_lock {
    long process;
    uint64_t address;
    const char *program, *variable; /* The second may be NULL. */
};

struct site_wait {
    double wait_ns;
    const struct named_lock *lock; /* It is NULL for any of the other locks. */
    struct words frames;           /* The outermost comes first. */
};

struct site_waits {
    ARRAY_OF(struct site_wait);
};

/* A site's row has room for this many locks. */
enum { MOST_NAMED_LOCKS = 24 };

/* Also sets the site's variable and process. Where the stacks do not fit, the least lose their
 * frames, and their locks keep the time. */
void site_waits_store(struct site *site, struct site_waits waits);
bool site_waits_are_sound(const struct site *site, struct error *error);
/* The worst comes first, and they add up to the site's time lost. Time whose stack is not known, as
 * all is in an older profile, has the site as its only frame. */
struct site_waits site_waits_of(const struct site *site);

/* Either may be NULL. */
int compare_locks(const struct named_lock *a, const struct named_lock *b);
/* Adds up the waits that have the same lock and frames, and puts the worst first. */
struct site_waits site_waits_merged(struct site_waits waits);
/* Whether the site was seen from outside, and so has only an estimate of its time lost. */
bool site_is_sampled(const struct site *site);
