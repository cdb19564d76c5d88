/* Keeps each thread's counts for each path, and adds its waits and samples to them. */
#include "program/preload/profile/lock_words.h"
#include "program/preload/profile/profile.h"
#include "system/clock.h"
#include "system/random.h"

/* A tally times all of its first events, and then ever fewer, down to one in RAREST_SAMPLE. */
enum { SAMPLES_PER_DOUBLING = 64, RAREST_SAMPLE = 256 };

_Thread_local struct profiled_thread me;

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
        uint32_t number = area->tally_count < MAX_TALLIES ? ++area->tally_count : MAX_TALLIES;
        if (number >= MAX_TALLIES) return NULL;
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

void tally_note_lock(struct tally *tally, void *lock, enum lock_kind kind) {
    if (tally->last_lock == lock) return;
    struct path_samples *samples = &area->samples[tally->path];
    if (!tally->last_lock) distinct_add(&samples->threads, mix_bits(me.serial));
    tally->last_lock = lock;
    distinct_add(&samples->locks, lock_identity(lock, kind, profiled_process.salt));
}

/* The stack is looked at first, while the thread would only be waiting, and holds nobody up. */
struct timed_wait wait_begin(struct tally *tally, void *lock, enum lock_kind kind,
                             struct caller caller) {
    struct timed_wait wait = {tally};
    if (is_held_and_released(kind))
        wait.holder = __atomic_load_n(holder_mark(lock, kind), __ATOMIC_RELAXED);
    wait.record = wait_record_for(lock, kind, tally->path, wait_stack_of(caller, tally->path));
    struct thread_slot *slot = me.slot;
    slot->waiting_tally = (uint32_t)(tally - area->tallies);
    slot->waiting_for_path = wait.holder;
    slot->waiting_record =
        wait.record ? 1 + (uint32_t)(wait.record - area->books[slot->book].records) : 0;
    wait.start_ns = now_ns();
    atomic_store_explicit(&slot->waiting_since_ns, wait.start_ns, memory_order_relaxed);
    return wait;
}

void wait_end(struct timed_wait *wait) {
    wait->end_ns = now_ns();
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
