/* Picks the locks and stacks that are worth a name. A look-up in a large program's symbols takes
 * about a millisecond, and a run may have waited for millions of locks. */
#include "program/site_details.h"

#include "record/site_waits.h"
#include "system/memory.h"

#include <stdlib.h>
#include <string.h>

/* A site's stacks are named until those that are left have less than this share of its time, or of
 * the run's. */
static const double UNNAMED_SHARE_OF_SITE = 0.001, UNNAMED_SHARE_OF_RUN = 0.00001;

/* The details of one lock, which lie together. */
struct lock_total {
    const struct wait_detail *first, *end;
    double wait_ns;
};

struct lock_totals {
    ARRAY_OF(struct lock_total);
};

struct named_detail {
    const struct wait_detail *detail;
    const struct named_lock *lock;
};

struct named_details {
    ARRAY_OF(struct named_detail);
};

static int by_lock(const void *first, const void *second) {
    const struct wait_detail *a = first, *b = second;
    if (a->identity != b->identity) return a->identity < b->identity ? -1 : 1;
    return (a->lock.process > b->lock.process) - (a->lock.process < b->lock.process);
}

static int worst_lock_first(const void *first, const void *second) {
    const struct lock_total *a = first, *b = second;
    return (a->wait_ns < b->wait_ns) - (a->wait_ns > b->wait_ns);
}

static int worst_detail_first(const void *first, const void *second) {
    const struct named_detail *a = first, *b = second;
    return (a->detail->wait_ns < b->detail->wait_ns) - (a->detail->wait_ns > b->detail->wait_ns);
}

static struct lock_totals locks_worst_first(struct wait_details details) {
    struct lock_totals locks = {0};
    qsort(details.at, details.count, sizeof *details.at, by_lock);
    for (const struct wait_detail *detail = details.at; detail < details.at + details.count;
         detail++) {
        if (detail == details.at || detail->identity != detail[-1].identity)
            ARRAY_ADD(&locks, (struct lock_total){detail});
        locks.at[locks.count - 1].end = detail + 1;
        locks.at[locks.count - 1].wait_ns += detail->wait_ns;
    }
    if (locks.count) qsort(locks.at, locks.count, sizeof *locks.at, worst_lock_first);
    return locks;
}

/* A lock that processes share goes by the first of them. */
static const struct named_lock *name_lock(struct site_namer *namer, struct lock_place place) {
    struct named_lock *lock = pool_alloc(1, sizeof *lock);
    *lock =
        (struct named_lock){place.process, place.address, place.program ? place.program : "unknown",
                            name_variable(namer, place.variable)};
    return lock;
}

/* Returns the details of each site. A lock that has a name has it at all of its sites, as long as
 * they have room, so that its time adds up. */
static struct named_details *name_locks(struct site_namer *namer, struct lock_totals locks,
                                        size_t site_count) {
    struct named_details *of_site = pool_alloc(site_count, sizeof *of_site);
    struct room {
        size_t locks;
        const struct named_lock *latest;
    } *rooms = pool_alloc(site_count, sizeof *rooms);
    for (size_t rank = 0; rank < locks.count; rank++) {
        const struct lock_total *total = &locks.at[rank];
        bool is_wanted = rank < MOST_NAMED_LOCKS;
        for (const struct wait_detail *detail = total->first; detail < total->end; detail++)
            if (rooms[detail->site].locks == 0) is_wanted = true;
        const struct named_lock *lock =
            is_wanted && total->first->identity ? name_lock(namer, total->first->lock) : NULL;
        for (const struct wait_detail *detail = total->first; detail < total->end; detail++) {
            struct room *room = &rooms[detail->site];
            if (lock && room->latest != lock && room->locks < MOST_NAMED_LOCKS)
                *room = (struct room){room->locks + 1, lock};
            ARRAY_ADD(&of_site[detail->site],
                      (struct named_detail){detail, room->latest == lock ? lock : NULL});
        }
    }
    return of_site;
}

/* A stripped program keeps the names that it exports, and a frame with a name ends in its place. */
static void add_named_caller(struct site *site, struct words frames) {
    const char **name = &site->at[S_SITE].text, *caller = NULL;
    if (site->at[S_FUNCTION].text) return;
    for (size_t i = 0; i < frames.count; i++) {
        if (caller && strncmp(*name, frames.at[i], strlen(frames.at[i])) == 0) {
            *name = text("%s under %.*s", *name, (int)(strrchr(caller, '(') - 1 - caller), caller);
            return;
        }
        if (text_ends_with(frames.at[i], ")") && strstr(frames.at[i], " (")) caller = frames.at[i];
    }
}

static void store_site(struct site_namer *namer, struct named_details details, double run_ns,
                       struct site *site) {
    if (details.count == 0) return;
    qsort(details.at, details.count, sizeof *details.at, worst_detail_first);
    double site_ns = site->at[S_WAIT].number, left_ns = site_ns;
    struct site_waits waits = {0};
    for (size_t i = 0; i < details.count; i++) {
        const struct wait_detail *detail = details.at[i].detail;
        struct site_wait wait = {detail->wait_ns, details.at[i].lock};
        if (left_ns > UNNAMED_SHARE_OF_SITE * site_ns && left_ns > UNNAMED_SHARE_OF_RUN * run_ns)
            wait.frames = name_frames(namer, detail->stack);
        const char *call = wait.frames.count && site_is_sampled(site)
                               ? name_library_call(namer, detail->stack)
                               : NULL;
        if (call) words_add(&wait.frames, call);
        left_ns -= detail->wait_ns;
        ARRAY_ADD(&waits, wait);
    }
    site_waits_store(site, waits);
    add_named_caller(site, waits.at[0].frames);
}

void store_details(struct site_namer *namer, struct wait_details details, struct profile *profile) {
    if (details.count == 0) return;
    double run_ns = 0;
    for (size_t i = 0; i < profile->count; i++) run_ns += profile->at[i].at[S_WAIT].number;
    struct named_details *of_site = name_locks(namer, locks_worst_first(details), profile->count);
    for (size_t i = 0; i < profile->count; i++)
        store_site(namer, of_site[i], run_ns, &profile->at[i]);
}
