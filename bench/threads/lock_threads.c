/* Creates the threads for a set of locks, and takes them through set-up, work and tear-down. */
#include "threads/lock_threads.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { SMALL_STACK_BYTES = 256 << 10, FULL_STACK_BYTES = 8 << 20 };
enum { MAY_RUN = 1, MAY_TEAR_DOWN = 2 };

void thread_count_add(const struct lock_threads *all, struct thread_count *reached) {
    if (++reached->count == all->locks->threads) lb_futex_wake(&reached->count, 1);
}

bool thread_count_await(const struct lock_threads *all, struct thread_count *reached,
                        uint64_t deadline_ns) {
    for (unsigned seen = reached->count; seen < all->locks->threads; seen = reached->count)
        if (!lb_futex_wait_until(&reached->count, seen, deadline_ns)) return false;
    return true;
}

static void allow(struct lock_threads *all, unsigned step) {
    all->steps_allowed = step;
    lb_futex_wake(&all->steps_allowed, LB_WAKE_ALL);
}

static void await_permission(struct lock_threads *all, unsigned step) {
    for (unsigned allowed = all->steps_allowed; allowed < step; allowed = all->steps_allowed)
        lb_futex_wait(&all->steps_allowed, allowed);
}

static void set_up_thread(struct lock_threads *all, unsigned index) {
    struct error error;
    if (all->place) all->place(index, all->context);
    if (lock_set_enter(all->locks, index, &error)) return;
    if (!atomic_exchange(&all->set_up_failed, true)) all->set_up_error = error;
}

static void run_thread(unsigned index, void *argument) {
    struct lock_threads *all = argument;
    all->threads[index].handle = pthread_self();
    set_up_thread(all, index);
    thread_count_add(all, &all->ready);
    await_permission(all, MAY_RUN);
    all->body(index, all->context);
    thread_count_add(all, &all->finished);
    await_permission(all, MAY_TEAR_DOWN);
    lock_set_leave(all->locks, index);
}

/* A primitive that starts its own threads is given one, from which it does that. */
static unsigned threads_to_create(const struct lock_set *locks) {
    return locks->lock.run_threads ? 1 : locks->threads;
}

static void *start_thread(void *argument) {
    struct lock_thread *thread = argument;
    struct lock_threads *all = thread->all;
    const struct lock_set *locks = all->locks;
    if (!locks->lock.run_threads) {
        run_thread((unsigned)(thread - all->threads), all);
        return NULL;
    }
    int result = locks->lock.run_threads(locks->threads, run_thread, all);
    if (all->ready.count == locks->threads) return NULL;
    all->set_up_failed = !check_set_up(result ? result : EINVAL, &all->set_up_error);
    while (all->ready.count < locks->threads) thread_count_add(all, &all->ready);
    return NULL;
}

bool lock_threads_create(struct lock_threads *all, struct error *error) {
    unsigned count = all->locks->threads;
    if (!lock_set_init(all->locks, error)) return false;
    all->threads = calloc(count, sizeof *all->threads);
    if (!all->threads) return fail(error, "out of memory");
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes,
                              all->has_full_stacks ? FULL_STACK_BYTES : SMALL_STACK_BYTES);
    for (unsigned i = 0; i < threads_to_create(all->locks); i++) {
        struct lock_thread *thread = &all->threads[i];
        thread->all = all;
        int cause = pthread_create(&thread->created, &attributes, start_thread, thread);
        if (cause)
            return fail(error,
                        "cannot create thread %u of %u: %s; check ulimit -u and -v, or use fewer "
                        "--threads",
                        i + 1, count, strerror(cause));
    }
    thread_count_await(all, &all->ready, UINT64_MAX);
    if (all->set_up_failed) *error = all->set_up_error;
    return !all->set_up_failed;
}

void lock_threads_start(struct lock_threads *all) {
    allow(all, MAY_RUN);
}

void lock_threads_end(struct lock_threads *all) {
    allow(all, MAY_TEAR_DOWN);
    for (unsigned i = 0; i < threads_to_create(all->locks); i++)
        pthread_join(all->threads[i].created, NULL);
    lock_set_destroy(all->locks);
    free(all->threads);
}

long own_sleep_count(void) {
    struct rusage usage = {0};
    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}
