/* Counts each of the program's lock calls, and does what it asks.
 *
 * Every acquisition is counted. It tries the lock first, and reads the clock only if that fails, so
 * every wait is timed too. Holds and gaps are timed for a random sample. */
#include "program/preload/profile/lock_words.h"
#include "program/preload/profile/plain_mutex.h"
#include "program/preload/profile/profile.h"
#include "program/preload/profile/retakes.h"
#include "system/clock.h"
#include "system/random.h"

enum { MOST_TIMED_HOLDS = 16, RECENT_LOCKS = 16 };

struct profile_area *area;
struct profiled_process profiled_process;
static bool knows_plain_mutexes;

struct timed_hold {
    const void *lock;
    struct tally *tally;
    uint64_t since_ns, identity;
    uint32_t weight, depth;
    bool is_swappable;
};

static _Thread_local struct {
    unsigned hold_count;
    struct recent_lock {
        const void *lock;
        struct tally *tally; /* which has been timing a gap since it released this lock */
    } recent[RECENT_LOCKS];
    struct timed_hold holds[MOST_TIMED_HOLDS];
} timing;

static enum lock_kind kind_of(enum access access) {
    if (access == ACCESS_MUTEX) return LOCK_MUTEX;
    return access == ACCESS_SPIN ? LOCK_SPINLOCK : LOCK_RWLOCK;
}

static struct recent_lock *recent_entry(const void *lock) {
    return &timing.recent[((uintptr_t)lock * 0x9e3779b97f4a7c15 >> 32) % RECENT_LOCKS];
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
    tally_note_lock(tally, lock, kind);
}

static bool is_acquired(int result) {
    return result == 0 || result == EOWNERDEAD;
}

static bool is_plain(const void *lock, enum access access) {
    return access == ACCESS_MUTEX && knows_plain_mutexes && mutex_is_plain(lock);
}

/* Returns the time just before it took the mutex. */
static uint64_t wait_for_plain(pthread_mutex_t *mutex) {
    uint64_t now = now_ns();
    for (; !plain_mutex_try_as_waiter(mutex); now = now_ns()) plain_mutex_sleep(mutex);
    plain_mutex_own(mutex, me.id);
    return now;
}

/* The request is a copy, so that the caller's can stay in registers. */
RARE static int wait_for(void *lock, struct lock_request request, struct tally *tally) {
    struct timed_wait wait = wait_begin(tally, lock, kind_of(request.access), request.caller);
    int result = 0;
    if (request.limit.patience == WAIT_FOR_EVER && is_plain(lock, request.access)) {
        wait_end(&wait, wait_for_plain(lock));
    } else {
        result = glibc_acquire(lock, &request);
        wait_end(&wait, now_ns());
    }
    wait_add(&wait, is_counting() && is_acquired(result) ? &tally->contended : NULL);
    return result;
}

static struct timed_hold *timed_hold_of(const void *lock) {
    for (unsigned i = 0; i < timing.hold_count; i++)
        if (timing.holds[i].lock == lock) return &timing.holds[i];
    return NULL;
}

static void drop_timed_hold(struct timed_hold *hold) {
    *hold = timing.holds[--timing.hold_count];
}

RARE static void time_hold(void *lock, enum access access, struct tally *tally, uint32_t weight) {
    if (timing.hold_count == MOST_TIMED_HOLDS)
        drop_timed_hold(&timing.holds[random_below(&me.random, MOST_TIMED_HOLDS)]);
    uint64_t identity = lock_identity(lock, kind_of(access), profiled_process.salt);
    timing.holds[timing.hold_count++] = (struct timed_hold){
        lock, tally, now_ns(), identity, weight, 1, is_swappable(lock, kind_of(access))};
}

/* A thread that takes a lock again, as a recursive mutex and a read lock allow, is still in its
 * first hold. With any other lock, another thread must have unlocked that first hold. */
static void begin_hold(void *lock, enum access access, struct tally *tally, bool counts) {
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
    uint32_t weight = counts ? sample_weight(&tally->hold_sampler, tally->acquisitions) : 0;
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
    if (request->limit.deadline && !limit_is_valid(request->limit))
        return glibc_acquire(lock, request);
    if (is_plain(lock, request->access)) {
        if (!plain_mutex_try(lock)) return EBUSY;
        plain_mutex_own(lock, me.id);
        return 0;
    }
    if (request->limit.patience == WAIT_NEVER) return glibc_try(lock, request->access);
    if (request->access != ACCESS_MUTEX || !(mutex_kind(lock) & (KIND_ROBUST | KIND_PRIORITY)))
        return glibc_try(lock, request->access);
    return is_held_by_another(lock) ? EBUSY : glibc_acquire(lock, request);
}

int on_acquire(void *lock, const struct lock_request *request) {
    if (!area) return glibc_acquire(lock, request);
    fetch_for_writing(lock);
    struct tally *tally = tally_of_caller(request->caller, kind_of(request->access));
    if (!tally) return glibc_acquire(lock, request);
    bool counts = is_counting();
    if (counts) note_request(tally, lock, kind_of(request->access));
    int result = take_if_free(lock, request);
    if (result == EBUSY && request->limit.patience != WAIT_NEVER) {
        result = wait_for(lock, *request, tally);
        counts = is_counting();
    }
    if (!is_acquired(result)) {
        tally->failures += counts;
        return result;
    }
    tally->acquisitions += counts;
    if (request->access == ACCESS_READ) tally->reads += counts;
    if (request->access == ACCESS_MUTEX) retakes_note_acquired(lock);
    begin_hold(lock, request->access, tally, counts);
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

static int release(void *lock, enum access access) {
    if (!is_plain(lock, access)) return glibc_release(lock, access);
    plain_mutex_release(lock);
    return 0;
}

/* The sample is stored after the release, so that others do not wait for that. */
RARE static int release_timed(void *lock, enum access access) {
    struct timed_hold *found = timed_hold_of(lock);
    if (!found || --found->depth > 0) return release(lock, access);
    uint64_t end_ns = now_ns();
    int result = release(lock, access);
    struct timed_hold hold = *found;
    drop_timed_hold(found);
    struct path_samples *samples = &area->samples[hold.tally->path];
    add_sample(&samples->holds, end_ns - hold.since_ns, hold.weight);
    if (hold.is_swappable && !samples->has_swappable_lock) samples->has_swappable_lock = true;
    compare_with_last_sample(samples, hold.identity);
    learn_from_release(hold.tally->path);
    *recent_entry(lock) = (struct recent_lock){lock, hold.tally};
    hold.tally->gap_weight = hold.weight;
    hold.tally->released_ns = now_ns();
    return result;
}

int on_release(void *lock, enum access access) {
    if (access == ACCESS_MUTEX) retakes_note_release(lock);
    if (timing.hold_count) return release_timed(lock, access);
    return release(lock, access);
}

static void leave_when_cancelled(void *waiter) {
    waiter_leave(waiter, false);
}

/* The wait for the mutex goes to the path by which the thread first took it. */
static void add_retake(const struct sleep *sleep, pthread_mutex_t *mutex, uint64_t retake_ns) {
    uint32_t path = sleep->mutex_path;
    if (path >= MAX_PATHS || !sleep->wait.tally || !me.slot || !me.slot->tallies[path]) return;
    struct timed_wait wait = {tally_for(path), .start_ns = sleep->wait.end_ns};
    if (!wait.tally) return;
    wait.end_ns = wait.start_ns + retake_ns;
    wait.holder = __atomic_load_n(holder_mark(mutex, LOCK_MUTEX), __ATOMIC_RELAXED);
    uint32_t stack = sleep->wait.record ? sleep->wait.record->stack : 0;
    wait.record = wait_record_for(mutex, LOCK_MUTEX, path, stack);
    wait_add(&wait, is_counting() ? &wait.tally->retakes : NULL);
}

RARE static int wait_on_condition(const struct condition_wait *wait, pthread_mutex_t *mutex,
                                  uint32_t mutex_path) {
    struct sleep sleep = sleep_begin(wait->condition, LOCK_CONDITION, wait->caller);
    sleep.mutex_path = mutex_path;
    struct waiter waiter;
    volatile int result = 0;
    waiter_enter(&waiter, wait, mutex);
    pthread_cleanup_push(leave_when_cancelled, &waiter);
    result = glibc_condition_wait(wait, mutex);
    pthread_cleanup_pop(false);
    uint64_t retake_ns = waiter_leave(&waiter, result == 0);
    sleep_end(&sleep, result == 0, retake_ns);
    if (retake_ns) add_retake(&sleep, mutex, retake_ns);
    return result;
}

/* The time in a condition wait is taken out of the hold. The timed hold is set aside meanwhile, so
 * it is simply lost if the thread is cancelled. */
int on_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex) {
    if (!area) return glibc_condition_wait(wait, mutex);
    uint32_t *mark = holder_mark(mutex, LOCK_MUTEX);
    uint32_t path = __atomic_load_n(mark, __ATOMIC_RELAXED);
    struct timed_hold *found = timed_hold_of(mutex), hold = {0};
    uint64_t held_ns = 0;
    if (found) {
        hold = *found;
        held_ns = now_ns() - hold.since_ns;
        drop_timed_hold(found);
    }
    int result = wait_on_condition(wait, mutex, path);
    __atomic_store_n(mark, path, __ATOMIC_RELAXED);
    if (found && timing.hold_count < MOST_TIMED_HOLDS) {
        hold.since_ns = now_ns() - held_ns;
        timing.holds[timing.hold_count++] = hold;
    }
    return result;
}

void before_condition_wake(const pthread_cond_t *condition, bool all, struct caller caller) {
    before_waking(condition, caller);
    retakes_note_wake(condition, all);
}

int on_mutex_destroy(pthread_mutex_t *mutex) {
    return glibc_mutex_destroy(mutex);
}

void before_cancel(void) {}

static void begin_process(void) {
    profiled_process.salt = mix_bits(++area->processes);
    profiled_process.id = this_process();
}

void on_start(void *shared_area) {
    if (!shared_area) return;
    area = shared_area;
    begin_process();
    profiled_process.program = addresses_start();
    stack_walk_start();
    knows_plain_mutexes = plain_mutex_matches_glibc();
    threads_start();
}

/* The child's thread is a new one, and must leave the slot and the tallies to its parent. */
void on_fork_in_child(void) {
    if (!area) return;
    tallies_after_fork();
    timing = (__typeof__(timing)){0};
    begin_process();
    sleeps_after_fork();
    retakes_after_fork();
    threads_after_fork();
}
