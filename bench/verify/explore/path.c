/* Holds the one path of the search. */
#include "verify/explore/path.h"

struct path path;

uint64_t path_fingerprint(unsigned thread) {
    return coarse_clock_fingerprint(&path.threads[thread].clock, thread);
}

/* The clock may stand still at any reading, or two limits could each hide what the other does.
 * After a sleep it does so only where that matters, since a loop of naps would then never repeat
 * itself. */
struct site *path_site(unsigned thread) {
    const struct operation *operation = execution.threads[thread].operation;
    if (operation->kind != OP_CLOCK) return habits_of_site(operation->pc);
    if (coarse_clock_has_slept(&path.threads[thread].clock)) return habits_of_site(~operation->pc);
    struct site *site = habits_of_site(operation->pc);
    if (site->advance_count == 0) site->advances_ns[site->advance_count++] = 0;
    return site;
}
