/* Runs real threads on a set of locks, from the lock's set-up to its tear-down. Trials, `check` and
 * the program that runs under ThreadSanitizer all start their threads through this. */
#pragma once
#include "threads/lock_set.h"

#include <pthread.h>
#include <stdalign.h>

/* Counts the threads that have reached a point, so that another thread can wait for all of them. */
struct thread_count {
    alignas(CLEARANCE) atomic_uint count;
};

struct lock_threads {
    const struct lock_set *locks;
    void *context;
    /* It may be NULL. It runs first in each thread, before the lock sees the thread. */
    void (*place)(unsigned thread, void *context);
    void (*body)(unsigned thread, void *context);
    /* Without this the stacks are small, which leaves room for thousands of threads. */
    bool has_full_stacks;

    struct lock_thread {
        struct lock_threads *all;
        pthread_t handle, created; /* They differ only if the primitive has .run_threads. */
    } * threads;
    struct thread_count ready, finished;
    atomic_uint steps_allowed;
    atomic_bool set_up_failed;
    struct error set_up_error;
};

/* Call with the first five members set and the rest zero. It sets the locks up, creates the
 * threads, and returns once each has set itself up. After a failure the process should end. */
bool lock_threads_create(struct lock_threads *all, struct error *error);
/* Lets every thread run `body`. */
void lock_threads_start(struct lock_threads *all);
/* Call this once every thread has finished. The threads tear down and end, and the locks are
 * destroyed. */
void lock_threads_end(struct lock_threads *all);

void thread_count_add(const struct lock_threads *all, struct thread_count *reached);
/* Returns false when the deadline comes before the last thread. */
bool thread_count_await(const struct lock_threads *all, struct thread_count *reached,
                        uint64_t deadline_ns);

/* Returns how often the calling thread has given up its CPU by itself, which a yield is not. */
long own_sleep_count(void);
