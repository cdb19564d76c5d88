/* Searches for a cycle of psc through a new access. It marks what can be reached, by passes over
 * the events, until nothing more is marked. In RC11's terms:
 *
 *     scb = po | po(other location);hb;po(other location) | hb(same location) | mo | rb
 *     psc = (access | fence;hb?) ; scb ; (access | hb?;fence)  |  fence ; (hb | hb;eco;hb) ; fence
 *
 * Happens-before to or from a fence is taken as an edge as it stands, which adds no cycle. */
#include "verify/explore/memory/seq_cst.h"

static struct seq_cst_reach search;

/* Coherence orders a location's accesses by this: each write, then its readers, then the next. */
static uint32_t rank_of(const struct event *access) {
    return access->writes ? 2 * access->position : 2 * access->source->position + 1;
}

static struct location *searched(struct location *location) {
    if (location->search == search.number) return location;
    location->search = search.number;
    location->lowest_after_fence = location->lowest_reached = UINT32_MAX;
    clock_set_empty(&location->reached);
    return location;
}

static void add_to(struct vector_clock *set, const struct event *event) {
    if (event->tick < set->at[event->thread]) set->at[event->thread] = event->tick;
}

/* The writes that follow the access in its location's order may have been added long before it.
 * Every other mark bears only on later events, and so needs no further pass. */
static void lower(uint32_t *lowest, const struct event *access) {
    if (*lowest <= rank_of(access)) return;
    *lowest = rank_of(access);
    const struct event *write = access->writes ? access : access->source;
    while ((write = write->newer))
        if (write->stamp < access->stamp && write->stamp < search.first_stamp)
            search.first_stamp = write->stamp;
}

static void reach_access(const struct event *access) {
    struct location *location = searched(access->location);
    add_to(&search.reached, access);
    add_to(&location->reached, access);
    lower(&location->lowest_reached, access);
}

static bool has_edge_to_access(const struct event *access) {
    const struct location *location = searched(access->location);
    uint32_t rank = rank_of(access);
    if (search.reached.at[access->thread] < access->tick) return true;
    if (access->writes && (location->lowest_reached < rank || location->lowest_after_fence < rank))
        return true;
    if (clock_meets(&access->happens_before, &search.fences)) return true;
    struct vector_clock others = location->reached;
    others.at[access->thread] = INT32_MAX;
    if (clock_meets(&access->happens_before, &others)) return true;
    return access->previous_elsewhere &&
           clock_meets(&access->previous_elsewhere->happens_before, &search.moved_on);
}

static void visit(const struct event *event) {
    const struct event *before = event->previous_elsewhere;
    if (before && search.reached.at[event->thread] <= before->tick) add_to(&search.moved_on, event);
    if (event->is_fence && event->order == ORDER_SEQ_CST &&
        (clock_meets(&event->happens_before, &search.reached) ||
         clock_meets(&event->happens_before, &search.lead_to_fence))) {
        add_to(&search.reached, event);
        add_to(&search.fences, event);
    }
    if (!event->location) return;
    struct location *location = searched(event->location);
    if (clock_meets(&event->happens_before, &search.fences))
        lower(&location->lowest_after_fence, event);
    if (location->lowest_after_fence < rank_of(event) ||
        (event->writes && location->lowest_reached < rank_of(event)))
        add_to(&search.lead_to_fence, event);
    if (event->order == ORDER_SEQ_CST && has_edge_to_access(event)) reach_access(event);
}

void seq_cst_begin_reach(void) {
    search.number++;
    search.first_stamp = UINT32_MAX;
    clock_set_empty(&search.reached);
    search.fences = search.moved_on = search.lead_to_fence = search.reached;
}

static void pass_over_events(void) {
    uint32_t first = graph.count;
    while (first > 0 && graph.events[first - 1].stamp >= search.first_stamp) first--;
    search.first_stamp = UINT32_MAX;
    for (uint32_t i = first; i < graph.count; i++) visit(&graph.events[i]);
}

static bool has_cycle_through_access(const struct event *access) {
    seq_cst_begin_reach();
    reach_access(access);
    while (search.first_stamp != UINT32_MAX) {
        pass_over_events();
        if (has_edge_to_access(access)) return true;
    }
    return false;
}

/* Every fence that happens before the access has gained the same edges through it. */
static bool has_cycle_through_fence(const struct event *access) {
    seq_cst_begin_reach();
    lower(&searched(access->location)->lowest_after_fence, access);
    while (search.first_stamp != UINT32_MAX) {
        pass_over_events();
        if (clock_meets(&access->happens_before, &search.fences)) return true;
    }
    return false;
}

bool seq_cst_allows(const struct event *access) {
    if (!(access->writes ? access : access->source)->newer) return true;
    if (access->order == ORDER_SEQ_CST && has_cycle_through_access(access)) return false;
    return !clock_meets(&access->happens_before, &graph.seq_cst_fences) ||
           !has_cycle_through_fence(access);
}

const struct seq_cst_reach *seq_cst_reach_past(const struct event *write, bool is_after_fence) {
    struct location *location = searched(write->location);
    struct event reader;
    reader.stamp = UINT32_MAX;
    reader.writes = false;
    reader.source = (struct event *)write;
    lower(is_after_fence ? &location->lowest_after_fence : &location->lowest_reached, &reader);
    while (search.first_stamp != UINT32_MAX) pass_over_events();
    return &search;
}
