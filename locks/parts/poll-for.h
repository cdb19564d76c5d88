/* Waits for a round for a limited time. A count of pauses would last ten times as long on one
 * processor as on another. */
#pragma once
#include <lockbench.h>

/* Calls `rest` between looks. Returns whether the round was over in time. */
static inline bool poll_for(bool (*is_over)(atomic_uint *word, unsigned round), atomic_uint *word,
                            unsigned round, void (*rest)(void), uint64_t limit_ns) {
    if (limit_ns == 0) return false;
    for (uint64_t start_ns = lb_now_ns(); !is_over(word, round); rest())
        if (lb_now_ns() - start_ns >= limit_ns) return false;
    return true;
}
