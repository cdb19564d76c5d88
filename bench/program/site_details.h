/* Splits each site's time lost by lock and by call stack. */
#pragma once
#include "program/site_names.h"

struct wait_detail {
    size_t site; /* an index into the profile */
    double wait_ns;
    uint64_t identity; /* It tells locks apart, and is 0 if the lock is not known. */
    struct lock_place lock;
    struct call_stack stack; /* It is empty if it is not known. */
};

struct wait_details {
    ARRAY_OF(struct wait_detail);
};

/* Names the worst locks of the run, each site's own worst, and the stacks that lost any notable
 * time, and stores them in the sites. It reorders the details. */
void store_details(struct site_namer *namer, struct wait_details details, struct profile *profile);
