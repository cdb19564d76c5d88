/* Keeps the events that are due in a simulation, earliest first. Simulated time is in picoseconds,
 * as whole numbers, so that a seed gives the same order of events on every host. */
#pragma once
#include "system/array.h"

#include <stdint.h>

enum { PS_PER_NS = 1000 };
static const int64_t END_OF_TIME = INT64_MAX / 2;

struct cache_line;

/* A line serves its next request, a thread goes on, or an alarm rings. */
struct event_due {
    int64_t time;
    /* Events at the same time happen in the order in which they were added. */
    uint64_t number;
    struct cache_line *line; /* It is NULL for the other two. */
    unsigned thread;         /* Alarms have the numbers after the threads'. */
};

struct events {
    struct {
        ARRAY_OF(struct event_due);
    } slots;
    size_t count; /* This many slots are in use. */
    uint64_t added;
};

/* Returns the event's number, which is never 0. */
uint64_t events_add(struct events *events, int64_t time, struct cache_line *line, unsigned thread);
/* There must be one. */
struct event_due events_take(struct events *events);

static inline int64_t events_next_time(const struct events *events) {
    return events->count ? events->slots.at[0].time : END_OF_TIME;
}
