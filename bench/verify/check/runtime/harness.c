/* This is the program that `check` links with an instrumented lock and ThreadSanitizer. It is not
 * instrumented itself, so its own atomic operations order nothing in ThreadSanitizer's eyes. It
 * announces its accesses to the protected data by hand. SCENARIO is the name of what it runs. */
#include "verify/check/runtime/protocol.h"

#include "kinds/stage.h"
#include "system/random.h"
#include "threads/lock_threads.h"
#include "verify/check/runtime/hooks.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

enum { LEAST_TURNS = 20, MOST_TURNS = 3000, LENGTH_NS = 150000000 };

extern const struct scenario SCENARIO;
static pthread_barrier_t barrier;
static uint64_t protected_data[MAX_DATA_ITEMS];
static _Thread_local struct { uint64_t random, turns, end_ns; } own;

static void step(const char *words) {}
static void end_call(bool succeeded) {}
static void end_access(size_t item, bool writes) {}

static void end(const struct error *error) {
    harness_end(error->kind == ERROR_LOCK_FAILED ? HARNESS_SAW_FAULT : HARNESS_CANNOT_JUDGE, "%s",
                error->text);
}

static uint32_t draw(uint32_t limit) {
    return random_below(&own.random, limit);
}

/* Sleeps make the others take their slow paths. */
static void delay(enum delay which) {
    if (which == DELAY_UNTIL_OTHERS_WAIT || (which == DELAY_INSIDE && draw(61) == 0))
        lb_sleep_ns(500000);
    if (draw(which == DELAY_INSIDE ? 7 : 3) == 0) lb_yield();
}

static bool has_time(void) {
    return ++own.turns < LEAST_TURNS || (own.turns < MOST_TURNS && lb_now_ns() < own.end_ns);
}

static uint64_t any_timeout_ns(void) {
    return draw(200000);
}

static int begin_access(size_t item, bool writes) {
    (writes ? __tsan_write_range : __tsan_read_range)(&protected_data[item], sizeof(uint64_t));
    return NOBODY;
}

static const struct engine engine = {
    step,  end_call, lb_futex_wait,  lb_futex_wake, end,          lb_now_ns, lb_sleep_ns,
    delay, has_time, any_timeout_ns, draw,          begin_access, end_access};

/* The barriers show ThreadSanitizer that set-up and tear-down are apart from the rest. */
static void run_body(unsigned thread, void *context) {
    pthread_barrier_wait(&barrier);
    own.random = random_stream(lb_now_ns(), thread);
    own.end_ns = lb_now_ns() + LENGTH_NS;
    SCENARIO.body(thread);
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
    dprintf(STDOUT_FILENO, "%p\n", (void *)protected_data);

    struct lock_set set = {{0}, params, (unsigned)SCENARIO.threads, 1, 1};
    const struct lb_lock *lock = lockbench_lock();
    memcpy(&set.lock, lock, MIN(lock->descriptor_size, sizeof *lock));
    set.numa_nodes = (const unsigned[MAX_STAGE_THREADS]){0, 1};
    stage = &(struct stage_state){&engine, &set, SCENARIO};
    void *memory = mmap(NULL, lock_set_bytes(&set), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) harness_end(HARNESS_CANNOT_JUDGE, "the harness is out of memory");
    lock_set_place(&set, memory);
    pthread_barrier_init(&barrier, NULL, set.threads);
    struct lock_threads threads = {.locks = &set, .body = run_body, .has_full_stacks = true};
    struct error error;
    if (!lock_threads_create(&threads, &error))
        harness_end(HARNESS_CANNOT_JUDGE, "in the harness, %s", error.text);
    lock_threads_start(&threads);
    thread_count_await(&threads, &threads.finished, UINT64_MAX);
    lock_threads_end(&threads);
    return EXIT_SUCCESS;
}
