/* The contract between lockbench and a lock. See docs/plugins.md for a walk through it.
 *
 * A lock is one C or C++ file that ends in LOCKBENCH_LOCK(...), and a barrier one that ends in
 * LOCKBENCH_BARRIER(...). The same file works as a built-in and as a plug-in. Structures here only
 * ever grow at the end. */
#ifndef LOCKBENCH_H
#define LOCKBENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <atomic>
using std::atomic_uint;
extern "C" {
#else
#include <stdatomic.h>
#endif

#define LOCKBENCH_CONTRACT 1

enum { LB_CACHE_LINE = 64, LB_MAX_PARAMS = 16, LB_WAKE_ALL = 0x7fffffff };

enum lb_kind { LB_LOCK, LB_BARRIER };

/* A setting that users give as `name:key=value`. With `choices` (ended by NULL) they write one of
 * those words and the lock gets its index; otherwise they write an integer from min to max. */
struct lb_param {
    const char *name;
    const char *summary;
    int64_t initial;
    int64_t min, max;
    const char *const *choices;
};

/* A context is valid during the call that receives it. */
struct lb_context {
    uint32_t size;    /* This is the structure's size. Members past it are not there. */
    uint32_t threads; /* This many threads may use the lock. */
    /* It runs from 0 to threads - 1, and is 0 in init and destroy. */
    uint32_t thread_index;
    uint32_t numa_node;    /* The calling thread is on this node. */
    uint32_t permits;      /* A semaphore starts with this many, or with 1 as a lock. */
    const int64_t *params; /* They are in the order of lb_lock.params. */

    uint32_t numa_node_count; /* numa_node is below this. */
    /* This lock's `numa_size` bytes on NUMA node n start at numa_memory + n * numa_stride. Unlike
     * the context, they stay valid as long as the lock. NULL if the lock asks for none. */
    char *numa_memory;
    size_t numa_stride;
};

/* `lock` is `size + threads * size_per_thread` zeroed bytes. `self` is `thread_size` zeroed bytes
 * that belong to this thread for this lock. Both are cache-line aligned and stay valid until every
 * thread is done. A lock needs only name, acquire and release, a combining lock only name and
 * execute, and a barrier only name and wait. */
struct lb_lock {
    uint32_t contract;        /* This is LOCKBENCH_CONTRACT. */
    uint32_t descriptor_size; /* This is sizeof(struct lb_lock) when it was compiled. */
    const char *name;         /* It has letters, digits and characters of "_.+-". */
    const char *summary;
    size_t size;
    size_t thread_size;
    void (*acquire)(void *lock, void *self);
    void (*release)(void *lock, void *self);

    /* Set-up returns 0, ENOTSUP where the lock cannot work, or another errno value. Tear-down runs
     * once every thread is done, and not at all in a trial that has to be killed. */
    int (*init)(void *lock, const struct lb_context *context);
    void (*destroy)(void *lock, const struct lb_context *context);
    int (*thread_init)(void *lock, void *self, const struct lb_context *context);
    void (*thread_destroy)(void *lock, void *self, const struct lb_context *context);

    /* Both return whether the caller now holds the lock. The deadline is a time of lb_now_ns(). */
    bool (*try_acquire)(void *lock, void *self);
    bool (*acquire_until)(void *lock, void *self, uint64_t deadline_ns);

    void (*acquire_shared)(void *lock, void *self);
    void (*release_shared)(void *lock, void *self);

    /* Makes this a counting semaphore: any thread may release, and init honours `permits`. */
    void (*release_n)(void *lock, void *self, unsigned permits);

    const struct lb_param *params; /* An entry without a name ends the list. */
    size_t size_per_thread;
    const char *waits; /* `list` shows these few words, such as "spins, then sleeps". */

    /* These are claims, which `check` tests. */
    bool fifo;   /* A waiting thread is never overtaken by a later one. */
    bool sleeps; /* A thread that waits for long stops using the CPU. */

    /* Returns whether the caller now holds the lock in shared mode. It needs acquire_shared. */
    bool (*try_acquire_shared)(void *lock, void *self);

    /* A known way in which the lock fails, such as "can livelock on many cores". A lock that has
     * one is still measured, but it is never advised. */
    const char *hazard;

    /* A claim, which `explore` tests: whoever acquires the lock last may release, destroy and free
     * it at once, even while the previous holder is still inside `release`. */
    bool safe_to_free;

    /* For parameters that are each in range but make no sense together. Returns a sentence that
     * says what is wrong with them, or NULL. It is called before any trial, and before init. */
    const char *(*check_params)(const int64_t *params);

    /* A thread gets one `self` for all locks of this kind, and may hold several of them at once.
     * thread_init and thread_destroy then run once for each thread, with no lock (NULL). */
    bool one_self_per_thread;

    /* Each lock gets this many zeroed, cache-line aligned bytes on every NUMA node. Set-up finds
     * them in lb_context.numa_memory. */
    size_t numa_size;

    /* This is an enum lb_kind. The functions that a lock has say what else it is, such as a
     * reader-writer lock or a semaphore. */
    uint32_t kind;

    /* A barrier's one call. It returns once all `threads` threads have made it for this round.
     * Every thread has been set up before any makes its first. */
    void (*wait)(void *barrier, void *self);

    /* These give the lock condition variables, each `condition_size` zeroed, cache-line aligned
     * bytes. A wait is called with the lock held, and returns with it held, perhaps for no reason.
     * A signal wakes a thread that was already waiting, and a broadcast all of them; their caller
     * may or may not hold the lock. */
    size_t condition_size;
    void (*condition_wait)(void *condition, void *lock, void *self);
    void (*condition_signal)(void *condition, void *lock, void *self);
    void (*condition_broadcast)(void *condition, void *lock, void *self);
    /* These are optional. The timed wait returns false if it gave up at the deadline, and has then
     * used up no signal. Set-up follows the lock's, and tear-down comes before the lock's. */
    bool (*condition_wait_until)(void *condition, void *lock, void *self, uint64_t deadline_ns);
    int (*condition_init)(void *condition, const struct lb_context *context);
    void (*condition_destroy)(void *condition, const struct lb_context *context);

    /* A combining lock has this in place of acquire and release. It returns once section(argument)
     * has run, once and alone, on this thread or on another. The section sees what the caller wrote
     * before the call, and the caller then sees what the section wrote. */
    void (*execute)(void *lock, void *self, void (*section)(void *argument), void *argument);

    /* These give the lock optimistic reads. A reader passes what the first returned to the second,
     * and reads again if that returns true. Between them it loads the data with relaxed order.
     * Writers call acquire and release, and store the data with relaxed order, so all the fences
     * are the lock's. */
    uint64_t (*read_begin)(void *lock, void *self);
    bool (*read_retry)(void *lock, void *self, uint64_t begun);

    /* This is for a barrier that works only among threads of its own, as OpenMP's does. It follows
     * init, runs body(i, argument) on each of that many threads, and returns 0 once all of those
     * calls have. If it cannot, it makes none, and returns an errno value as set-up does. */
    int (*run_threads)(unsigned threads, void (*body)(unsigned thread, void *argument),
                       void *argument);
};

/* All waiting goes through the functions below, so that `explore` can simulate it. */

void lb_yield(void);
void lb_sleep_ns(uint64_t duration_ns);
uint64_t lb_now_ns(void); /* It reads CLOCK_MONOTONIC. */

/* Sleeps while *word is `expected`. May return for no reason, so call it in a loop. */
void lb_futex_wait(atomic_uint *word, unsigned expected);
/* The same, but returns false once the deadline has passed. */
bool lb_futex_wait_until(atomic_uint *word, unsigned expected, uint64_t deadline_ns);
void lb_futex_wake(atomic_uint *word, int count);

/* The processor's spin hint: `pause` on x86-64, `yield` on AArch64. */
#ifdef LOCKBENCH_EXPLORE
void lb_pause(void);
#else
static inline void lb_pause(void) {
#if defined(__x86_64__)
    __asm__ volatile("pause" ::: "memory");
#else
    __asm__ volatile("yield" ::: "memory");
#endif
}
#endif

/* The one symbol that a plug-in exports. Other languages define it themselves. */
#ifndef LOCKBENCH_BUILTIN
__attribute__((visibility("default"))) const struct lb_lock *lockbench_lock(void);
#define LOCKBENCH_EXPORT_(address)                                                                 \
    const struct lb_lock *lockbench_lock(void) {                                                   \
        return address;                                                                            \
    }
#else
void lockbench_register(const struct lb_lock *lock, const char *source);
#define LOCKBENCH_EXPORT_(address)                                                                 \
    __attribute__((constructor)) static void lockbench_register_(void) {                           \
        lockbench_register(address, LOCKBENCH_BUILTIN);                                            \
    }
#endif

#define LOCKBENCH_MEMBERS_(...)                                                                    \
    { .contract = LOCKBENCH_CONTRACT, .descriptor_size = sizeof(struct lb_lock), __VA_ARGS__ }

/* In C++, give the members in the order of struct lb_lock. */
#define LOCKBENCH_LOCK(...)                                                                        \
    static const struct lb_lock lockbench_descriptor_ = LOCKBENCH_MEMBERS_(__VA_ARGS__);           \
    LOCKBENCH_EXPORT_(&lockbench_descriptor_)                                                      \
    struct lb_lock

/* The kind is set afterwards, since in C++ it would have to stand amid the given members. */
#define LOCKBENCH_BARRIER(...)                                                                     \
    static struct lb_lock lockbench_descriptor_ = LOCKBENCH_MEMBERS_(__VA_ARGS__);                 \
    LOCKBENCH_EXPORT_((lockbench_descriptor_.kind = LB_BARRIER, &lockbench_descriptor_))           \
    struct lb_lock

#ifdef __cplusplus
}
#endif
#endif
