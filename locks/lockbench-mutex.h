/* A mutex of 8 bytes for the threads of one Linux process, in C or C++. It needs only this file.
 *
 *     static struct lb_mutex mutex;    All zero means unlocked. There is nothing to destroy.
 *     lb_mutex_lock(&mutex);           See also lb_mutex_try_lock and lb_mutex_lock_until.
 *     lb_mutex_unlock(&mutex);         The next holder may free the mutex at once.
 *
 * Running threads may overtake a waiting one, but only for a while. The mutex is not recursive and
 * has no priority inheritance. The child of a fork must zero it instead of unlocking it.
 *
 * Waking a thread costs the waker microseconds, so the threads of a busy mutex take turns by their
 * own timers. A thread that finds the mutex held does this:
 *
 * 1. It spins. It stops early if one thread keeps retaking the mutex, because that thread is faster
 *    alone than two would be that pass cache lines back and forth. It may yield its CPU once.
 * 2. It sleeps, for one turn per sleeper. If the mutex was not being retaken, it also asks the next
 *    unlock to wake a sleeper.
 * 3. It reserves the mutex for as long as it spins for it, and otherwise goes back to sleep.
 * 4. Once it is starving, it keeps the reservation while it sleeps, so that it is served next.
 *
 * Exclusion rests on `held` alone. An unlock reads `waiters` and then clears `held` with a plain
 * store, which saves an atomic instruction but can miss a request for a wake-up that arrives
 * between the two. While threads sleep, one of them therefore always looks at the mutex within
 * 2 ms: the one that has reserved it, one whose turn is near, or the one that keeps watch. */
#ifndef LOCKBENCH_MUTEX_H
#define LOCKBENCH_MUTEX_H

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* The C library hides these two from strict ISO C. */
#if !defined(__cplusplus) && !defined(_DEFAULT_SOURCE)
long syscall(long number, ...);
#endif
#ifndef CLOCK_MONOTONIC
int clock_gettime(int clock, struct timespec *time);
#endif

struct lb_mutex {
    uint32_t waiters; /* The futex: four flags, and above them the number of sleepers. */
    uint16_t uses;    /* A hint: a hash of the last holder, above a byte that counts the uses. */
    uint8_t turn;     /* A hint: the tick at which a thread last slept or was due to yield. */
    uint8_t held;
};

/* Names that end in an underscore are private. */
enum {
    LB_MUTEX_WAKE_ = 1,     /* The next unlock wakes the thread that reserved, or else a sleeper. */
    LB_MUTEX_RESERVED_ = 2, /* Only the thread that set this flag may keep the mutex. */
    LB_MUTEX_IN_LINE_ = 4,  /* Starving threads may be asleep until the reservation ends. */
    LB_MUTEX_WATCHED_ = 8,  /* One of the threads whose turns are far off keeps watch. */
    LB_MUTEX_SLEEPER_ = 16, /* One thread in steps 2 to 4. */
};

enum {
    LB_MUTEX_LOOK_NS_ = 300,        /* Between two looks: a cache line's way there and back. */
    LB_MUTEX_POLL_DIVISOR_ = 16,    /* During one hold, looks are 1/16 of the wait so far apart. */
    LB_MUTEX_RETAKES_ = 3,          /* So many looks that find the mutex retaken end a spin. */
    LB_MUTEX_SPIN_NS_ = 25000,      /* About what a sleep and a wake-up cost together. */
    LB_MUTEX_LONG_SPIN_NS_ = 1500,  /* A spin this long leaves time for a yield. */
    LB_MUTEX_YIELD_NS_ = 50000,     /* Between two yields by the spinners of one mutex. */
    LB_MUTEX_TURN_NS_ = 150000,     /* A change of turn costs a few percent of this. */
    LB_MUTEX_OVERDUE_NS_ = 250000,  /* A turn this long suggests that the next thread has no CPU. */
    LB_MUTEX_STARVING_NS_ = 200000, /* A thread starves after this long for each sleeper. */
    LB_MUTEX_RECHECK_NS_ = 1000000, /* The timeout in step 4, and that of a watch. */
    LB_MUTEX_TICK_NS_ = 16384,      /* The unit of `turn`. */
    /* One unlock in so many looks for an overdue turn. It is odd, so that of two threads that
     * alternate, both get to look. */
    LB_MUTEX_USES_PER_CLOCK_ = 31,
    LB_MUTEX_SECOND_NS_ = 1000000000,
};

#define LB_MUTEX_READ_(field) __atomic_load_n(&(field), __ATOMIC_RELAXED)
#define LB_MUTEX_SLOW_PATH_ static __attribute__((noinline, unused))

/* The clock of lb_mutex_lock_until, which is CLOCK_MONOTONIC. */
static inline uint64_t lb_mutex_now_ns(void) {
    enum { MONOTONIC = 1 };
    struct timespec now;
    clock_gettime(MONOTONIC, &now);
    return (uint64_t)now.tv_sec * LB_MUTEX_SECOND_NS_ + (uint64_t)now.tv_nsec;
}

static inline uint64_t lb_mutex_after_(uint64_t duration_ns, uint64_t latest_ns) {
    uint64_t end_ns = lb_mutex_now_ns() + duration_ns;
    return end_ns < latest_ns ? end_ns : latest_ns;
}

/* Pauses at least once, and returns the time. A spin hint's length depends on the processor. */
static inline uint64_t lb_mutex_pause_until_(uint64_t end_ns) {
    for (;;) {
#if defined(__x86_64__)
        __asm__ volatile("pause");
#elif defined(__aarch64__)
        __asm__ volatile("yield");
#endif
        uint64_t now_ns = lb_mutex_now_ns();
        if (now_ns >= end_ns) return now_ns;
    }
}

/* Returns false if it did not sleep, because the word had changed. A wake-up only reaches threads
 * of its `group`, which is the constant that they added to the word. */
static inline bool lb_mutex_sleep_(uint32_t *word, uint32_t expected, uint32_t group,
                                   uint64_t end_ns) {
    struct timespec end = {(time_t)(end_ns / LB_MUTEX_SECOND_NS_),
                           (long)(end_ns % LB_MUTEX_SECOND_NS_)};
    int saved = errno;
    long result = syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
                          end_ns == UINT64_MAX ? NULL : &end, NULL, group);
    bool slept = result == 0 || errno != EAGAIN;
    errno = saved;
    return slept;
}

/* The kernel does not touch the word, so it may have been freed. */
static inline void lb_mutex_wake_one_(uint32_t *word, uint32_t group) {
    int saved = errno;
    syscall(SYS_futex, word, FUTEX_WAKE_BITSET_PRIVATE, 1, NULL, NULL, group);
    errno = saved;
}

/* Both return what `waiters` held before. */
static inline uint32_t lb_mutex_set_(struct lb_mutex *mutex, uint32_t flags) {
    return __atomic_fetch_or(&mutex->waiters, flags, __ATOMIC_RELAXED);
}

static inline uint32_t lb_mutex_clear_(struct lb_mutex *mutex, uint32_t flags) {
    return __atomic_fetch_and(&mutex->waiters, ~flags, __ATOMIC_RELAXED);
}

/* Threads are told apart by their stacks. A wrong guess only changes how long somebody spins. */
static inline void lb_mutex_note_use_(struct lb_mutex *mutex) {
    uint32_t stack = (uint32_t)((uintptr_t)__builtin_frame_address(0) >> 16);
    uint32_t holder = stack * 0x9e3779b1U >> 24;
    uint8_t count = (uint8_t)(LB_MUTEX_READ_(mutex->uses) + 1);
    __atomic_store_n(&mutex->uses, (uint16_t)(holder << 8 | count), __ATOMIC_RELAXED);
}

static inline bool lb_mutex_was_retaken_(uint16_t uses_before, uint16_t uses) {
    return uses != uses_before && uses >> 8 == uses_before >> 8;
}

static inline uint8_t lb_mutex_tick_(void) {
    return (uint8_t)(lb_mutex_now_ns() / LB_MUTEX_TICK_NS_);
}

/* The scheduler may leave a thread whose turn has come behind this one for milliseconds. A yield
 * lets it run. Yields are kept rare, because each can give a whole time slice to another process.
 */
LB_MUTEX_SLOW_PATH_ void lb_mutex_unlock_for_sleepers_(struct lb_mutex *mutex, uint32_t waiters) {
    uint32_t *word = &mutex->waiters;
    bool overdue = false;
    if (waiters & LB_MUTEX_WAKE_) {
        waiters = lb_mutex_clear_(mutex, LB_MUTEX_WAKE_);
    } else {
        uint8_t tick = lb_mutex_tick_(), age = (uint8_t)(tick - LB_MUTEX_READ_(mutex->turn));
        overdue = age > LB_MUTEX_OVERDUE_NS_ / LB_MUTEX_TICK_NS_;
        if (overdue) __atomic_store_n(&mutex->turn, tick, __ATOMIC_RELAXED);
    }
    __atomic_store_n(&mutex->held, 0, __ATOMIC_RELEASE);
    if (waiters & LB_MUTEX_WAKE_)
        lb_mutex_wake_one_(word,
                           waiters & LB_MUTEX_RESERVED_ ? LB_MUTEX_RESERVED_ : LB_MUTEX_SLEEPER_);
    if (overdue) sched_yield();
}

static inline void lb_mutex_unlock(struct lb_mutex *mutex) {
    uint32_t waiters = LB_MUTEX_READ_(mutex->waiters);
    if (__builtin_expect(waiters != 0, 0) &&
        (waiters & LB_MUTEX_WAKE_ || LB_MUTEX_READ_(mutex->uses) % LB_MUTEX_USES_PER_CLOCK_ == 0))
        lb_mutex_unlock_for_sleepers_(mutex, waiters);
    else
        __atomic_store_n(&mutex->held, 0, __ATOMIC_RELEASE);
}

/* Exchanges first and looks for a reservation afterwards, so that the cache line moves once. */
static inline bool lb_mutex_take_(struct lb_mutex *mutex) {
    if (__builtin_expect(__atomic_exchange_n(&mutex->held, 1, __ATOMIC_ACQUIRE), 0)) return false;
    uint32_t waiters = LB_MUTEX_READ_(mutex->waiters);
    if (__builtin_expect(waiters & LB_MUTEX_RESERVED_, 0)) {
        lb_mutex_unlock_for_sleepers_(mutex, waiters);
        return false;
    }
    lb_mutex_note_use_(mutex);
    return true;
}

/* Never waits. It fails while the mutex is held, or reserved for a thread that has waited. */
static inline bool lb_mutex_try_lock(struct lb_mutex *mutex) {
    return !LB_MUTEX_READ_(mutex->held) && !(LB_MUTEX_READ_(mutex->waiters) & LB_MUTEX_RESERVED_) &&
           lb_mutex_take_(mutex);
}

/* A spinner that has lost its CPU is no sleeper, so no unlock yields for it, and it would wait for
 * whole time slices. The other spinners yield instead, but only while long spins keep coming. */
static inline bool lb_mutex_yield_if_due_(struct lb_mutex *mutex, uint64_t now_ns) {
    uint8_t tick = (uint8_t)(now_ns / LB_MUTEX_TICK_NS_);
    uint8_t age = (uint8_t)(tick - LB_MUTEX_READ_(mutex->turn));
    if (age <= LB_MUTEX_YIELD_NS_ / LB_MUTEX_TICK_NS_) return false;
    __atomic_store_n(&mutex->turn, tick, __ATOMIC_RELAXED);
    if (age > 2 * LB_MUTEX_YIELD_NS_ / LB_MUTEX_TICK_NS_) return false;
    sched_yield();
    return true;
}

/* Step 1. After a failure, `busy` tells whether others took the mutex in the meantime. */
static inline bool lb_mutex_spin_(struct lb_mutex *mutex, uint64_t deadline_ns, bool *busy) {
    uint16_t seen = LB_MUTEX_READ_(mutex->uses);
    uint64_t start_ns = lb_mutex_now_ns(), now_ns = start_ns, end_ns = now_ns + LB_MUTEX_SPIN_NS_;
    uint64_t gap_ns = LB_MUTEX_LOOK_NS_, backoff_ns = LB_MUTEX_LOOK_NS_;
    bool has_turn = false, has_yielded = false;
    for (int retakes = 0; retakes < LB_MUTEX_RETAKES_ && now_ns < end_ns && now_ns < deadline_ns;) {
        if (!has_yielded && now_ns - start_ns > LB_MUTEX_LONG_SPIN_NS_ &&
            lb_mutex_yield_if_due_(mutex, now_ns)) {
            has_yielded = true;
            seen = LB_MUTEX_READ_(mutex->uses);
            start_ns = now_ns = lb_mutex_now_ns();
            end_ns = now_ns + LB_MUTEX_SPIN_NS_;
        }
        now_ns = lb_mutex_pause_until_(now_ns + gap_ns);
        uint16_t uses = LB_MUTEX_READ_(mutex->uses);
        uint32_t waiters = LB_MUTEX_READ_(mutex->waiters);
        bool retaken = lb_mutex_was_retaken_(seen, uses);
        bool held = LB_MUTEX_READ_(mutex->held);
        /* Where threads take turns, one that keeps the mutex busy is left to finish its turn. */
        has_turn = retaken && waiters >= LB_MUTEX_SLEEPER_ && (held || has_turn);
        if (!held && !has_turn && !(waiters & LB_MUTEX_RESERVED_) && lb_mutex_take_(mutex))
            return true;
        if (retaken) {
            retakes++;
            gap_ns = LB_MUTEX_LOOK_NS_;
        } else if (uses != seen) {
            gap_ns = backoff_ns;
            backoff_ns *= 2;
        } else if (waiters & LB_MUTEX_WAKE_) {
            return false; /* Another thread has already spun through this hold. */
        } else {
            gap_ns = (now_ns - start_ns) / LB_MUTEX_POLL_DIVISOR_;
        }
        *busy |= uses != seen;
        seen = uses;
    }
    return false;
}

/* The pause lets an unlock that has just missed the request finish. */
static inline void lb_mutex_await_unlock_(struct lb_mutex *mutex, uint32_t group, uint64_t end_ns) {
    uint32_t waiters = lb_mutex_set_(mutex, LB_MUTEX_WAKE_) | LB_MUTEX_WAKE_;
    lb_mutex_pause_until_(lb_mutex_now_ns() + LB_MUTEX_LOOK_NS_);
    bool reserved_by_other = group != LB_MUTEX_RESERVED_ && waiters & LB_MUTEX_RESERVED_;
    if (LB_MUTEX_READ_(mutex->held) || reserved_by_other)
        lb_mutex_sleep_(&mutex->waiters, waiters, group, end_ns);
}

/* Starving threads line up for the reservation as for Drepper's three-state futex mutex. */
static inline bool lb_mutex_reserve_(struct lb_mutex *mutex, bool starving, uint64_t deadline_ns) {
    if (!(lb_mutex_set_(mutex, LB_MUTEX_RESERVED_) & LB_MUTEX_RESERVED_)) return true;
    uint32_t both = LB_MUTEX_RESERVED_ | LB_MUTEX_IN_LINE_;
    while (starving) {
        uint32_t waiters = lb_mutex_set_(mutex, both);
        if (!(waiters & LB_MUTEX_RESERVED_)) return true;
        if (lb_mutex_now_ns() >= deadline_ns) break;
        lb_mutex_sleep_(&mutex->waiters, waiters | both, LB_MUTEX_IN_LINE_, deadline_ns);
    }
    return false;
}

/* Steps 3 and 4. */
static inline bool lb_mutex_claim_(struct lb_mutex *mutex, uint64_t spin_ns, bool starving,
                                   uint64_t deadline_ns) {
    if (!lb_mutex_reserve_(mutex, starving, deadline_ns)) return false;
    uint64_t now_ns = lb_mutex_now_ns(), spin_end_ns = now_ns + spin_ns;
    bool taken;
    for (;;) {
        taken =
            !LB_MUTEX_READ_(mutex->held) && !__atomic_exchange_n(&mutex->held, 1, __ATOMIC_ACQUIRE);
        if (taken || now_ns >= deadline_ns || (now_ns >= spin_end_ns && !starving)) break;
        if (now_ns >= spin_end_ns)
            lb_mutex_await_unlock_(mutex, LB_MUTEX_RESERVED_,
                                   lb_mutex_after_(LB_MUTEX_RECHECK_NS_, deadline_ns));
        now_ns = lb_mutex_pause_until_(now_ns);
    }
    if (taken) lb_mutex_note_use_(mutex);
    if (lb_mutex_clear_(mutex, LB_MUTEX_RESERVED_ | LB_MUTEX_IN_LINE_) & LB_MUTEX_IN_LINE_)
        lb_mutex_wake_one_(&mutex->waiters, LB_MUTEX_IN_LINE_);
    return taken;
}

/* Whether the mutex seems to have time to spare for more threads. */
static inline bool lb_mutex_has_room_(struct lb_mutex *mutex) {
    uint16_t seen = LB_MUTEX_READ_(mutex->uses);
    if (LB_MUTEX_READ_(mutex->held)) return false;
    lb_mutex_pause_until_(lb_mutex_now_ns() + (uint64_t)2 * LB_MUTEX_LOOK_NS_);
    return !LB_MUTEX_READ_(mutex->held) &&
           !lb_mutex_was_retaken_(seen, LB_MUTEX_READ_(mutex->uses));
}

/* Step 2, for a turn that is far off. The mutex may fall idle long before it, so one such thread
 * keeps watch. It gives the watch up shortly before its turn, which lets a new sleeper take over at
 * no cost. A thread that leaves while nobody watches wakes another to do so. */
static inline void lb_mutex_sleep_long_(struct lb_mutex *mutex, bool busy, uint64_t end_ns) {
    uint32_t *word = &mutex->waiters;
    bool watches = false;
    for (uint64_t now_ns = lb_mutex_now_ns(); now_ns < end_ns; now_ns = lb_mutex_now_ns()) {
        bool is_far = end_ns - now_ns > LB_MUTEX_RECHECK_NS_;
        if (watches && !is_far) lb_mutex_clear_(mutex, LB_MUTEX_WATCHED_);
        uint32_t flags = (is_far ? LB_MUTEX_WATCHED_ : 0) | (busy ? 0 : LB_MUTEX_WAKE_);
        uint32_t waiters = lb_mutex_set_(mutex, flags);
        watches = is_far && (watches || !(waiters & LB_MUTEX_WATCHED_));
        if (!busy && !(waiters & LB_MUTEX_RESERVED_) && !LB_MUTEX_READ_(mutex->held)) break;
        uint64_t look_ns = watches ? now_ns + LB_MUTEX_RECHECK_NS_ : end_ns;
        if (!lb_mutex_sleep_(word, waiters | flags, LB_MUTEX_SLEEPER_ | LB_MUTEX_WATCHED_, look_ns))
            continue;
        bool woken_by_unlock =
            lb_mutex_now_ns() < look_ns && LB_MUTEX_READ_(*word) & LB_MUTEX_WATCHED_;
        if (woken_by_unlock || lb_mutex_has_room_(mutex)) break;
    }
    if (watches) lb_mutex_clear_(mutex, LB_MUTEX_WATCHED_);
    if (!(LB_MUTEX_READ_(*word) & LB_MUTEX_WATCHED_)) lb_mutex_wake_one_(word, LB_MUTEX_WATCHED_);
}

/* Steps 2 to 4. `wake_next` tells whether the next sleeper need not wait for its turn. */
static inline bool lb_mutex_wait_for_turn_(struct lb_mutex *mutex, uint64_t sleepers, bool busy,
                                           uint64_t deadline_ns, bool *wake_next) {
    uint64_t starving_ns = lb_mutex_after_(sleepers * LB_MUTEX_STARVING_NS_, deadline_ns);
    uint64_t end_ns = lb_mutex_after_(sleepers * LB_MUTEX_TURN_NS_, starving_ns);
    for (int failed_claims = 0;; end_ns = starving_ns) {
        uint16_t seen = LB_MUTEX_READ_(mutex->uses);
        if (end_ns > lb_mutex_now_ns() + (uint64_t)2 * LB_MUTEX_RECHECK_NS_) {
            lb_mutex_sleep_long_(mutex, busy, end_ns);
        } else if (busy) {
            uint32_t *word = &mutex->waiters;
            while (!lb_mutex_sleep_(word, LB_MUTEX_READ_(*word), LB_MUTEX_SLEEPER_, end_ns))
                continue;
        } else {
            lb_mutex_await_unlock_(mutex, LB_MUTEX_SLEEPER_, end_ns);
        }
        uint16_t uses = LB_MUTEX_READ_(mutex->uses);
        bool starving = lb_mutex_now_ns() >= starving_ns;
        *wake_next = uses == seen || lb_mutex_has_room_(mutex);
        if (lb_mutex_claim_(mutex, uses == seen ? 0 : LB_MUTEX_SPIN_NS_, starving, deadline_ns))
            return true;
        if (starving) return false;
        /* The first failure may come from having taken the holder's CPU. */
        busy = lb_mutex_was_retaken_(seen, uses) && ++failed_claims > 1;
    }
}

LB_MUTEX_SLOW_PATH_ bool lb_mutex_wait_(struct lb_mutex *mutex, uint64_t deadline_ns) {
    bool busy = false, wake_next = false;
    if (lb_mutex_spin_(mutex, deadline_ns, &busy)) return true;
    if (lb_mutex_now_ns() >= deadline_ns) return false;
    __atomic_store_n(&mutex->turn, lb_mutex_tick_(), __ATOMIC_RELAXED);
    uint32_t waiters = __atomic_add_fetch(&mutex->waiters, LB_MUTEX_SLEEPER_, __ATOMIC_RELAXED);
    bool taken =
        lb_mutex_wait_for_turn_(mutex, waiters / LB_MUTEX_SLEEPER_, busy, deadline_ns, &wake_next);
    waiters = __atomic_sub_fetch(&mutex->waiters, LB_MUTEX_SLEEPER_, __ATOMIC_RELAXED);
    if (waiters < LB_MUTEX_SLEEPER_) {
        /* The last sleeper withdraws its request, unless a new one has arrived. */
        __atomic_compare_exchange_n(&mutex->waiters, &waiters, 0, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED);
    } else if (!taken) {
        /* This thread may have used up a wake-up that another one asked for. */
        lb_mutex_wake_one_(&mutex->waiters, LB_MUTEX_SLEEPER_);
    } else if (wake_next) {
        lb_mutex_set_(mutex, LB_MUTEX_WAKE_);
    }
    return taken;
}

/* Returns false, without the mutex, once lb_mutex_now_ns() has reached the deadline. */
static inline bool lb_mutex_lock_until(struct lb_mutex *mutex, uint64_t deadline_ns) {
    return lb_mutex_take_(mutex) || lb_mutex_wait_(mutex, deadline_ns);
}

static inline void lb_mutex_lock(struct lb_mutex *mutex) {
    lb_mutex_lock_until(mutex, UINT64_MAX);
}

#endif
