/* A mutex and a condition variable of 8 bytes each, for the threads of one Linux process, in C or
 * C++. They need only this file. All zero is their first state, and there is nothing to destroy.
 *
 *     lb_mutex_lock(&mutex);           See also lb_mutex_try_lock and lb_mutex_lock_until.
 *     lb_cond_wait(&cond, &mutex);     See also lb_cond_signal and lb_cond_broadcast.
 *     lb_mutex_unlock(&mutex);         The next holder may free the mutex at once.
 *
 * The mutex is not recursive and has no priority inheritance. Its `state` is the word of Drepper's
 * "Futexes Are Tricky", and changes in three ways:
 *
 *     take     FREE to HELD.
 *     mark     Anything to CONTENDED. If it was FREE, the thread has taken the mutex.
 *     release  Anything to FREE, by the holder. If it was CONTENDED, that thread wakes one sleeper.
 *
 * 1. Exclusion. Only a change from FREE, with acquire order, makes a holder. Only its release,
 *    with release order, writes FREE, and that is an unlock's last access to the mutex.
 * 2. No lost wake-up. While a thread sleeps on `state`, that word is CONTENDED, or a release is
 *    about to wake a thread, or a woken thread is about to mark. That is so because a thread falls
 *    asleep only on CONTENDED, and marks after every sleep, also if it then gives up.
 *
 * The other word, `queue`, only delays threads, so 1 and 2 hold whatever its value. It counts the
 * threads that have stopped spinning; while there are any, newcomers spin less. Newcomers overtake
 * those threads, until one that has waited for about 1 ms sets RESERVED. A newcomer that finds it
 * set first stands aside, asleep on `queue`.
 *
 * 3. No wake-up depends on a timeout. The thread that set RESERVED clears it before its call
 *    returns, and wakes all that stand aside. The clock only tells it when to reserve.
 * 4. A stopped waiter stops no running thread. Spins are counted, and a call stands aside only
 *    once, for at most 1 ms by the kernel's timer. After that it marks, whatever `queue` says. */
#ifndef LOCKBENCH_MUTEX_H
#define LOCKBENCH_MUTEX_H

#include <errno.h>
#include <sched.h> /* It has struct timespec even in strict C99. */
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Names that end in an underscore are private. These few adapt to the system and to its tools. */

/* The C library hides these two from strict ISO C. */
#if !defined(__cplusplus) && !defined(_DEFAULT_SOURCE)
long syscall(long number, ...);
#endif
#ifndef CLOCK_MONOTONIC
int clock_gettime(int clock, struct timespec *time);
/* With a 64-bit time_t on a 32-bit system, only the library knows that function's real name. */
typedef char lb_mutex_needs_POSIX_C_SOURCE_here_[sizeof(time_t) == sizeof(long) ? 1 : -1];
#endif

/* A futex's timeout is two of the kernel's numbers, whatever the size of the library's time_t. */
#if defined(SYS_futex_time64) && (!defined(SYS_futex) || SYS_futex == SYS_futex_time64)
#define LB_MUTEX_FUTEX_ SYS_futex_time64
typedef int64_t lb_mutex_kernel_long_;
#elif defined(__x86_64__) /* This includes x32, whose long is shorter than the kernel's. */
#define LB_MUTEX_FUTEX_ SYS_futex
typedef int64_t lb_mutex_kernel_long_;
#else
#define LB_MUTEX_FUTEX_ SYS_futex
typedef long lb_mutex_kernel_long_;
#endif

#ifdef __SANITIZE_THREAD__
#define LB_MUTEX_HAS_TSAN_
#elif defined(__has_feature)
#if __has_feature(thread_sanitizer)
#define LB_MUTEX_HAS_TSAN_
#endif
#endif
#ifdef LB_MUTEX_HAS_TSAN_
#include <sanitizer/tsan_interface.h>
#define LB_MUTEX_TSAN_(annotation) __tsan_mutex_##annotation
#else
#define LB_MUTEX_TSAN_(annotation) (void)0
#endif

#ifdef __clang__
#define LB_MUTEX_CLANG_(attribute) __attribute__((attribute))
#else
#define LB_MUTEX_CLANG_(attribute)
#endif
#define LB_MUTEX_DOES_(attribute)                                                                  \
    LB_MUTEX_CLANG_(attribute) LB_MUTEX_CLANG_(no_thread_safety_analysis)

/* The mutex. */

struct LB_MUTEX_CLANG_(capability("mutex")) lb_mutex {
    uint32_t state;
    uint32_t queue;
#ifdef __cplusplus /* For std::lock_guard, std::unique_lock and std::scoped_lock. */
    inline void lock() LB_MUTEX_DOES_(acquire_capability());
    inline bool try_lock() LB_MUTEX_DOES_(try_acquire_capability(true));
    inline void unlock() LB_MUTEX_DOES_(release_capability());
#endif
};

enum { LB_MUTEX_FREE_, LB_MUTEX_HELD_, LB_MUTEX_CONTENDED_ };
enum { LB_MUTEX_RESERVED_ = 1, LB_MUTEX_ONE_QUEUED_ = 2 };
enum { LB_MUTEX_FUTEX_WAIT_ = 128, LB_MUTEX_FUTEX_WAKE_ = 129 }; /* Within one process. */
enum { LB_MUTEX_SECOND_NS_ = 1000000000 };

/* These tune speed and fairness, and nothing else. A pause takes 10 to 40 ns. */
enum {
    LB_MUTEX_LOOK_PAUSES_ = 12,      /* Between two looks: a cache line's way there and back. */
    LB_MUTEX_SPIN_ = 24,             /* In looks: about what a sleep and a wake-up cost. */
    LB_MUTEX_SHORT_SPIN_ = 3,        /* While others sleep, CPU time is likely to be scarce. */
    LB_MUTEX_CROWD_ = 16,            /* With so many queued, any spin only slows the holder. */
    LB_MUTEX_PATIENCE_NS_ = 1000000, /* Until a thread reserves, and the longest stand aside. */
    LB_MUTEX_TURN_NS_ = 16000,       /* More patience, for each thread that was queued before. */
};

/* The clock of all deadlines, which is CLOCK_MONOTONIC. */
static inline uint64_t lb_mutex_now_ns(void) {
    enum { MONOTONIC = 1 };
    struct timespec now;
    clock_gettime(MONOTONIC, &now);
    return (uint64_t)now.tv_sec * LB_MUTEX_SECOND_NS_ + (uint64_t)now.tv_nsec;
}

/* Sleeps if the word is as expected, and returns false if the timeout ended that. The timeout is
 * relative, since a program's clock may be a fake. One of over 68 years is none. */
static inline bool lb_mutex_sleep_(uint32_t *word, uint32_t expected, uint64_t timeout_ns) {
    uint64_t seconds = timeout_ns / LB_MUTEX_SECOND_NS_, rest_ns = timeout_ns % LB_MUTEX_SECOND_NS_;
    lb_mutex_kernel_long_ timeout[2] = {(int32_t)seconds, (int32_t)rest_ns};
    if (timeout_ns == 0) return false;
    int saved = errno;
    bool in_time = syscall(LB_MUTEX_FUTEX_, word, LB_MUTEX_FUTEX_WAIT_, expected,
                           seconds > INT32_MAX ? NULL : timeout) == 0 ||
                   errno != ETIMEDOUT;
    errno = saved;
    return in_time;
}

/* The kernel does not touch the word, so it may have been freed. */
static inline void lb_mutex_wake_(uint32_t *word, int count) {
    int saved = errno;
    syscall(LB_MUTEX_FUTEX_, word, LB_MUTEX_FUTEX_WAKE_, count);
    errno = saved;
}

static inline void lb_mutex_pause_(int looks) {
    for (int i = 0; i < looks * LB_MUTEX_LOOK_PAUSES_; i++) {
#if defined(__x86_64__) || defined(__i386__)
        __asm__ volatile("pause");
#elif defined(__aarch64__)
        __asm__ volatile("isb"); /* Its `yield` takes no time. */
#else
        __asm__ volatile("");
#endif
    }
}

static inline bool lb_mutex_is_free_(struct lb_mutex *mutex) {
    return __atomic_load_n(&mutex->state, __ATOMIC_RELAXED) == LB_MUTEX_FREE_;
}

static inline bool lb_mutex_take_(struct lb_mutex *mutex) {
    uint32_t expected = LB_MUTEX_FREE_;
    return __atomic_compare_exchange_n(&mutex->state, &expected, LB_MUTEX_HELD_, false,
                                       __ATOMIC_ACQUIRE, __ATOMIC_RELAXED);
}

/* Returns whether that took the mutex. */
static inline bool lb_mutex_mark_(struct lb_mutex *mutex) {
    return __atomic_exchange_n(&mutex->state, LB_MUTEX_CONTENDED_, __ATOMIC_ACQUIRE) ==
           LB_MUTEX_FREE_;
}

static inline void lb_mutex_release_(struct lb_mutex *mutex) {
    if (__atomic_exchange_n(&mutex->state, LB_MUTEX_FREE_, __ATOMIC_RELEASE) == LB_MUTEX_CONTENDED_)
        lb_mutex_wake_(&mutex->state, 1);
}

/* The loser of a race keeps away for a while, since a busy mutex is fastest in one cache. A spinner
 * never yields, because that can give a whole time slice to another process. */
static inline bool lb_mutex_spin_(struct lb_mutex *mutex, int looks) {
    for (int look = 0; look < looks; look++) {
        lb_mutex_pause_(1);
        if (!lb_mutex_is_free_(mutex)) continue;
        if (lb_mutex_take_(mutex)) return true;
        lb_mutex_pause_(LB_MUTEX_SPIN_ / 2);
    }
    return false;
}

/* A reservation that has left the mutex free until the timeout is a stopped thread's, and ends. */
static inline void lb_mutex_stand_aside_(struct lb_mutex *mutex, uint32_t queue,
                                         uint64_t timeout_ns) {
    if (timeout_ns > LB_MUTEX_PATIENCE_NS_) timeout_ns = LB_MUTEX_PATIENCE_NS_;
    if (!lb_mutex_sleep_(&mutex->queue, queue, timeout_ns) && lb_mutex_is_free_(mutex))
        __atomic_fetch_and(&mutex->queue, ~(uint32_t)LB_MUTEX_RESERVED_, __ATOMIC_RELAXED);
}

static inline uint64_t lb_mutex_time_left_ns_(uint64_t deadline_ns) {
    uint64_t now_ns = deadline_ns == UINT64_MAX ? 0 : lb_mutex_now_ns();
    return now_ns < deadline_ns ? deadline_ns - now_ns : 0;
}

/* A sleep puts a thread at the back, so one that starves spins again if the queue is long. */
static inline bool lb_mutex_wait_in_queue_(struct lb_mutex *mutex, uint64_t deadline_ns) {
    enum { LEAST_AHEAD = 4, MOST_SPINS = 64 };
    uint64_t ahead = __atomic_fetch_add(&mutex->queue, LB_MUTEX_ONE_QUEUED_, __ATOMIC_RELAXED) /
                     LB_MUTEX_ONE_QUEUED_;
    if (ahead < LEAST_AHEAD) ahead = 0;
    uint64_t starving_ns = lb_mutex_now_ns() + LB_MUTEX_PATIENCE_NS_ + ahead * LB_MUTEX_TURN_NS_;
    int looks = (ahead < MOST_SPINS ? (int)ahead : MOST_SPINS) * LB_MUTEX_SHORT_SPIN_;
    bool taken = lb_mutex_mark_(mutex), has_reserved = false;
    while (!taken) {
        bool in_time = lb_mutex_sleep_(&mutex->state, LB_MUTEX_CONTENDED_,
                                       lb_mutex_time_left_ns_(deadline_ns));
        taken = lb_mutex_mark_(mutex);
        if (taken || !in_time) break;
        if (lb_mutex_now_ns() < starving_ns) continue;
        uint32_t queue = __atomic_fetch_or(&mutex->queue, LB_MUTEX_RESERVED_, __ATOMIC_RELAXED);
        has_reserved |= !(queue & LB_MUTEX_RESERVED_);
        taken = lb_mutex_spin_(mutex, looks);
    }
    __atomic_fetch_sub(&mutex->queue, LB_MUTEX_ONE_QUEUED_, __ATOMIC_RELAXED);
    if (has_reserved) {
        __atomic_fetch_and(&mutex->queue, ~(uint32_t)LB_MUTEX_RESERVED_, __ATOMIC_RELAXED);
        lb_mutex_wake_(&mutex->queue, INT32_MAX);
    }
    return taken;
}

static __attribute__((noinline, unused)) bool lb_mutex_wait_(struct lb_mutex *mutex, uint32_t queue,
                                                             int looks, uint64_t deadline_ns) {
    uint64_t left_ns = lb_mutex_time_left_ns_(deadline_ns);
    if (left_ns == 0) return lb_mutex_take_(mutex);
    if (queue) looks = queue / LB_MUTEX_ONE_QUEUED_ < LB_MUTEX_CROWD_ ? LB_MUTEX_SHORT_SPIN_ : 0;
    if (queue & LB_MUTEX_RESERVED_)
        lb_mutex_stand_aside_(mutex, queue, left_ns);
    else if (lb_mutex_spin_(mutex, looks))
        return true;
    return lb_mutex_wait_in_queue_(mutex, deadline_ns);
}

static inline bool lb_mutex_acquire_(struct lb_mutex *mutex, int looks, uint64_t deadline_ns) {
    uint32_t queue = __atomic_load_n(&mutex->queue, __ATOMIC_RELAXED);
    return __builtin_expect(!(queue & LB_MUTEX_RESERVED_) && lb_mutex_take_(mutex), 1) ||
           lb_mutex_wait_(mutex, queue, looks, deadline_ns);
}

static inline void lb_mutex_lock(struct lb_mutex *mutex) LB_MUTEX_DOES_(acquire_capability(mutex)) {
    LB_MUTEX_TSAN_(pre_lock(mutex, 0));
    lb_mutex_acquire_(mutex, LB_MUTEX_SPIN_, UINT64_MAX);
    LB_MUTEX_TSAN_(post_lock(mutex, 0, 0));
}

/* Returns false, without the mutex, once lb_mutex_now_ns() has reached the deadline. */
static inline bool lb_mutex_lock_until(struct lb_mutex *mutex, uint64_t deadline_ns)
    LB_MUTEX_DOES_(try_acquire_capability(true, mutex)) {
    LB_MUTEX_TSAN_(pre_lock(mutex, __tsan_mutex_try_lock));
    bool taken = lb_mutex_acquire_(mutex, LB_MUTEX_SPIN_, deadline_ns);
    LB_MUTEX_TSAN_(
        post_lock(mutex, __tsan_mutex_try_lock | (taken ? 0 : __tsan_mutex_try_lock_failed), 0));
    return taken;
}

/* Never waits, and fails only while the mutex is held. */
static inline bool lb_mutex_try_lock(struct lb_mutex *mutex)
    LB_MUTEX_DOES_(try_acquire_capability(true, mutex)) {
    LB_MUTEX_TSAN_(pre_lock(mutex, __tsan_mutex_try_lock));
    bool taken = lb_mutex_take_(mutex);
    LB_MUTEX_TSAN_(
        post_lock(mutex, __tsan_mutex_try_lock | (taken ? 0 : __tsan_mutex_try_lock_failed), 0));
    return taken;
}

static inline void lb_mutex_unlock(struct lb_mutex *mutex)
    LB_MUTEX_DOES_(release_capability(mutex)) {
    LB_MUTEX_TSAN_(pre_unlock(mutex, 0));
    lb_mutex_release_(mutex);
    LB_MUTEX_TSAN_(post_unlock(mutex, 0));
}

#ifdef __cplusplus
inline void lb_mutex::lock() {
    lb_mutex_lock(this);
}

inline bool lb_mutex::try_lock() {
    return lb_mutex_try_lock(this);
}

inline void lb_mutex::unlock() {
    lb_mutex_unlock(this);
}
#endif

/* The condition variable. A wait may return for no reason, so call it in a loop. A signal or a
 * broadcast may be sent with or without the mutex. It may be freed once all waits have returned.
 *
 * A waiter counts itself and reads `signals` before it unlocks. A signal that follows that unlock
 * therefore sees a waiter and changes `signals`, so the waiter either does not fall asleep or is
 * asleep before the wake-up. The mutex and the futex calls give all the order that this needs. Only
 * a waiter that is stopped on its way to sleep for a multiple of 2^32 signals can miss them. */
struct lb_cond {
    uint32_t signals;
    uint32_t waiters;
};

/* Returns false if it gave up at the deadline, and has then used up no signal. */
static inline bool lb_cond_wait_until(struct lb_cond *cond, struct lb_mutex *mutex,
                                      uint64_t deadline_ns)
    LB_MUTEX_DOES_(requires_capability(mutex)) {
    __atomic_fetch_add(&cond->waiters, 1, __ATOMIC_RELAXED);
    uint32_t seen = __atomic_load_n(&cond->signals, __ATOMIC_RELAXED);
    lb_mutex_unlock(mutex);
    bool in_time = lb_mutex_sleep_(&cond->signals, seen, lb_mutex_time_left_ns_(deadline_ns));
    __atomic_fetch_sub(&cond->waiters, 1, __ATOMIC_RELAXED);
    /* It hardly spins, for it may have taken the CPU of a signaller that holds the mutex. */
    LB_MUTEX_TSAN_(pre_lock(mutex, 0));
    lb_mutex_acquire_(mutex, 0, UINT64_MAX);
    LB_MUTEX_TSAN_(post_lock(mutex, 0, 0));
    return in_time;
}

static inline void lb_cond_wait(struct lb_cond *cond, struct lb_mutex *mutex)
    LB_MUTEX_DOES_(requires_capability(mutex)) {
    lb_cond_wait_until(cond, mutex, UINT64_MAX);
}

static inline void lb_cond_wake_(struct lb_cond *cond, int count) {
    if (__atomic_load_n(&cond->waiters, __ATOMIC_RELAXED) == 0) return;
    __atomic_fetch_add(&cond->signals, 1, __ATOMIC_RELAXED);
    lb_mutex_wake_(&cond->signals, count);
}

static inline void lb_cond_signal(struct lb_cond *cond) {
    lb_cond_wake_(cond, 1);
}

static inline void lb_cond_broadcast(struct lb_cond *cond) {
    lb_cond_wake_(cond, INT32_MAX);
}

#endif
