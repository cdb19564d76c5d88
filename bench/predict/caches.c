/* Serves the requests for cache lines, and works out when each is answered. */
#include "predict/caches.h"

#include "system/memory.h"
#include "system/random.h"

#include <math.h>
#include <string.h>

enum { FIRST_TABLE_SIZE = 1024, READS_PER_UPSET = 4 };

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

void caches_init(struct caches *caches, const struct machine_model *model, struct events *events,
                 struct cache_listener listener, uint64_t seed) {
    *caches = (struct caches){.events = events, .listener = listener, .random = seed};
    for (enum cost cost = 0; cost < COSTS; cost++)
        caches->cost[cost] = llround(model->cost_ns[cost] * (double)PS_PER_NS);
    caches->cores_per_cache = model->shape[SHAPE_CORES_PER_CACHE];
    caches->cores_per_node = caches->cores_per_cache * model->shape[SHAPE_CACHES_PER_NODE];
    caches->cores = caches->cores_per_node * model->shape[SHAPE_NODES];
    caches->places = pool_alloc(caches->cores, sizeof *caches->places);
    for (unsigned core = 0; core < caches->cores; core++)
        caches->places[core] =
            (struct core_place){core / caches->cores_per_cache, core / caches->cores_per_node};
    caches->table_size = FIRST_TABLE_SIZE;
    caches->table = pool_alloc(caches->table_size, sizeof(struct cache_line *));
}

int64_t caches_draw_cost(struct caches *caches, enum cost cost) {
    return caches->cost[cost] * (768 + random_below(&caches->random, 513)) / 1024;
}

/* Returns the slot that holds the line at this address, or the empty one where it belongs. */
static struct cache_line **slot_of(const struct caches *caches, uintptr_t address) {
    size_t mask = caches->table_size - 1;
    size_t slot = (address * 0x9e3779b97f4a7c15) >> 36 & mask;
    while (caches->table[slot] && caches->table[slot]->address != address) slot = (slot + 1) & mask;
    return &caches->table[slot];
}

struct cache_line *caches_find(const struct caches *caches, uintptr_t address) {
    return *slot_of(caches, address - address % LINE_BYTES);
}

static void grow_table(struct caches *caches) {
    struct cache_line **old = caches->table;
    size_t old_size = caches->table_size;
    caches->table_size *= 4;
    caches->table = pool_alloc(caches->table_size, sizeof(struct cache_line *));
    for (size_t i = 0; i < old_size; i++)
        if (old[i]) *slot_of(caches, old[i]->address) = old[i];
    pool_free((void *)old);
}

static size_t holder_words(const struct caches *caches) {
    return (caches->cores + 63) / 64;
}

static void add_holder(struct cache_line *line, unsigned core) {
    line->holders[core / 64] |= UINT64_C(1) << core % 64;
}

struct cache_line *caches_add(struct caches *caches, uintptr_t address, unsigned owner) {
    if (2 * ++caches->line_count > caches->table_size) grow_table(caches);
    size_t words = holder_words(caches) + caches->watcher_words;
    struct cache_line *line = pool_alloc(1, sizeof *line + words * sizeof(uint64_t));
    line->address = address - address % LINE_BYTES;
    line->owner = line->latest_core = owner;
    line->holders = (uint64_t *)(line + 1);
    line->watchers = line->holders + holder_words(caches);
    add_holder(line, owner);
    *slot_of(caches, line->address) = line;
    return line;
}

static bool is_held_by_any(const struct cache_line *line, unsigned first_core, unsigned end_core) {
    for (unsigned word = first_core / 64; word * 64 < end_core; word++) {
        uint64_t bits = line->holders[word];
        if (word == first_core / 64) bits &= ~UINT64_C(0) << first_core % 64;
        if (word == end_core / 64) bits &= (UINT64_C(1) << end_core % 64) - 1;
        if (bits) return true;
    }
    return false;
}

/* Says whether these cores can serve a request among themselves. A reader gets the line from any
 * holder, and a writer must reach them all. */
static bool is_served_within(const struct caches *caches, const struct cache_line *line,
                             bool writes, unsigned group, unsigned group_size) {
    unsigned first = group * group_size, end = first + group_size;
    if (!writes) return is_held_by_any(line, first, end);
    return !is_held_by_any(line, 0, first) && !is_held_by_any(line, end, caches->cores);
}

static enum cost distance(const struct caches *caches, const struct cache_line *line,
                          const struct line_request *request) {
    const struct core_place *place = &caches->places[request->core];
    if (is_served_within(caches, line, request->writes, place->cache, caches->cores_per_cache))
        return COST_TRANSFER;
    if (is_served_within(caches, line, request->writes, place->node, caches->cores_per_node))
        return COST_TRANSFER_ACROSS_CACHES;
    return COST_TRANSFER_ACROSS_NODES;
}

/* A request from far away travels while the line serves others, so that only a third of its way is
 * left when it is served. */
static int64_t draw_arrival(struct caches *caches, const struct cache_line *line,
                            const struct line_request *request, int64_t now) {
    enum cost cost = distance(caches, line, request);
    int64_t whole_way = caches_draw_cost(caches, cost);
    if (cost == COST_TRANSFER) return now + whole_way;
    int64_t way_left = later(caches->cost[COST_TRANSFER], whole_way / 3);
    return later(request->made_at + whole_way, now + way_left);
}

/* It is between nothing and twice the mean, so a retry is sometimes in time and sometimes not. */
static int64_t draw_keep(struct caches *caches) {
    return caches->cost[COST_KEEP] * random_below(&caches->random, 2049) / 1024;
}

/* Requests are served in order, except that a line which has come to a cache or a node first serves
 * those that were waiting there when it came.
 *
 * Now and then, a core that has just read the line gets its write in before those that wait. If it
 * never did, a waiter that looks before it writes would lose every race against the holder. */
static struct line_request *choose_request(const struct caches *caches,
                                           const struct cache_line *line) {
    for (struct line_request *request = line->first_request; line->favours_reader && request;
         request = request->next)
        if (request->core == line->latest_core) return request;
    if (caches->cores_per_cache == caches->cores) return line->first_request;
    const struct core_place *here = &caches->places[line->latest_core];
    struct line_request *in_node = NULL;
    for (struct line_request *request = line->first_request;
         request && request->made_at <= line->entered_cache_at; request = request->next) {
        const struct core_place *there = &caches->places[request->core];
        if (there->cache == here->cache) return request;
        if (!in_node && there->node == here->node && request->made_at <= line->entered_node_at)
            in_node = request;
    }
    return in_node ? in_node : line->first_request;
}

/* Both return when the line arrives. */
static int64_t serve_write(struct caches *caches, struct cache_line *line,
                           const struct line_request *request, int64_t now) {
    int64_t arrival = draw_arrival(caches, line, request, now);
    memset(line->holders, 0, holder_words(caches) * sizeof *line->holders);
    line->owner = request->core;
    line->favours_reader = false;
    line->usable_at = arrival;
    line->free_at = arrival + 1 + draw_keep(caches);
    return arrival;
}

static int64_t serve_read(struct caches *caches, struct cache_line *line,
                          const struct line_request *request, int64_t now) {
    line->reads_done_at = later(draw_arrival(caches, line, request, now),
                                line->reads_done_at + caches->cost[COST_EXTRA_READER]);
    line->owner = NO_CORE;
    line->favours_reader = random_below(&caches->random, READS_PER_UPSET) == 0;
    return line->reads_done_at;
}

static void note_arrival(const struct caches *caches, struct cache_line *line, unsigned core,
                         int64_t arrival) {
    if (caches->places[core].cache != caches->places[line->latest_core].cache)
        line->entered_cache_at = later(line->entered_cache_at, arrival);
    if (caches->places[core].node != caches->places[line->latest_core].node)
        line->entered_node_at = later(line->entered_node_at, arrival);
    line->latest_core = core;
    add_holder(line, core);
}

/* The hardware threads of a core share its cache, so one transfer answers all that it satisfies. */
static void answer_core(struct caches *caches, struct cache_line *line,
                        const struct line_request *served, int64_t arrival) {
    caches->listener.answered(served, line, arrival, true);
    unsigned *unanswered = &caches->places[served->core].requests;
    struct line_request *previous = NULL;
    for (struct line_request **link = &line->first_request; *link && *unanswered > 0;) {
        struct line_request *request = *link;
        if (request->core != served->core || (request->writes && !served->writes)) {
            previous = request;
            link = &request->next;
            continue;
        }
        *link = request->next;
        if (request == line->last_request) line->last_request = previous;
        --*unanswered;
        if (request != served) caches->listener.answered(request, line, arrival, !request->writes);
    }
}

void caches_serve(struct caches *caches, struct cache_line *line, int64_t now) {
    line->is_due = false;
    while (line->first_request) {
        const struct line_request *request = choose_request(caches, line);
        int64_t writable_at =
            line->reads_done_at + (line->favours_reader ? caches->cost[COST_ATOMIC] : 0);
        int64_t start = request->writes ? later(line->free_at, writable_at) : line->free_at;
        if (start > now) {
            line->is_due = true;
            events_add(caches->events, start, line, 0);
            return;
        }
        int64_t arrival = request->writes ? serve_write(caches, line, request, now)
                                          : serve_read(caches, line, request, now);
        caches->transfers++;
        note_arrival(caches, line, request->core, arrival);
        caches->listener.moved(request, line, now);
        answer_core(caches, line, request, arrival);
    }
}

void caches_request(struct caches *caches, struct cache_line *line, struct line_request *request) {
    caches->places[request->core].requests++;
    request->next = NULL;
    if (line->last_request)
        line->last_request->next = request;
    else
        line->first_request = request;
    line->last_request = request;
    if (!line->is_due) caches_serve(caches, line, request->made_at);
}
