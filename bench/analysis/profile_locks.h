/* Adds up a profile's time lost for each lock, over all the sites that take it. */
#pragma once
#include "record/site_waits.h"

struct lock_loss {
    const struct named_lock *lock;
    const char *kind;
    double wait_ns;
    bool is_sampled;
    struct site_numbers {
        ARRAY_OF(size_t);
    } sites;                  /* counted from 1, as in the report */
    struct site_waits stacks; /* The worst comes first. */
};

struct lock_losses {
    ARRAY_OF(struct lock_loss);
};

/* The worst comes first. An older profile has none. */
struct lock_losses profile_locks_of(const struct profile *profile);
