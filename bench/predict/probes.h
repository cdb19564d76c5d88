/* Takes short timings on real, pinned threads, from which a machine's costs follow. Each is the
 * median of many samples, so that an interruption does not count. */
#pragma once
#include "system/cpus.h"

enum probe {
    PROBE_ATOMIC, /* One CPU times a fetch-add. */
    PROBE_YIELD,  /* One CPU times a yield. */
    /* These two take the same CPU twice. The first times a yield to another thread that yields, and
     * the second how long another thread that never does keeps the CPU. */
    PROBE_SWITCH,
    PROBE_SLICE,
    /* Two CPUs answer each other's stores, and any further ones watch. This times the way from
     * one's store to the other's. */
    PROBE_HAND_OVER,
    /* Two CPUs add to one word. This counts how many adds in a row each gets in. */
    PROBE_RUN_LENGTH,
    PROBE_WAKE_CALL, /* One CPU times a futex call that wakes another. */
    /* This times the way from the start of that call until the other runs. */
    PROBE_WAKE_UP,
};

/* It fails when the CPUs are too busy to give enough samples. */
bool probe_run(enum probe probe, struct cpu_list cpus, double *result, struct error *error);
