/* The cost model knows which cores hold each cache line, and how long a core waits for one.
 *
 * A line is owned by one core, which may write it, or shared by any number, which may read it. A
 * core that lacks the right makes a request. Writes are served one at a time, and readers overlap.
 * Caches never run out of room. Nothing here knows about locks, or runs any code of one. */
#pragma once
#include "predict/events.h"
#include "record/machine_file.h"

enum { NO_CORE = MAX_SIMULATED_CPUS, LINE_BYTES = 64 };

/* The requester provides the memory, and leaves it alone until the request is answered. */
struct line_request {
    struct line_request *next;
    unsigned thread, core;
    bool writes;
    int64_t made_at;
};

struct cache_line {
    uintptr_t address;
    unsigned owner;       /* It is NO_CORE when the line is shared. */
    unsigned latest_core; /* This core fetched it last. */
    /* The owner can use it then, once it has arrived and its last atomic is done. */
    int64_t usable_at;
    int64_t free_at; /* It can serve the next request of any kind then. */
    /* The last reader so far gets it then. A write waits for that. */
    int64_t reads_done_at;
    bool favours_reader; /* That reader has a moment in which its write would go first. */
    int64_t entered_cache_at, entered_node_at;
    struct line_request *first_request, *last_request;
    bool is_due;       /* An event for it is pending. */
    uint64_t *holders; /* It has a bit for each core. */

    /* The rest belongs to the caller, and starts as zero. */
    uint64_t changes;
    /* It stays set until another thread has read the change. */
    const struct timed_thread *changed_by;
    unsigned first_user;
    bool has_other_users;
    uint64_t *watchers; /* It has a bit for each thread. */
    struct line_traffic *traffic;
    struct line_request posted; /* No thread waits for this one. */
    bool is_posted;
};

struct cache_listener {
    /* The request's thread may go on at `time`. If it is not `granted`, the line came for the other
     * hardware thread of its core, and may be gone again. */
    void (*answered)(const struct line_request *request, struct cache_line *line, int64_t time,
                     bool granted);
    /* The line sets off for the request's core, and the others have lost what rights they must. */
    void (*moved)(const struct line_request *request, struct cache_line *line, int64_t time);
};

struct caches {
    struct events *events;
    struct cache_listener listener;
    uint64_t random;
    uint64_t transfers;

    int64_t cost[COSTS];
    unsigned cores, cores_per_cache, cores_per_node;
    unsigned watcher_words; /* The caller sets it before it adds a line. */
    struct core_place {
        unsigned cache, node;
        unsigned requests; /* This many of its requests are not answered yet. */
    } * places;
    struct cache_line **table;
    size_t table_size, line_count;
};

void caches_init(struct caches *caches, const struct machine_model *model, struct events *events,
                 struct cache_listener listener, uint64_t seed);

/* Returns the cost, varied by a quarter either way. With fixed costs, threads would fall into
 * rhythms that no real machine keeps up. */
int64_t caches_draw_cost(struct caches *caches, enum cost cost);

/* Returns NULL for a line that was never added. */
struct cache_line *caches_find(const struct caches *caches, uintptr_t address);
struct cache_line *caches_add(struct caches *caches, uintptr_t address, unsigned owner);

static inline bool line_allows(const struct cache_line *line, unsigned core, bool writes) {
    return writes ? line->owner == core : line->holders[core / 64] >> core % 64 & 1;
}

/* Call this for a request that line_allows refuses. The answer comes through the listener, maybe at
 * once. */
void caches_request(struct caches *caches, struct cache_line *line, struct line_request *request);
/* Call this when the line's event is due. */
void caches_serve(struct caches *caches, struct cache_line *line, int64_t now);
