/* What checking one lock came to, and how that is printed. */
#pragma once
#include "system/text.h"

enum check_verdict { CHECK_PASSED, CHECK_FAILED, CHECK_NOT_RUN, CHECK_OUT_OF_TIME, CHECK_VERDICTS };

struct check_result {
    enum check_verdict verdict;
    const char *reason;      /* This says why the lock did not pass. */
    const char *report;      /* These are ThreadSanitizer's words on a failure, or "". */
    struct words passed;     /* These name the parts that the lock passed. */
    struct words not_judged; /* There is a sentence for each part that could not judge the lock. */
    struct words remarks;    /* These sentences do not affect the verdict. */
};

struct check_totals {
    size_t by_verdict[CHECK_VERDICTS];
    size_t passed_in_part; /* These passed, but some part could not judge them. */
};

/* The label is padded to `width`. Without `names_parts`, the tests that passed are only counted. */
void print_check_result(const char *label, int width, bool names_parts,
                        const struct check_result *result);
void print_check_totals(const struct check_totals *totals);
