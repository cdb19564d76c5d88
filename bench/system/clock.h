/* Reads monotonic time and CPU time, in nanoseconds, and sleeps until a time. */
#pragma once
#include <errno.h>
#include <pthread.h>
#include <stdint.h>
#include <time.h>

static const uint64_t US = 1000, MS = 1000000, SECOND = 1000000000;

static inline uint64_t clock_ns(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static inline uint64_t now_ns(void) {
    return clock_ns(CLOCK_MONOTONIC);
}

static inline uint64_t thread_cpu_ns(pthread_t thread) {
    clockid_t clock = 0;
    return pthread_getcpuclockid(thread, &clock) == 0 ? clock_ns(clock) : 0;
}

static inline struct timespec to_timespec(uint64_t ns) {
    return (struct timespec){.tv_sec = (time_t)(ns / SECOND), .tv_nsec = (long)(ns % SECOND)};
}

static inline void sleep_until_ns(uint64_t deadline_ns) {
    struct timespec deadline = to_timespec(deadline_ns);
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == EINTR) continue;
}
