/* Takes one lock through every test that is for it, and then through ThreadSanitizer. */
#pragma once
#include "output/check_report.h"
#include "system/cpus.h"
#include "verify/check/sanitizer.h"

struct check_options {
    struct cpu_list cpus;
    struct words cflags; /* These are for plug-ins only. */
    uint64_t soak_ns;    /* The tests are repeated for this long. */
    /* This is a time of now_ns(), or 0 for none. Only a run of the compiler can outlast it. */
    uint64_t deadline_ns;
    /* ThreadSanitizer needs a compiler, so built-in locks only go through it when this is set. */
    bool sanitize_built_ins;
};

/* A lock that fails is a result. This itself fails only when the command cannot go on. */
bool lock_check(const struct contender *contender, const struct check_options *options,
                struct sanitizer *sanitizer, struct check_result *result, struct error *error);
