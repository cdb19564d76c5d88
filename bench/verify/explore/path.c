/* Holds the one path of the search. */
#include "verify/explore/path.h"

struct path path;

uint64_t path_fingerprint(unsigned thread) {
    return coarse_clock_fingerprint(&path.threads[thread].clock, thread);
}
