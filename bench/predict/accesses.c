/* Makes simulated threads wait for their cache lines. */
#include "predict/accesses.h"

#include "predict/spinning.h"
#include "predict/traffic.h"
#include "simulator/fibers.h"
#include "system/memory.h"
#include "system/random.h"

/* An access that hits takes this long, with the few instructions around it. */
enum { HIT_PS = 500 };

/* This is the line that a core asked for last, which its other hardware thread may need too. */
struct incoming {
    const struct cache_line *line;
    int64_t at;
};

struct address_range {
    uintptr_t from, to;
};

static struct {
    struct incoming *incoming;
    struct {
        ARRAY_OF(struct address_range);
    } used;
} memory;

static bool is_write(enum access_kind kind) {
    return kind == TIMED_STORE || kind == TIMED_ATOMIC;
}

static void on_answer(const struct line_request *request, struct cache_line *line, int64_t time,
                      bool granted) {
    if (request == &line->posted) {
        line->is_posted = false;
        return;
    }
    struct timed_thread *thread = &timeline.threads[request->thread];
    memory.incoming[request->core] = (struct incoming){line, time};
    thread->granted = granted;
    if (time > thread->answered_at) thread->answered_at = time;
    if (--thread->unanswered == 0) timeline_resume_at(thread, thread->answered_at);
}

static void on_move(const struct line_request *request, struct cache_line *line, int64_t time) {
    spin_wake(line, time);
    if (traffic_is_recorded()) traffic_note_transfer(line, request->core);
}

void accesses_init(const struct machine_model *model, unsigned threads, uint64_t seed) {
    timeline_init(model, threads, (struct cache_listener){on_answer, on_move}, seed);
    memory.incoming = pool_alloc(timeline.caches.cores, sizeof *memory.incoming);
    memory.used.count = 0;
}

void accesses_assume_used(uintptr_t from, uintptr_t to) {
    ARRAY_ADD(&memory.used, (struct address_range){from, to});
}

static struct cache_line *line_at(const struct timed_thread *thread, uintptr_t address) {
    struct cache_line *line = caches_find(&timeline.caches, address);
    if (!line) {
        unsigned user = thread->index;
        for (size_t i = 0; i < memory.used.count; i++)
            if (address >= memory.used.at[i].from && address < memory.used.at[i].to)
                user = random_below(&timeline.caches.random, timeline.thread_count);
        line = caches_add(&timeline.caches, address, timeline.threads[user].core);
        line->first_user = user;
    }
    line->has_other_users |= line->first_user != thread->index;
    return line;
}

static void request_line(struct timed_thread *thread, unsigned slot, struct cache_line *line,
                         bool writes) {
    thread->requests[slot] = (struct line_request){
        .thread = thread->index, .core = thread->core, .writes = writes, .made_at = thread->clock};
    caches_request(&timeline.caches, line, &thread->requests[slot]);
}

/* Returns when a core that has the right to a line can use it. */
static int64_t usable_at(const struct timed_thread *thread, const struct cache_line *line) {
    const struct incoming *incoming = &memory.incoming[thread->core];
    if (line->owner == thread->core) return line->usable_at;
    return incoming->line == line ? incoming->at : 0;
}

/* Reading what the core's other hardware thread has just written moves no line, but it is not free:
 * the published hand-overs within a core take about half a transfer. */
static bool was_changed_by_sibling(const struct timed_thread *thread,
                                   const struct cache_line *line) {
    return line->changed_by && line->changed_by != thread && line->changed_by->core == thread->core;
}

static bool has_line(struct timed_thread *thread, struct cache_line *line, enum access_kind kind) {
    if (thread->granted) return true;
    bool is_constant = kind == TIMED_PLAIN_READ && line->changes == 0;
    if (is_constant && line_allows(line, thread->core, false))
        return timeline_may_run_ahead(thread);
    while (timeline_is_first(thread)) {
        if (!line_allows(line, thread->core, is_write(kind))) {
            spin_forget(&thread->spin);
            thread->unanswered = 1;
            request_line(thread, 0, line, is_write(kind));
            return false;
        }
        if (usable_at(thread, line) > thread->clock) {
            thread->clock = usable_at(thread, line);
        } else if (!is_write(kind) && was_changed_by_sibling(thread, line)) {
            thread->clock += caches_draw_cost(&timeline.caches, COST_TRANSFER) / 2;
            line->changed_by = NULL;
        } else {
            return true;
        }
    }
    return false;
}

static void start_waiting(struct timed_thread *thread, struct cache_line *line) {
    thread->line = line;
    thread->line_wanted_at = thread->clock;
}

static void stop_waiting(struct timed_thread *thread, enum access_kind kind) {
    int64_t waited = thread->clock - thread->line_wanted_at;
    if (kind == TIMED_STORE)
        thread->overlap += waited;
    else if (kind == TIMED_ATOMIC || waited > 0)
        thread->overlap = 0;
    thread->line = NULL;
    thread->granted = false;
}

static void charge(struct timed_thread *thread, struct cache_line *line,
                   const struct timed_access *access) {
    if (traffic_is_recorded())
        traffic_note_access(line, thread->core, access->address, access->size,
                            is_write(access->kind), access->pc);
    if (access->kind == TIMED_ATOMIC) {
        thread->clock += timeline.caches.cost[COST_ATOMIC];
        line->usable_at = thread->clock;
    }
    thread->clock += HIT_PS;
    timeline.steps++;
}

static bool try_one_line(struct timed_thread *thread, const struct timed_access *access) {
    if (!thread->line) start_waiting(thread, line_at(thread, access->address));
    struct cache_line *line = thread->line;
    if (!has_line(thread, line, access->kind)) return false;
    stop_waiting(thread, access->kind);
    if (!access->may_spin)
        spin_forget(&thread->spin);
    else if (spin_set_aside(thread, access->pc, line, is_write(access->kind)))
        return false;
    charge(thread, line, access);
    return true;
}

/* Returns how many of the lines are missing, which are then on their way. */
static unsigned request_lines(struct timed_thread *thread, uintptr_t address, unsigned count,
                              bool writes) {
    struct cache_line *missing[MOST_FETCHES];
    unsigned missing_count = 0;
    for (size_t i = 0; i < count; i++) {
        struct cache_line *line = line_at(thread, address + i * LINE_BYTES);
        if (!line_allows(line, thread->core, writes)) missing[missing_count++] = line;
    }
    thread->unanswered = thread->lines_missing = missing_count;
    for (unsigned i = 0; i < missing_count; i++) request_line(thread, i, missing[i], writes);
    return missing_count;
}

static bool try_lines(struct timed_thread *thread, const struct timed_access *access) {
    uintptr_t first = access->address - access->address % LINE_BYTES;
    size_t total = (access->address + access->size - 1 - first) / LINE_BYTES + 1;
    spin_forget(&thread->spin);
    while (thread->lines_done < total) {
        uintptr_t address = first + thread->lines_done * LINE_BYTES;
        size_t left = total - thread->lines_done;
        unsigned count = left < MOST_FETCHES ? (unsigned)left : MOST_FETCHES;
        if (!thread->line) {
            if (!timeline_is_first(thread)) return false;
            start_waiting(thread, line_at(thread, address));
            if (request_lines(thread, address, count, is_write(access->kind))) return false;
        }
        /* The lines travel together, but the core takes them in one after another. */
        if (thread->lines_missing > 1)
            thread->clock += (thread->lines_missing - 1) * timeline.caches.cost[COST_ATOMIC];
        stop_waiting(thread, access->kind);
        for (size_t i = 0; i < count; i++) {
            struct timed_access part = {access->kind, address + i * LINE_BYTES, LINE_BYTES,
                                        access->pc};
            charge(thread, line_at(thread, part.address), &part);
        }
        thread->lines_done += count;
    }
    thread->lines_done = 0;
    return true;
}

bool access_try(struct timed_thread *thread, const struct timed_access *access) {
    if (access->address % LINE_BYTES + access->size > LINE_BYTES) return try_lines(thread, access);
    return try_one_line(thread, access);
}

void access_post_store(struct timed_thread *thread, uintptr_t address) {
    struct cache_line *line = line_at(thread, address);
    if (!line->is_posted && !line_allows(line, thread->core, true)) {
        line->is_posted = true;
        line->posted = (struct line_request){.thread = thread->index,
                                             .core = thread->core,
                                             .writes = true,
                                             .made_at = thread->clock};
        caches_request(&timeline.caches, line, &line->posted);
    }
    charge(thread, line, &(struct timed_access){TIMED_STORE, address, sizeof(uint64_t)});
    access_changed(thread, address, sizeof(uint64_t), thread->clock);
}

void access_changed(struct timed_thread *thread, uintptr_t address, size_t size, int64_t time) {
    for (uintptr_t at = address - address % LINE_BYTES; at < address + size; at += LINE_BYTES) {
        struct cache_line *line = line_at(thread, at);
        /* Local variables are part of a thread's fingerprint, so a spin loop may set them. */
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        if (!line->has_other_users && fiber_stack_holds(thread->index, (void *)address)) continue;
        line->changes++;
        line->changed_by = thread;
        spin_forget(&thread->spin);
        spin_wake(line, time);
    }
}
