/* Runs a lock's source under ThreadSanitizer, which sees a release that does not pair with the next
 * acquire even on a processor that forgives it. */
#pragma once
#include "contenders/compiler.h"
#include "contenders/contender.h"

/* This holds the folder and the harness, which serve all locks of a command. Start it as zeroes. */
struct sanitizer {
    struct build_dir build_dir;
    bool is_open;
    const struct kind *harness_kind; /* The harness was last compiled for this. */
};
void sanitizer_close(struct sanitizer *sanitizer);

struct sanitizer_findings {
    const char *report; /* These are ThreadSanitizer's own words on a failure, or "". */
    bool races_through_volatile;
};

/* Returns true when the lock passes. It fails with ERROR_LOCK_FAILED for a finding, and with
 * ERROR_UNSUPPORTED when it cannot judge the lock, as when the deadline comes first. */
bool sanitizer_check(struct sanitizer *sanitizer, const struct contender *contender,
                     struct words cflags, uint64_t deadline_ns, struct sanitizer_findings *found,
                     struct error *error);
