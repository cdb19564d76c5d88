/* Gives each timed path and each sampled wait to its site, of which there is one for each name and
 * kind. */
#include "program/profile_sites.h"

#include "program/site_details.h"
#include "program/site_figures.h"
#include "record/records.h"
#include "record/site_waits.h"
#include "system/memory.h"
#include "system/random.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const lock_kind_names[LOCK_KINDS] = {
    [LOCK_MUTEX] = "mutex",     [LOCK_RWLOCK] = "rwlock",       [LOCK_SPINLOCK] = "spinlock",
    [LOCK_BARRIER] = "barrier", [LOCK_CONDITION] = "condition", [LOCK_SEMAPHORE] = "semaphore",
    [LOCK_FUTEX] = "futex"};

struct collector {
    const struct site *common;
    struct site_namer namer;
    struct profile profile;
    struct wait_details details;

    struct timed_paths paths;
    const char *modules[MAX_MODULES];
    struct call_stack stacks[MAX_STACKS];
};

static bool same_text(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

static bool same_site(const struct site *a, const struct site *b) {
    static const enum site_column identity[] = {S_SITE, S_KIND, S_FILE, S_SAMPLED};
    for (size_t i = 0; i < sizeof identity / sizeof *identity; i++)
        if (!same_text(a->at[identity[i]].text, b->at[identity[i]].text)) return false;
    return true;
}

static size_t index_of_site(struct profile *profile, const struct site *site) {
    size_t index = 0;
    while (index < profile->count && !same_site(&profile->at[index], site)) index++;
    if (index == profile->count) ARRAY_ADD(profile, *site);
    return index;
}

/* The program could have overwritten the shared memory, so no number in it is trusted. */
static struct file_address address_of(struct collector *collector, struct frame frame) {
    uint32_t number = frame.module % MAX_MODULES;
    const char **module = &collector->modules[number];
    if (number && !*module)
        *module = text("%.*s", MODULE_NAME_BYTES, collector->paths.area->modules[number].file);
    return (struct file_address){*module, frame.address};
}

static struct call_stack stack_of(struct collector *collector, const struct frame *frames,
                                  unsigned depth, unsigned most) {
    struct call_stack stack = {0};
    for (unsigned i = 0; i < depth && i < most; i++)
        ARRAY_ADD(&stack, address_of(collector, frames[i]));
    return stack;
}

static struct site_path path_of(struct collector *collector, uint32_t number) {
    const struct call_path *path = &collector->paths.area->paths[number];
    struct call_stack stack = stack_of(collector, path->frames, path->depth, MAX_FRAMES);
    return (struct site_path){stack, path->holder <= stack.count ? path->holder : 0,
                              address_of(collector, path->release)};
}

/* A path is left out if it has no room, or a module that the column cannot name. */
static void add_call_path(struct site *site, struct call_stack stack, size_t depth) {
    struct words frames = {0};
    for (size_t i = 0; i < depth; i++) {
        const char *module = stack.at[i].module;
        if (!module || strpbrk(module, ";|") || text_printable(module) != module) return;
        words_add(&frames, text("%s+0x%" PRIx64, module, stack.at[i].address));
    }
    const char *path = words_join(frames, ";"), *earlier = site->at[S_CALL_PATHS].text;
    if (depth == 0 || (earlier && words_have(words_split(earlier, '|'), path))) return;
    const char *all = earlier ? text("%s | %s", earlier, path) : path;
    if (strlen(all) < MAX_FIELD_BYTES) site->at[S_CALL_PATHS].text = all;
}

static void assign_path(struct collector *collector, uint32_t number) {
    struct site_path path = path_of(collector, number);
    struct site site = *collector->common;
    site.at[S_KIND].text = lock_kind_names[collector->paths.totals[number].kind];
    site.at[S_SAMPLED].text = "no";
    size_t depth = name_site(&collector->namer, &path, &site);
    size_t index = index_of_site(&collector->profile, &site);
    add_call_path(&collector->profile.at[index], path.stack, depth);
    collector->paths.site_of[number] = (int)index;
}

static void add_timed_detail(struct collector *collector, const struct wait_record *record) {
    const struct timed_paths *paths = &collector->paths;
    uint32_t path = record->path % MAX_PATHS, number = record->stack % MAX_STACKS;
    if (!record->wait_ns || paths->site_of[path] == NO_SITE) return;
    const struct wait_stack *stack = &paths->area->stacks[number];
    if (collector->stacks[number].count == 0)
        collector->stacks[number] =
            stack_of(collector, stack->frames, stack->depth, MAX_STACK_FRAMES);
    const char *program = address_of(collector, (struct frame){record->program}).module;
    struct lock_place lock = {record->process, program ? basename(program) : NULL, record->address,
                              address_of(collector, record->variable)};
    ARRAY_ADD(&collector->details,
              (struct wait_detail){(size_t)paths->site_of[path],
                                   paths->totals[path].lost_share * (double)record->wait_ns,
                                   record->identity, lock, collector->stacks[number]});
}

static void add_timed_details(struct collector *collector, const struct profile_area *area) {
    for (size_t book = 1; book <= area->book_count && book < MAX_BOOKS; book++)
        for (size_t i = 0; i < WAIT_RECORDS; i++)
            add_timed_detail(collector, &area->books[book].records[i]);
    for (uint32_t number = 1; number < MAX_STACKS; number++)
        if (area->stack_keys[number])
            add_timed_detail(collector,
                             &(struct wait_record){.wait_ns = area->stacks[number].other_locks_ns,
                                                   .path = area->stacks[number].path,
                                                   .stack = number});
}

static void add_timed_sites(struct collector *collector, const struct profile_area *area) {
    const struct path_total *totals = area_path_totals(area);
    collector->paths.area = area;
    collector->paths.totals = totals;
    for (uint32_t number = 0; number < MAX_PATHS; number++) {
        collector->paths.site_of[number] = NO_SITE;
        if (!totals[number].is_site) continue;
        struct site_path path = path_of(collector, number);
        learn_wrappers(&collector->namer, &path);
    }
    for (uint32_t number = 0; number < MAX_PATHS; number++)
        if (totals[number].is_site) assign_path(collector, number);
    fill_timed_figures(&collector->paths, &collector->profile);
    add_timed_details(collector, area);
}

/* A library's own lock is named for the call too, since the user's line shows no lock. */
static size_t site_of_sampled(struct collector *collector, const struct sampled_wait *wait) {
    struct site_namer *namer = &collector->namer;
    struct site site = *collector->common;
    enum lock_kind kind = wait->kind == LOCK_FUTEX ? kind_of_futex(namer, wait->stack) : wait->kind;
    name_site(namer, &(struct site_path){wait->stack}, &site);
    const char *call = kind == LOCK_FUTEX ? name_library_call(namer, wait->stack) : NULL;
    if (call && strcmp(call, "syscall") != 0)
        site.at[S_SITE].text = text("%s in %s", site.at[S_SITE].text, call);
    site.at[S_KIND].text = lock_kind_names[kind];
    site.at[S_SAMPLED].text = "yes";
    site.at[S_SWAPPABLE].text = "no";
    site.at[S_ACQUISITIONS].number = site.at[S_CONTENDED].number = site.at[S_WAIT].number = 0;
    site.at[S_LOCKS].number = site.at[S_THREADS].number = 0;
    return index_of_site(&collector->profile, &site);
}

/* A lock or a thread that was seen at a site. */
struct sighting {
    size_t site;
    uint64_t thing;
};

static int by_site_and_thing(const void *first, const void *second) {
    const struct sighting *a = first, *b = second;
    if (a->site != b->site) return a->site < b->site ? -1 : 1;
    return (a->thing > b->thing) - (a->thing < b->thing);
}

static void count_different(struct sighting *seen, size_t count, struct profile *profile,
                            enum site_column column) {
    qsort(seen, count, sizeof *seen, by_site_and_thing);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || by_site_and_thing(&seen[i - 1], &seen[i]) != 0)
            profile->at[seen[i].site].at[column].number++;
}

static void add_sampled_sites(struct collector *collector, struct sampled_waits sampled) {
    struct sighting *locks = pool_alloc(sampled.count, sizeof *locks);
    struct sighting *threads = pool_alloc(sampled.count, sizeof *threads);
    for (size_t i = 0; i < sampled.count; i++) {
        const struct sampled_wait *wait = &sampled.at[i];
        size_t index = site_of_sampled(collector, wait);
        uint64_t identity = mix_bits(mix_bits((uint64_t)wait->lock.process) + wait->lock.address);
        double wait_ns = round(wait->wait_ns);
        collector->profile.at[index].at[S_WAIT].number += wait_ns;
        ARRAY_ADD(&collector->details,
                  (struct wait_detail){index, wait_ns, identity, wait->lock, wait->stack});
        locks[i] = (struct sighting){index, identity};
        threads[i] = (struct sighting){index, (uint64_t)wait->thread};
    }
    count_different(locks, sampled.count, &collector->profile, S_LOCKS);
    count_different(threads, sampled.count, &collector->profile, S_THREADS);
}

struct profile profile_of_waits(const struct profile_area *area, struct sampled_waits sampled,
                                const struct site *common) {
    struct collector *collector = pool_alloc(1, sizeof *collector);
    collector->common = common;
    if (area) add_timed_sites(collector, area);
    if (sampled.count) add_sampled_sites(collector, sampled);
    store_details(&collector->namer, collector->details, &collector->profile);
    site_namer_close(&collector->namer);
    struct profile profile = collector->profile;
    pool_free(collector);
    profile_sort(&profile);
    return profile;
}
