/* A workload that `choose` can race lists the conditions that its contenders meet in a real
 * program. `sweep/conditions.c` makes a plan of them. */
#pragma once
#include "record/columns.h"

static const char ALONE[] = "alone", WITHIN_CPUS[] = "within the CPUs",
                  OVERSUBSCRIBED[] = "oversubscribed", BESIDE_NEIGHBOURS[] = "beside neighbours";

struct race_condition {
    const char *name;
    double threads_per_cpu;       /* 0 stands for a single thread. */
    enum column distinguished_by; /* This setting makes the condition what it is. */
};

enum { MOST_CONDITIONS = 6 };

/* Each condition runs with a short and a long value of one length. */
struct condition_set {
    enum column length;
    double short_ns, long_ns;
    struct race_condition conditions[MOST_CONDITIONS + 1];
};
