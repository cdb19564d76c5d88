/* This is the program that `check` links with an instrumented lock and ThreadSanitizer. It is not
 * instrumented itself, so its own atomic operations order nothing in ThreadSanitizer's eyes. It
 * announces its accesses to the protected data by hand. */
#include "verify/check/runtime/harness.h"

#include "threads/lock_calls.h"
#include "threads/lock_threads.h"
#include "verify/check/runtime/hooks.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { THREADS = 3, LEAST_ROUNDS = 20, MOST_ROUNDS = 3000, LENGTH_NS = 150000000, TRIES = 3 };
enum { READER = 1, WRITER = 1 << 8 };

static struct lock_set set;
static pthread_barrier_t barrier;
static uint64_t protected_data;
static atomic_uint holders;

/* An overlap is looked for first, because a race would be blamed on a memory order. */
static void enter_section(enum way way) {
    bool shared = way_is_shared(way);
    unsigned others = atomic_fetch_add(&holders, shared ? READER : WRITER);
    if (shared ? others >= WRITER : others > 0)
        harness_end(HARNESS_SAW_OVERLAP, "broken exclusion: two threads held the lock at once");
    if (shared)
        __tsan_read_range(&protected_data, sizeof protected_data);
    else
        __tsan_write_range(&protected_data, sizeof protected_data);
}

/* A try is repeated, so that it often succeeds just after another thread's release. */
static bool attempt(struct lock_use use) {
    for (int i = 0; i < TRIES; i++) {
        if (lock_acquire(use, lb_now_ns() + 100000)) return true;
        lb_yield();
    }
    return false;
}

/* Sleeps in the section make the others take their slow paths. */
static void use_lock(unsigned thread, unsigned round) {
    struct lock_use use = {&set, thread, 0, (enum way)(round % WAYS)};
    if (!lock_offers(&set.lock, use.way) || !attempt(use)) {
        use.way = WAY_PLAIN;
        lock_acquire(use, 0);
    }
    enter_section(use.way);
    if (round % 61 == 0) lb_sleep_ns(500000);
    if (round % 7 == 0) lb_yield();
    holders -= way_is_shared(use.way) ? READER : WRITER;
    if (set.lock.release_n && !way_is_shared(use.way) && round % 2 == 0)
        lock_release_permits(use, 1);
    else
        lock_release(use);
    if (round % 3 == 0) lb_yield();
}

/* The barriers show ThreadSanitizer that set-up and tear-down are apart from the rest. */
static void contend(unsigned thread, void *context) {
    pthread_barrier_wait(&barrier);
    uint64_t end = lb_now_ns() + LENGTH_NS;
    for (unsigned round = 0; round < LEAST_ROUNDS || (round < MOST_ROUNDS && lb_now_ns() < end);
         round++)
        use_lock(thread, round + thread);
    pthread_barrier_wait(&barrier);
}

/* Both compilers' runtimes export each interceptor under this name. */
static void require_interceptors(char *functions) {
    while (functions) {
        const char *function = strsep(&functions, ",");
        char name[100];
        snprintf(name, sizeof name, "__interceptor_%s", function);
        if (*function && !dlsym(RTLD_DEFAULT, name))
            harness_end(HARNESS_CANNOT_JUDGE, "it calls %s, which this version does not intercept",
                        function);
    }
}

int main(int argc, char **argv) {
    static int64_t params[LB_MAX_PARAMS];
    volatile_is_plain = strcmp(argv[1], "plain") == 0;
    require_interceptors(argv[2]);
    for (int i = 3; i < argc; i++) params[i - 3] = strtoll(argv[i], NULL, 10);
    dprintf(STDOUT_FILENO, "%p\n", (void *)&protected_data);

    set = (struct lock_set){*lockbench_lock(), params, THREADS, 1, 1};
    set.numa_nodes = (const unsigned[THREADS]){0, 1, 0};
    void *memory = mmap(NULL, lock_set_bytes(&set), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) harness_end(HARNESS_CANNOT_JUDGE, "the harness is out of memory");
    lock_set_place(&set, memory);
    pthread_barrier_init(&barrier, NULL, THREADS);
    struct lock_threads threads = {.locks = &set, .body = contend, .has_full_stacks = true};
    struct error error;
    if (!lock_threads_create(&threads, &error))
        harness_end(HARNESS_CANNOT_JUDGE, "in the harness, %s", error.text);
    lock_threads_start(&threads);
    thread_count_await(&threads, &threads.finished, UINT64_MAX);
    lock_threads_end(&threads);
    return EXIT_SUCCESS;
}
