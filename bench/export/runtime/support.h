/* The C library hides these from strict ISO C. */

#ifndef __cplusplus
long syscall(long number, ...);
int clock_gettime(clockid_t clock, struct timespec *time);
int nanosleep(const struct timespec *duration, struct timespec *left);
int usleep(unsigned microseconds);
int sched_getcpu(void);
int posix_memalign(void **memory, size_t alignment, size_t size);
int pthread_cond_clockwait(pthread_cond_t *, pthread_mutex_t *, clockid_t, const struct timespec *);
#endif
#ifndef CLOCK_MONOTONIC
#define CLOCK_MONOTONIC 1
#endif

/* This is what the source uses of its surroundings. No function here changes errno. */

enum { LB_CACHE_LINE = 64, LB_WAKE_ALL = 0x7fffffff };

struct lb_context {
    uint32_t size, threads, thread_index, numa_node, permits;
    const int64_t *params;
    uint32_t numa_node_count;
    char *numa_memory;
    size_t numa_stride;
};

__attribute__((noreturn, cold)) static inline void lb_stop(const char *why) {
    fprintf(stderr, "PREFIX: %s\n", why);
    abort();
}

static inline void lb_pause(void) {
#ifdef __x86_64__
    __asm__ volatile("pause" ::: "memory");
#else
    __asm__ volatile("yield" ::: "memory");
#endif
}

static inline void lb_yield(void) {
    sched_yield();
}

static inline uint64_t lb_now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static inline struct timespec lb_timespec(uint64_t ns) {
    struct timespec time = {(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
    return time;
}

static inline void lb_sleep_ns(uint64_t duration_ns) {
    int saved = errno;
    struct timespec left = lb_timespec(duration_ns);
    while (nanosleep(&left, &left) != 0 && errno == EINTR) continue;
    errno = saved;
}

static inline void lb_futex(atomic_uint *word, int operation, unsigned value,
                            const struct timespec *deadline) {
    int saved = errno;
    syscall(SYS_futex, word, operation, value, deadline, NULL, FUTEX_BITSET_MATCH_ANY);
    errno = saved;
}

/* Sleeps while *word is `expected`. It may return for no reason. */
static inline void lb_futex_wait(atomic_uint *word, unsigned expected) {
    lb_futex(word, FUTEX_WAIT_PRIVATE, expected, NULL);
}

/* Returns false once the deadline has passed. */
static inline bool lb_futex_wait_until(atomic_uint *word, unsigned expected, uint64_t deadline_ns) {
    struct timespec deadline = lb_timespec(deadline_ns);
    lb_futex(word, FUTEX_WAIT_BITSET_PRIVATE, expected, &deadline);
    return lb_now_ns() < deadline_ns;
}

static inline void lb_futex_wake(atomic_uint *word, int count) {
    if (count > 0) lb_futex(word, FUTEX_WAKE_PRIVATE, (unsigned)count, NULL);
}
