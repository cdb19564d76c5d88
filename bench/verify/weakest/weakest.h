/* Finds the weakest memory orders with which a lock or a program passes, or the smallest repair of
 * one that fails. It prints nothing but its progress, and writes no file. */
#pragma once
#include "output/weakest_report.h"
#include "verify/weakest/patch.h"

struct weakest_request {
    struct explore_request explore; /* Its deadline is that of all searches together. */
    uint64_t search_ns;             /* Without a deadline, each search may take so long. */
    bool wants_patch;
};

/* The patch has a diff, perhaps an empty one, only if it was wanted and may be relied on. This
 * fails only for bad input. */
bool weakest_orders(const struct weakest_request *request, struct weakest_report *report,
                    struct patch *patch, struct error *error);
