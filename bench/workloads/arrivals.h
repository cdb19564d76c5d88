/* Decides when operations fall due under --rate. The schedule comes from the seed alone, whatever
 * the lock does, so a wait that runs from the due time includes all that queued behind a stall.
 * The threads take turns in rotation, and each turn begins a batch of operations. */
#pragma once
#include "workloads/worker.h"

#include <stddef.h>

/* This holds one period of a Poisson process, given that it has `count` events. The period then
 * repeats. It is as long as a window, so that every window holds the number of operations that the
 * rate promises. */
struct arrivals {
    /* These are the times of the events within the period, in rising order. */
    double *offsets_ns;
    size_t count;
    double period_ns;
    uint64_t burst;   /* This many operations fall due at each event. */
    unsigned threads; /* These first threads of the trial take the turns. */
    uint64_t batch;   /* A turn falls due with the last of its operations. */
};

size_t arrivals_per_period(double rate_per_s, double burst, double window_ns);
/* Call with `offsets_ns`, `count` and `burst` set. */
void arrivals_draw(struct arrivals *arrivals, double rate_per_s, uint64_t seed);

/* Returns when this turn falls due, counted from the start of the schedule. */
uint64_t arrival_due_ns(const struct arrivals *arrivals, uint64_t turn);
/* Returns how many turns have fallen due by then. */
uint64_t arrivals_until(const struct arrivals *arrivals, uint64_t time_ns);

/* Sleeps until the worker's next turn is due, and returns that time, or 0 once the trial stops.
 * `known_now_ns` is the last time that this thread read from the clock. */
uint64_t await_arrival(struct worker *worker, const struct arrivals *arrivals,
                       uint64_t *known_now_ns);
/* Takes the place of wait_begin. It does the same, and begins a wait from the due time. */
bool wait_begin_when_due(struct worker *worker, const struct arrivals *arrivals,
                         uint64_t *known_now_ns);
