/* Adds and removes events, and keeps the vector clocks that stand for happens-before. */
#include "verify/explore/memory/graph.h"

#include "simulator/fibers.h"

/* One step adds a few events, so the caller need only check the limit between steps. */
enum { SPARE_EVENTS = 4 * MAX_TRACKED_THREADS };

struct graph graph;

bool order_acquires(enum order order) {
    return order != ORDER_RELAXED && order != ORDER_RELEASE;
}

bool order_releases(enum order order) {
    return order >= ORDER_RELEASE;
}

void graph_reset(void) {
    if (!graph.events)
        graph.events = (void *)map_near(0, (MAX_EVENTS + SPARE_EVENTS) * sizeof(struct event));
    graph.resets++;
    graph.count = 0;
    graph.next_stamp = 1;
    clock_set_empty(&graph.seq_cst_fences);
}

void graph_start_thread(unsigned thread) {
    graph.threads[thread] = (struct graph_thread){0};
    graph.ticks[thread] = 0;
}

/* Every thread has seen the initial value, since no clock is below zero. */
void graph_start_location(struct location *location, char *address, uint32_t size,
                          memory_value value) {
    *location = (struct location){
        .size = size,
        .written_stamp = graph.next_stamp,
        .newest = &location->initial,
        .initial = {
            .location = location, .value = value, .stamp = graph.next_stamp, .writes = true}};
    location->address = address;
    graph.next_stamp++;
}

bool graph_may_read(unsigned thread, const struct event *write) {
    for (const struct event *newer = write->newer; newer; newer = newer->newer)
        if (graph_has_seen(thread, newer)) return false;
    return true;
}

static struct event *begin_event(unsigned thread, struct location *location, enum order order) {
    struct graph_thread *state = &graph.threads[thread];
    struct event *event = &graph.events[graph.count++], *previous = state->last;
    event->location = location;
    event->source = NULL;
    event->previous = event->previous_elsewhere = previous;
    if (previous && location && previous->location == location && !state->made_plain_access)
        event->previous_elsewhere = previous->previous_elsewhere;
    event->pc = 0;
    event->stamp = graph.next_stamp++;
    event->tick = ++graph.ticks[thread];
    event->thread = (uint8_t)thread;
    event->order = (uint8_t)order;
    event->writes = event->is_fence = false;
    event->follows_plain_access = state->made_plain_access;
    state->made_plain_access = false;
    state->last = event;
    return event;
}

static void finish_event(struct event *event) {
    struct graph_thread *state = &graph.threads[event->thread];
    state->happens_before.at[event->thread] = state->depends_on.at[event->thread] = event->tick;
    event->happens_before = state->happens_before;
    event->depends_on = state->depends_on;
}

static void add_read(struct event *event, struct event *source) {
    struct graph_thread *state = &graph.threads[event->thread];
    event->source = source;
    if (source->seen_by.at[event->thread] == INT32_MAX)
        source->seen_by.at[event->thread] = event->tick;
    clock_join(&state->depends_on, &source->depends_on);
    clock_join(order_acquires(event->order) ? &state->happens_before : &state->awaiting_fence,
               &source->released);
}

static void renumber_from(struct event *write) {
    for (; write; write = write->newer) write->position = write->older->position + 1;
}

/* As in C++20, only a read-modify-write carries a release sequence on. */
static void add_write(struct event *event, struct event *base) {
    struct location *location = event->location;
    event->writes = true;
    event->released = order_releases(event->order) ? event->happens_before
                                                   : graph.threads[event->thread].fence_released;
    if (event->source) clock_join(&event->released, &base->released);
    clock_set_empty(&event->seen_by);
    event->seen_by.at[event->thread] = event->tick;
    event->older = base;
    event->newer = base->newer;
    *(base->newer ? &base->newer->older : &location->newest) = event;
    base->newer = event;
    renumber_from(event);
    event->earlier_written_stamp = location->written_stamp;
    location->written_stamp = event->stamp;
}

struct event *graph_add_access(unsigned thread, struct event *base, bool reads, bool writes,
                               enum order order) {
    struct event *event = begin_event(thread, base->location, order);
    if (reads) add_read(event, base);
    finish_event(event);
    if (writes) add_write(event, base);
    return event;
}

struct event *graph_add_fence(unsigned thread, enum order order) {
    struct graph_thread *state = &graph.threads[thread];
    struct event *event = begin_event(thread, NULL, order);
    event->is_fence = true;
    if (order_acquires(order)) clock_join(&state->happens_before, &state->awaiting_fence);
    finish_event(event);
    if (order_releases(order)) state->fence_released = state->happens_before;
    if (order == ORDER_SEQ_CST && graph.seq_cst_fences.at[thread] == INT32_MAX)
        graph.seq_cst_fences.at[thread] = event->tick;
    return event;
}

void graph_order_after(unsigned thread, unsigned other) {
    finish_event(begin_event(other, NULL, ORDER_RELAXED));
    struct event *event = begin_event(thread, NULL, ORDER_RELAXED);
    clock_join(&graph.threads[thread].happens_before, &graph.threads[other].happens_before);
    clock_join(&graph.threads[thread].depends_on, &graph.threads[other].depends_on);
    finish_event(event);
}

void graph_set_mark(struct graph_mark *mark, unsigned thread) {
    mark->thread = thread;
    mark->count = graph.count;
    mark->state = graph.threads[thread];
}

static void remove_write(struct event *write) {
    struct location *location = write->location;
    write->older->newer = write->newer;
    *(write->newer ? &write->newer->older : &location->newest) = write->older;
    renumber_from(write->newer);
    location->written_stamp = write->earlier_written_stamp;
}

/* Ticks are not taken back, because the race detector may have noted them. */
void graph_undo(const struct graph_mark *mark) {
    unsigned thread = mark->thread;
    while (graph.count > mark->count) {
        struct event *event = &graph.events[--graph.count];
        if (event->writes) remove_write(event);
        if (event->source && event->source->seen_by.at[thread] == event->tick)
            event->source->seen_by.at[thread] = INT32_MAX;
        if (graph.seq_cst_fences.at[thread] == event->tick)
            graph.seq_cst_fences.at[thread] = INT32_MAX;
    }
    graph.threads[thread] = mark->state;
}
