/* Keeps the events of a simulation in a binary heap. */
#include "predict/events.h"

#include <stdbool.h>

static __uint128_t key_of(const struct event_due *event) {
    return (__uint128_t)(uint64_t)event->time << 64 | event->number;
}

/* It has no branch, since the host could not predict one. */
static bool is_before(const struct event_due *a, const struct event_due *b) {
    return key_of(a) < key_of(b);
}

uint64_t events_add(struct events *events, int64_t time, struct cache_line *line, unsigned thread) {
    struct event_due added = {time, ++events->added, line, thread};
    if (events->count == events->slots.count) ARRAY_ADD(&events->slots, added);
    struct event_due *heap = events->slots.at;
    size_t place = events->count++;
    while (place > 0 && is_before(&added, &heap[(place - 1) / 2])) {
        heap[place] = heap[(place - 1) / 2];
        place = (place - 1) / 2;
    }
    heap[place] = added;
    return added.number;
}

struct event_due events_take(struct events *events) {
    struct event_due *heap = events->slots.at;
    struct event_due first = heap[0], last = heap[--events->count];
    size_t place = 0;
    for (size_t child = 1; child < events->count; child = 2 * place + 1) {
        /* The slot after the heap still holds `last`, so there is always one to compare. */
        child += is_before(&heap[child + 1], &heap[child]);
        if (!is_before(&heap[child], &last)) break;
        heap[place] = heap[child];
        place = child;
    }
    heap[place] = last;
    return first;
}
