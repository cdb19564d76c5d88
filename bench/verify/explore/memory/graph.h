/* An execution as C11's memory model sees it: the atomic accesses and fences of each thread, which
 * write each read takes its value from, and the order of the writes to each location. The rules are
 * those of RC11 (Lahav, Vafeiadis, Kang, Hur and Dreyer, 2017), with C++20's release sequences. */
#pragma once
#include "simulator/operation.h"

enum { MAX_TRACKED_THREADS = 16, MAX_EVENTS = 400000 };

/* For each thread, the tick of its last event that comes before. */
struct vector_clock {
    int32_t at[MAX_TRACKED_THREADS];
};

static inline void clock_join(struct vector_clock *restrict clock,
                              const struct vector_clock *restrict other) {
    for (int i = 0; i < MAX_TRACKED_THREADS; i++)
        clock->at[i] = other->at[i] > clock->at[i] ? other->at[i] : clock->at[i];
}

/* A set of events is given by the first tick of each thread that is in it, or INT32_MAX. */
static inline void clock_set_empty(struct vector_clock *set) {
    for (int i = 0; i < MAX_TRACKED_THREADS; i++) set->at[i] = INT32_MAX;
}

static inline bool clock_meets(const struct vector_clock *clock, const struct vector_clock *set) {
    int any = 0;
    for (int i = 0; i < MAX_TRACKED_THREADS; i++) any |= clock->at[i] >= set->at[i];
    return any;
}

struct event {
    struct location *location;   /* NULL for a fence, and for a mark such as a thread's start. */
    struct event *source;        /* The write that it reads, or NULL. */
    struct event *older, *newer; /* A write's neighbours in its location's order. */
    struct event *previous;      /* In the same thread. */
    struct event *previous_elsewhere; /* The same, but not on the same location. */
    uintptr_t pc;
    memory_value value; /* Of a write: what the whole location holds after it. */
    uint32_t stamp;     /* It rises with each event that is added, and is never used twice. */
    uint32_t position;  /* Of a write, in its location's order. */
    uint32_t earlier_written_stamp; /* What location->written_stamp was before it. */
    int32_t tick;
    uint8_t thread, order, kind, origin;
    bool writes, is_fence, follows_plain_access;

    /* `depends_on` follows every read to its write, and `happens_before` only those that
     * synchronise. Both include the event itself. */
    struct vector_clock happens_before, depends_on;
    struct vector_clock released; /* Of a write: what an acquiring reader comes after. */
    struct vector_clock seen_by;  /* Of a write: itself and its readers, as a set. */
};

struct location {
    char *address;
    uint32_t size;
    uint32_t written_stamp; /* Of the write that was added last. */
    struct event *newest;
    struct event initial;

    bool is_held; /* It is the word of a stand-in's lock, which `holder` has taken. */
    uint8_t holder;

    /* For seq_cst.c. */
    uint64_t search;
    uint32_t lowest_after_fence, lowest_reached;
    struct vector_clock reached;
};

struct graph_thread {
    struct vector_clock happens_before, depends_on;
    struct vector_clock awaiting_fence; /* What its next acquire fence would put it after. */
    struct vector_clock fence_released; /* What came before its last release fence. */
    struct event *last;
    bool made_plain_access; /* Since its last event. */
};

extern struct graph {
    struct event *events; /* In the order of their stamps. Initial values are not among them. */
    uint32_t count, next_stamp;
    uint64_t resets;
    struct graph_thread threads[MAX_TRACKED_THREADS];
    int32_t ticks[MAX_TRACKED_THREADS];
    struct vector_clock seq_cst_fences; /* As a set. */
} graph;

void graph_reset(void);
/* A thread's clocks must be cleared before its first event. */
void graph_start_thread(unsigned thread);
void graph_start_location(struct location *location, char *address, uint32_t size,
                          memory_value value);

/* Whether coherence hides the writes older than this one from the thread. */
static inline bool graph_has_seen(unsigned thread, const struct event *write) {
    return clock_meets(&graph.threads[thread].happens_before, &write->seen_by);
}
bool graph_may_read(unsigned thread, const struct event *write);

/* Nothing can come between a write and a read-modify-write that has read it. */
static inline bool graph_is_taken(const struct event *write) {
    return write->newer && write->newer->source;
}

/* Adds an access that reads `base`, or writes just after it in the location's order, or both. The
 * caller fills in the value. */
struct event *graph_add_access(unsigned thread, struct event *base, bool reads, bool writes,
                               enum order order);
struct event *graph_add_fence(unsigned thread, enum order order);
/* Adds a mark to `thread` that comes after all that `other` has done. */
void graph_order_after(unsigned thread, unsigned other);

/* Notes a plain access, and returns the tick that a later clock must have to come after it. */
static inline int32_t graph_plain_access(unsigned thread) {
    graph.threads[thread].made_plain_access = true;
    return graph.ticks[thread] + 1;
}

/* For taking back one thread's latest events, while no other thread has added any. */
struct graph_mark {
    unsigned thread;
    uint32_t count;
    struct graph_thread state;
};
void graph_set_mark(struct graph_mark *mark, unsigned thread);
void graph_undo(const struct graph_mark *mark);

bool order_acquires(enum order order);
bool order_releases(enum order order);
