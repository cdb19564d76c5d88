/* What the two preloaded libraries have in common. entry_points.c turns each of the program's calls
 * into one of the hooks below, `profile` and `swap` each define the hooks, and glibc.c makes the
 * call that the program meant.
 *
 * This code runs inside somebody else's program, possibly inside its allocator and before any
 * constructor. So it never calls malloc, leaves errno alone, and adds no cancellation point.
 * Functions that return an int return what the pthread function would. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Keeps a function out of the code of the common case. */
#define RARE __attribute__((noinline))

enum access { ACCESS_MUTEX, ACCESS_READ, ACCESS_WRITE, ACCESS_SPIN };
enum patience {
    WAIT_FOR_EVER,
    WAIT_NEVER,
    WAIT_UNTIL,          /* a deadline on the object's own clock */
    WAIT_UNTIL_ON_CLOCK, /* a deadline on a clock that the caller names */
};

struct wait_limit {
    enum patience patience;
    clockid_t clock;
    const struct timespec *deadline;
};

struct caller {
    uintptr_t return_address;
    const char *stack; /* the caller's stack pointer */
};
/* This is right only in the function that the program called, or one that is inlined into it. */
#define THE_CALLER ((struct caller){(uintptr_t)__builtin_return_address(0), __builtin_dwarf_cfa()})
#define IN_ENTRY_POINT __attribute__((always_inline)) static inline

struct lock_request {
    enum access access;
    struct wait_limit limit;
    struct caller caller;
};

struct condition_wait {
    pthread_cond_t *condition;
    bool old_layout; /* the caller was linked against glibc before 2.3.2 */
    struct wait_limit limit;
    struct caller caller;
};

enum { SYSTEM_CALL_ARGUMENTS = 6 };

/* Bits of glibc's `__kind`, which static initialisers set without any call. */
enum { KIND_TYPE = 3, KIND_ROBUST = 16, KIND_PRIORITY = 32 | 64, KIND_SHARED = 128 };

static inline int mutex_kind(const pthread_mutex_t *mutex) {
    return __atomic_load_n(&mutex->__data.__kind, __ATOMIC_RELAXED);
}

/* An adaptive mutex differs from the default only in how it waits. Every other kind promises more
 * than a contender can. */
static inline bool mutex_is_ordinary(const pthread_mutex_t *mutex) {
    int kind = mutex_kind(mutex) & (KIND_TYPE | KIND_ROBUST | KIND_PRIORITY | KIND_SHARED);
    return kind == PTHREAD_MUTEX_NORMAL || kind == PTHREAD_MUTEX_ADAPTIVE_NP;
}

/* The hooks. `on_start` runs once, with the memory that lockbench shares, or NULL without it. */
void on_start(void *area);
void on_fork_in_child(void);
int on_acquire(void *lock, const struct lock_request *request);
int on_release(void *lock, enum access access);
int on_mutex_destroy(pthread_mutex_t *mutex);
int on_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex);
void before_condition_wake(const pthread_cond_t *condition, bool all, struct caller caller);
/* This one returns what syscall(SYS_futex, ...) would, and sets errno as that does. */
long on_futex(const long arguments[SYSTEM_CALL_ARGUMENTS], struct caller caller);
void before_cancel(void);
void after_unload(void); /* dlclose has returned. */

/* The C library's own functions. */
int glibc_acquire(void *lock, const struct lock_request *request);
int glibc_try(void *lock, enum access access);
int glibc_release(void *lock, enum access access);
void glibc_mutex_lock(pthread_mutex_t *mutex);
void glibc_mutex_unlock(pthread_mutex_t *mutex);
int glibc_mutex_destroy(pthread_mutex_t *mutex);
int glibc_condition_wait(const struct condition_wait *wait, pthread_mutex_t *mutex);
int glibc_condition_wake(pthread_cond_t *condition, bool old_layout, bool all);
int glibc_cancel(pthread_t thread);
int glibc_register_atfork(void (*prepare)(void), void (*parent)(void), void (*child)(void),
                          void *module);
/* False for a clock or a deadline that glibc answers with EINVAL. */
bool limit_is_valid(struct wait_limit limit);

/* Whichever comes first, a call from the program or our constructor, starts the library. */
extern atomic_bool preload_started;
void preload_start(void);
static inline void ensure_started(void) {
    if (!atomic_load_explicit(&preload_started, memory_order_acquire)) preload_start();
}

/* This is set just before the program installs a seccomp filter, after which any system call of
 * ours may kill it. The two functions then make none. */
extern atomic_bool process_is_sandboxed;
pid_t this_process(void);
pid_t this_thread_id(void);

/* dlmopen can load a C library whose locks we do not see. Just before that, the flag is set, and
 * the function is called if there is one. */
extern atomic_bool expects_second_libc;
extern void (*before_second_libc)(void);

/* Zeroed memory that takes up room only where it is written, or NULL. */
void *reserve_memory(size_t bytes);
