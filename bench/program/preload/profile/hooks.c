/* Counts each of the program's lock calls and passes it on to glibc.
 *
 * Every acquisition is counted. It tries the lock first, and reads the clock only if that fails, so
 * every wait is timed too. Holds and gaps are timed for a random sample. */
#include "program/preload/profile/lock_words.h"
#include "program/preload/profile/profile.h"
#include "program/preload/profile/retakes.h"
#include "system/clock.h"
#include "system/random.h"

enum { MOST_TIMED_HOLDS = 16, RECENT_LOCKS = 16 };
/* A tally times all of its first events, and then ever fewer, down to one in RAREST_SAMPLE. */
enum { SAMPLES_PER_DOUBLING = 64, RAREST_SAMPLE = 256 };

struct profile_area *area;
static uint64_t process_salt; /* makes the same address in two processes two locks */

struct timed_hold {
    const void *lock;
    struct tally *tally;
    uint64_t since_ns, identity;
    uint32_t weight, depth;
};

static _Thread_local struct {
    struct thread_slot *slot;
    uint32_t serial; /* 0 until the thread has asked for a slot */
    unsigned hold_count;
    uint64_t random;
    struct recent_lock {
        const void *lock;
        struct tally *tally; /* which has been timing a gap since it released this lock */
    } recent[RECENT_LOCKS];
    struct timed_hold holds[MOST_TIMED_HOLDS];
} me;

static enum lock_kind kind_of(enum access access) {
    if (access == ACCESS_MUTEX) return LOCK_MUTEX;
    return access == ACCESS_SPIN ? LOCK_SPINLOCK : LOCK_RWLOCK;
}

static struct recent_lock *recent_entry(const void *lock) {
    return &me.recent[((uintptr_t)lock * 0x9e3779b97f4a7c15 >> 32) % RECENT_LOCKS];
}

/* Returns how many events this one stands for, or 0 if it is not sampled. The distances are random,
 * so that they cannot fall into step with a pattern in the program. */
static uint32_t sample_weight(struct sampler *sampler, uint64_t events) {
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

RARE static void add_sample(struct histogram *histogram, uint64_t ns, uint32_t weight) {
    ns = ns > area->clock_cost_ns ? ns - area->clock_cost_ns : 0;
    __atomic_fetch_add(&histogram->counts[histogram_bucket(ns)], weight, __ATOMIC_RELAXED);
    uint64_t max = __atomic_load_n(&histogram->max, __ATOMIC_RELAXED);
    while (ns > max && !__atomic_compare_exchange_n(&histogram->max, &max, ns, true,
                                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

/* The thread's first use of this path. Returns NULL when there is no room. */
RARE static struct tally *open_tally(uint32_t path) {
    if (!me.serial) {
        me.serial = ++area->threads;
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
    distinct_add(&area->samples[path].threads, mix_bits(me.serial));
    return tally;
}

static struct tally *tally_for(uint32_t path) {
    if (me.slot) {
        struct tally *tally = &area->tallies[me.slot->tallies[path]];
        if (tally->thread == me.serial) return tally;
    }
    return open_tally(path);
}

static void end_gap(struct tally *tally) {
    if (!tally->released_ns) return;
    add_sample(&area->samples[tally->path].gaps, now_ns() - tally->released_ns, tally->gap_weight);
    tally->released_ns = 0;
}

/* A gap ends when the thread next asks for the same lock, or for any lock on the same path. */
static void note_request(struct tally *tally, void *lock, enum lock_kind kind) {
    end_gap(tally);
    struct recent_lock *recent = recent_entry(lock);
    if (recent->lock == lock) {
        end_gap(recent->tally);
        recent->lock = NULL;
    }
    if (tally->last_lock != lock) {
        tally->last_lock = lock;
        distinct_add(&area->samples[tally->path].locks, lock_identity(lock, kind, process_salt));
    }
}

static bool is_acquired(int result) {
    return result == 0 || result == EOWNERDEAD;
}

/* The wait is in the shared memory while it lasts, so a program that hangs shows where. */
static int wait_for(void *lock, const struct lock_request *request, struct tally *tally) {
    uint32_t holder =
        __atomic_load_n(holder_mark(lock, kind_of(request->access)), __ATOMIC_RELAXED);
    uint64_t start_ns = now_ns();
    me.slot->waiting_tally = (uint32_t)(tally - area->tallies);
    me.slot->waiting_for_path = holder;
    me.slot->waiting_since_ns = start_ns;
    int result = glibc_acquire(lock, request);
    uint64_t end_ns = now_ns();
    me.slot->waiting_since_ns = 0;
    atomic_store_explicit(&me.slot->seen_ns, end_ns, memory_order_relaxed);
    tally_add_wait(tally, holder, end_ns - start_ns);
    if (!is_acquired(result)) return result;
    uint32_t weight = sample_weight(&tally->wait_sampler, ++tally->contended);
    if (weight) add_sample(&area->samples[tally->path].waits, end_ns - start_ns, weight);
    return result;
}

static struct timed_hold *timed_hold_of(const void *lock) {
    for (unsigned i = 0; i < me.hold_count; i++)
        if (me.holds[i].lock == lock) return &me.holds[i];
    return NULL;
}

static void drop_timed_hold(struct timed_hold *hold) {
    *hold = me.holds[--me.hold_count];
}

RARE static void time_hold(void *lock, enum access access, struct tally *tally, uint32_t weight) {
    if (me.hold_count == MOST_TIMED_HOLDS)
        drop_timed_hold(&me.holds[random_below(&me.random, MOST_TIMED_HOLDS)]);
    atomic_bool *has_ordinary = &area->samples[tally->path].has_ordinary_mutex;
    if (access == ACCESS_MUTEX && mutex_is_ordinary(lock) && !*has_ordinary) *has_ordinary = true;
    uint64_t identity = lock_identity(lock, kind_of(access), process_salt);
    me.holds[me.hold_count++] = (struct timed_hold){lock, tally, now_ns(), identity, weight, 1};
}

/* A thread that takes a lock again, as a recursive mutex and a read lock allow, is still in its
 * first hold. With any other lock, another thread must have unlocked that first hold. */
static void begin_hold(void *lock, enum access access, struct tally *tally) {
    bool is_nested = access == ACCESS_MUTEX && ((pthread_mutex_t *)lock)->__data.__count > 1;
    struct timed_hold *earlier = timed_hold_of(lock);
    if (earlier && (is_nested || access == ACCESS_READ)) {
        earlier->depth++;
        return;
    }
    if (earlier) drop_timed_hold(earlier);
    if (is_nested) return;
    uint32_t *mark = holder_mark(lock, kind_of(access));
    if (__atomic_load_n(mark, __ATOMIC_RELAXED) != tally->path)
        __atomic_store_n(mark, tally->path, __ATOMIC_RELAXED);
    uint32_t weight = sample_weight(&tally->hold_sampler, tally->acquisitions);
    if (weight) time_hold(lock, access, tally, weight);
}

/* A try reads the lock before it writes it, and so would fetch a shared cache line twice. */
static void fetch_for_writing(const void *lock) {
#ifdef __x86_64__
    __asm__ volatile("prefetchw (%0)" : : "r"(lock));
#else
    __builtin_prefetch(lock, 1);
#endif
}

/* Returns EBUSY if the request has to wait. A try is not always the start of the real call: glibc
 * may refuse a bad deadline even when the lock is free, a try leaves an unrecoverable robust mutex
 * locked, and one of a priority mutex changes the thread's priority. Those are only looked at. */
static int take_if_free(void *lock, const struct lock_request *request) {
    if (request->limit.patience == WAIT_NEVER) return glibc_try(lock, request->access);
    if (request->limit.deadline && !limit_is_valid(request->limit))
        return glibc_acquire(lock, request);
    if (request->access != ACCESS_MUTEX || !(mutex_kind(lock) & (KIND_ROBUST | KIND_PRIORITY)))
        return glibc_try(lock, request->access);
    return is_held_by_another(lock) ? EBUSY : glibc_acquire(lock, request);
}

int on_acquire(void *lock, const struct lock_request *request) {
    if (!area) return glibc_acquire(lock, request);
    fetch_for_writing(lock);
    struct tally *tally = tally_for(call_path_of(request, kind_of(request->access)));
    if (!tally) {
        area->unrecorded++;
        return glibc_acquire(lock, request);
    }
    note_request(tally, lock, kind_of(request->access));
    int result = take_if_free(lock, request);
    if (result == EBUSY && request->limit.patience != WAIT_NEVER)
        result = wait_for(lock, request, tally);
    if (!is_acquired(result)) {
        tally->failures++;
        return result;
    }
    tally->acquisitions++;
    if (request->access == ACCESS_READ) tally->reads++;
    if (request->access == ACCESS_MUTEX) retakes_note_acquired(lock);
    begin_hold(lock, request->access, tally);
    return result;
}

/* The chance that two threads want the same lock says how many locks share the load in effect. */
static void compare_with_last_sample(struct path_samples *samples, uint64_t identity) {
    const uint64_t thread_bits = 0xffffff;
    uint64_t sample = (identity & ~thread_bits) | (me.serial & thread_bits);
    uint64_t last = atomic_exchange(&samples->last_sample, sample);
    if (!last || !((last ^ sample) & thread_bits)) return;
    samples->sample_pairs++;
    if (!((last ^ sample) & ~thread_bits)) samples->same_lock_pairs++;
}

/* The sample is stored after the release, so that others do not wait for that. */
RARE static int release_timed(void *lock, enum access access) {
    struct timed_hold *found = timed_hold_of(lock);
    if (!found || --found->depth > 0) return glibc_release(lock, access);
    uint64_t end_ns = now_ns();
    int result = glibc_release(lock, access);
    struct timed_hold hold = *found;
    drop_timed_hold(found);
    struct path_samples *samples = &area->samples[hold.tally->path];
    add_sample(&samples->holds, end_ns - hold.since_ns, hold.weight);
    compare_with_last_sample(samples, hold.identity);
    *recent_entry(lock) = (struct recent_lock){lock, hold.tally};
    hold.tally->gap_weight = hold.weight;
    hold.tally->released_ns = now_ns();
    return result;
}

int on_release(void *lock, enum access access) {
    if (access == ACCESS_MUTEX) retakes_note_release(lock);
    if (me.hold_count) return release_timed(lock, access);
    return glibc_release(lock, access);
}

static void leave_when_cancelled(void *waiter) {
    waiter_leave(waiter, false);
}

/* Sets `retake_ns` to the time for which the thread waited to have the mutex back. */
RARE static int wait_on_condition(const struct condition_wait *wait, pthread_mutex_t *mutex,
                                  uint64_t *retake_ns) {
    struct waiter waiter;
    volatile int result = 0;
    waiter_enter(&waiter, wait, mutex);
    pthread_cleanup_push(leave_when_cancelled, &waiter);
    result = glibc_condition_wait(wait, mutex);
    pthread_cleanup_pop(false);
    *retake_ns = waiter_leave(&waiter, result == 0);
    return result;
}

/* The wait goes to the path by which the thread first took the mutex. */
static void add_retake(uint32_t path, uint32_t holder, uint64_t wait_ns) {
    if (path == UNKNOWN_PATH || path >= MAX_PATHS || !me.slot || !me.slot->tallies[path]) return;
    struct tally *tally = tally_for(path);
    if (!tally) return;
    tally_add_wait(tally, holder, wait_ns);
    tally->retakes++;
    uint32_t weight = sample_weight(&tally->wait_sampler, tally->contended + tally->retakes);
    if (weight) add_sample(&area->samples[path].waits, wait_ns, weight);
}

/* The time in a condition wait is taken out of the hold. The timed hold is set aside meanwhile, so
 * it is simply lost if the thread is cancelled. */
int on_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex) {
    if (!area) return glibc_condition_wait(wait, mutex);
    uint32_t *mark = holder_mark(mutex, LOCK_MUTEX);
    uint32_t path = __atomic_load_n(mark, __ATOMIC_RELAXED);
    struct timed_hold *found = timed_hold_of(mutex), hold = {0};
    uint64_t held_ns = 0, retake_ns = 0;
    if (found) {
        hold = *found;
        held_ns = now_ns() - hold.since_ns;
        drop_timed_hold(found);
    }
    int result = wait_on_condition(wait, mutex, &retake_ns);
    if (retake_ns) add_retake(path, __atomic_load_n(mark, __ATOMIC_RELAXED), retake_ns);
    __atomic_store_n(mark, path, __ATOMIC_RELAXED);
    if (found && me.hold_count < MOST_TIMED_HOLDS) {
        hold.since_ns = now_ns() - held_ns;
        me.holds[me.hold_count++] = hold;
    }
    return result;
}

int on_mutex_destroy(pthread_mutex_t *mutex) {
    return glibc_mutex_destroy(mutex);
}

void before_cancel(void) {}

void on_start(void *shared_area) {
    if (!shared_area) return;
    area = shared_area;
    process_salt = mix_bits(++area->processes);
    call_paths_start();
    threads_start();
}

/* The child's thread is a new one, and must leave the slot and the tallies to its parent. */
void on_fork_in_child(void) {
    if (!area) return;
    me = (__typeof__(me)){0};
    process_salt = mix_bits(++area->processes);
    retakes_after_fork();
    threads_after_fork();
}
