/* Keeps each thread's counts for each path, and adds its waits and samples to them. */
#include "program/preload/profile/lock_words.h"
#include "program/preload/profile/profile.h"
#include "system/clock.h"
#include "system/random.h"

#include <string.h>

/* A tally times all of its first events, and then ever fewer, down to one in RAREST_SAMPLE. */
enum { SAMPLES_PER_DOUBLING = 32, RAREST_SAMPLE = 256 };

enum { SHORTCUT_BITS = 6 };

_Thread_local struct profiled_thread me;

/* For a path of a single step. The general way reads three scattered tables, which a program that
 * makes system calls between its locks keeps pushing out of the caches. */
static _Thread_local struct shortcut {
    uint64_t key;
    struct tally *tally;
} shortcuts[1 << SHORTCUT_BITS];

/* The distances are random, so that they cannot fall into step with a pattern in the program. */
uint32_t sample_weight(struct sampler *sampler, uint64_t events) {
    if (sampler->left > 1) {
        sampler->left--;
        return 0;
    }
    uint32_t weight = sampler->weight ? sampler->weight : 1;
    uint64_t mean = events / SAMPLES_PER_DOUBLING;
    if (mean > RAREST_SAMPLE) mean = RAREST_SAMPLE;
    sampler->weight = mean > 1 ? 1 + random_below(&me.random, 2 * (uint32_t)mean - 1) : 1;
    sampler->left = sampler->weight;
    return weight;
}

RARE void add_sample(struct histogram *histogram, uint64_t ns, uint32_t weight) {
    ns = ns > area->clock_cost_ns ? ns - area->clock_cost_ns : 0;
    __atomic_fetch_add(&histogram->counts[histogram_bucket(ns)], weight, __ATOMIC_RELAXED);
    uint64_t max = __atomic_load_n(&histogram->max, __ATOMIC_RELAXED);
    while (ns > max && !__atomic_compare_exchange_n(&histogram->max, &max, ns, true,
                                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* Each slot takes a page of tallies at a time, since a processor fetches neighbouring lines ahead.
 * Returns 0 when there is no room. */
static uint32_t new_tally(struct thread_slot *slot) {
    if (slot->next_tally % TALLIES_PER_PAGE == 0) {
        if (area->last_tally_page >= MAX_TALLIES / TALLIES_PER_PAGE) return 0;
        slot->next_tally = ++area->last_tally_page * TALLIES_PER_PAGE;
    }
    return slot->next_tally < MAX_TALLIES ? slot->next_tally++ : 0;
}

/* The thread's first use of this path. */
RARE static struct tally *open_tally(uint32_t path) {
    if (!me.serial) {
        me.serial = ++area->threads;
        me.id = this_thread_id();
        me.random = me.serial;
        me.slot = thread_slot_open();
    }
    if (!me.slot) return NULL;
    if (!me.slot->tallies[path]) {
        uint32_t number = new_tally(me.slot);
        if (!number) return NULL;
        area->tallies[number].path = path;
        me.slot->tallies[path] = number;
    }
    struct tally *tally = &area->tallies[me.slot->tallies[path]];
    tally->thread = me.serial;
    tally->last_lock = NULL;
    tally->released_ns = 0;
    return tally;
}

struct tally *tally_for(uint32_t path) {
    if (me.slot) {
        struct tally *tally = &area->tallies[me.slot->tallies[path]];
        if (tally->thread == me.serial) return tally;
    }
    struct tally *tally = open_tally(path);
    if (!tally && is_counting()) area->unrecorded++;
    return tally;
}

__attribute__((noinline, flatten)) static struct tally *
tally_by_walking(struct caller caller, enum lock_kind kind, uint64_t key,
                 struct shortcut *shortcut) {
    struct walked_path path = call_path_of(caller, kind);
    struct tally *tally = tally_for(path.number);
    if (tally && path.is_single_step) *shortcut = (struct shortcut){key, tally};
    return tally;
}

struct tally *tally_of_caller(struct caller caller, enum lock_kind kind) {
    uint64_t unloads = atomic_load_explicit(&profiled_process.unloads, memory_order_relaxed);
    uint64_t key = (caller.return_address * LOCK_KINDS + kind) * 0x9e3779b97f4a7c15 + unloads;
    struct shortcut *shortcut = &shortcuts[key >> (64 - SHORTCUT_BITS)];
    return shortcut->key == key ? shortcut->tally : tally_by_walking(caller, kind, key, shortcut);
}

void tallies_after_fork(void) {
    me = (struct profiled_thread){0};
    memset(shortcuts, 0, sizeof shortcuts);
}

/* The first 64 paths that take several locks each get a bit. */
static uint64_t bit_of_path(struct path_samples *samples) {
    if (!samples->lock_bit && area->lock_bits_given < 64) {
        unsigned index = area->lock_bits_given++;
        if (index < 64) samples->lock_bit = (uint64_t)1 << index;
    }
    return samples->lock_bit;
}

RARE static void count_lock(struct tally *tally, void *lock, enum lock_kind kind) {
    struct path_samples *samples = &area->samples[tally->path];
    if (!tally->last_lock)
        distinct_add(&samples->threads, mix_bits(me.serial));
    else if (!tally->lock_bit && kind == LOCK_MUTEX)
        tally->lock_bit = bit_of_path(samples);
    distinct_add(&samples->locks, lock_identity(lock, kind, profiled_process.salt));
    if (kind == LOCK_MUTEX) mark_as_counted(lock, tally->lock_bit, profiled_process.salt);
}

void tally_note_lock(struct tally *tally, void *lock, enum lock_kind kind) {
    if (tally->last_lock == lock) return;
    if (!tally->last_lock || !tally->lock_bit ||
        !is_marked_as_counted(lock, tally->lock_bit, profiled_process.salt))
        count_lock(tally, lock, kind);
    tally->last_lock = lock;
}

/* The stack is looked at first, while the thread would only be waiting, and holds nobody up. */
struct timed_wait wait_begin(struct tally *tally, void *lock, enum lock_kind kind,
                             struct caller caller) {
    struct timed_wait wait = {tally, .start_ns = now_ns()};
    if (is_held_and_released(kind))
        wait.holder = __atomic_load_n(holder_mark(lock, kind), __ATOMIC_RELAXED);
    uint32_t stack = wait_stack_of(caller, tally->path, &wait.start_ns);
    wait.record = wait_record_for(lock, kind, tally->path, stack);
    struct thread_slot *slot = me.slot;
    slot->waiting_tally = (uint32_t)(tally - area->tallies);
    slot->waiting_for_path = wait.holder;
    slot->waiting_record =
        wait.record ? 1 + (uint32_t)(wait.record - area->books[slot->book].records) : 0;
    atomic_store_explicit(&slot->waiting_since_ns, wait.start_ns, memory_order_relaxed);
    return wait;
}

void wait_end(struct timed_wait *wait, uint64_t end_ns) {
    wait->end_ns = end_ns;
    atomic_store_explicit(&me.slot->waiting_since_ns, 0, memory_order_relaxed);
    atomic_store_explicit(&me.slot->seen_ns, wait->end_ns, memory_order_relaxed);
}

uint64_t wait_add(const struct timed_wait *wait, uint64_t *successes) {
    struct tally *tally = wait->tally;
    uint64_t wait_ns = counted_ns(area, wait->start_ns, wait->end_ns);
    tally_add_wait(tally, wait->holder, wait_ns);
    if (wait->record) wait->record->wait_ns += wait_ns;
    if (!successes) return wait_ns;
    ++*successes;
    uint32_t weight = sample_weight(&tally->wait_sampler, tally->contended + tally->retakes);
    if (weight) add_sample(&area->samples[tally->path].waits, wait_ns, weight);
    return wait_ns;
}
