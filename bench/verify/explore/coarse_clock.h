/* The clock of the exhaustive search. Each thread has its own, so that its readings do not depend
 * on the order of the others' steps. A reading either leaps over two hours, so that every time
 * limit has run out, or stands still, or advances by one of the few amounts that make a difference
 * at its site (see twins.h). After a leap only the order of the times that a thread remembers
 * matters, so a loop that reads the clock can come back to the same state. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

static const uint64_t CLOCK_LEAP = UINT64_MAX;

struct coarse_clock {
    uint64_t now_ns; /* The last reading, or zero before the first. */
    uint64_t slept_until_ns;
    uint64_t earliest_ns; /* What the last reading would have been with no advance. */
};

/* Call before each step of the thread. It sets fiber_world.now_ns. Only a reading advances. */
void coarse_clock_prepare(struct coarse_clock *clock, unsigned thread, uint64_t advance_ns);

/* An advance counts from the last leap, so that a loop cannot add them up. It never turns the clock
 * back. This returns the one that leads to the time. */
uint64_t coarse_clock_advance_of(uint64_t time_ns);
/* It is zero for a time that is not after the last reading. */
uint64_t coarse_clock_time_until(const struct coarse_clock *clock, uint64_t time_ns);

static inline bool coarse_clock_has_slept(const struct coarse_clock *clock) {
    return coarse_clock_time_until(clock, clock->slept_until_ns) > 0;
}

/* As fiber_fingerprint, but a past time counts only by its place among the thread's other times.
 * It knows times in nanoseconds and in seconds. One in another unit makes the state look new. */
uint64_t coarse_clock_fingerprint(const struct coarse_clock *clock, unsigned thread);
