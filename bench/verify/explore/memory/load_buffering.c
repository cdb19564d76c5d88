/* Each vector clock that is called a set here is one as in graph.h. */
#include "verify/explore/memory/load_buffering.h"

#include "verify/explore/memory/order_table.h"

enum { MOST_FENCES = 4096 };

/* The fences of this execution. Each comes after the thread's event with that tick. */
static struct {
    struct passed_fence {
        uintptr_t pc;
        int32_t tick;
        unsigned thread;
    } at[MOST_FENCES];
    unsigned count;
    uint64_t resets;
} fences;

static void forget_old_fences(void) {
    if (fences.resets != graph.resets) fences.count = 0;
    fences.resets = graph.resets;
}

/* A fence that finds no room is taken to lie on any cycle that there may be. */
void load_buffering_note_fence(unsigned thread, uintptr_t pc) {
    forget_old_fences();
    if (fences.count < MOST_FENCES)
        fences.at[fences.count++] = (struct passed_fence){pc, graph.ticks[thread], thread};
    else
        order_table_mark_cycle(pc);
}

static struct vector_clock set_of(const struct event *event) {
    struct vector_clock set;
    clock_set_empty(&set);
    set.at[event->thread] = event->tick;
    return set;
}

/* What follows the read in its location's order, whichever write it reads, are the writes that it
 * happens before, and those that their readers happen before. */
static bool coherence_forbids(const struct event *read, const struct event *write) {
    struct vector_clock later = set_of(read);
    for (const struct event *next = read->source->newer; next; next = next->newer) {
        if (!clock_meets(&next->happens_before, &later)) continue;
        if (next == write) return true;
        for (int i = 0; i < MAX_TRACKED_THREADS; i++)
            if (next->seen_by.at[i] < later.at[i]) later.at[i] = next->seen_by.at[i];
    }
    return false;
}

/* The set of all that the read leads to. The queue of a futex leads nowhere, since a thread learns
 * nothing from it that a spurious wake-up could not tell it. */
static struct vector_clock reach_of(const struct event *read) {
    struct vector_clock reach = set_of(read);
    for (const struct event *event = read + 1; event < graph.events + graph.count; event++) {
        if (reach.at[event->thread] <= event->tick) continue;
        bool reads_from_it = event->source && event->kind != OP_WAKE &&
                             clock_meets(&event->source->happens_before, &reach);
        if (reads_from_it || clock_meets(&event->happens_before, &reach))
            reach.at[event->thread] = event->tick;
    }
    return reach;
}

/* How far a thread is held behind the read. Once it has read something that follows from it, Arm
 * holds back its releases, its writes to the same location and its reads of what others wrote
 * there, and after an acquire or a fence all of its writes. The kernel branches on the word of a
 * futex, which holds them all back too. */
struct hold {
    const struct location *location; /* Of the latest such read, or NULL. */
    bool holds_all;
};

static bool is_held_behind(const struct event *read, const struct event *write) {
    static bool is_held[MAX_EVENTS]; /* For each write, by its distance from the read. */
    struct hold holds[MAX_TRACKED_THREADS] = {0};
    if (write - read >= MAX_EVENTS) return false;
    for (const struct event *event = read; event <= write; event++) {
        struct hold *hold = &holds[event->thread];
        const struct event *source = event->source;
        bool is_from_other = source && source->thread != event->thread;
        bool reads_held = is_from_other && source->stamp >= read->stamp &&
                          source != &source->location->initial && is_held[source - read];
        bool reads_again = is_from_other && hold->location == event->location;
        if (event == read || reads_held || reads_again) {
            hold->location = event->location;
            hold->holds_all |= order_acquires(event->order) || event->kind == OP_WAIT;
        }
        hold->holds_all |=
            (hold->location && event->is_fence) ||
            (event->thread != read->thread && event->happens_before.at[read->thread] >= read->tick);
        is_held[event - read] =
            hold->holds_all ||
            (hold->location && (hold->location == event->location || order_releases(event->order)));
    }
    return is_held[write - read];
}

static bool mark_cycle(const struct event *read, const struct event *write) {
    struct vector_clock reach = reach_of(read);
    if (reach.at[write->thread] > write->tick) return false;
    const int32_t *first = reach.at, *last = write->depends_on.at;
    for (const struct event *event = read; event <= write; event++)
        if (first[event->thread] <= event->tick && event->tick <= last[event->thread])
            order_table_mark_cycle(event->pc);
    forget_old_fences();
    for (const struct passed_fence *fence = fences.at; fence < fences.at + fences.count; fence++)
        if (first[fence->thread] <= fence->tick && fence->tick < last[fence->thread])
            order_table_mark_cycle(fence->pc);
    return true;
}

bool load_buffering_check(const struct event *write) {
    bool found = false;
    if (write->kind == OP_WAKE) return false;
    for (unsigned thread = 0; thread < MAX_TRACKED_THREADS; thread++) {
        int32_t ordered = write->happens_before.at[thread], known = write->depends_on.at[thread];
        if (known <= ordered) continue;
        for (const struct event *read = graph.threads[thread].last; read && read->tick > ordered;
             read = read->previous)
            if (read->tick <= known && read->source && read->location == write->location &&
                !coherence_forbids(read, write) && !is_held_behind(read, write))
                found |= mark_cycle(read, write);
    }
    return found;
}
