/* Simulates what a simulated thread asks of the kernel, with the cost of each call. The functions
 * return as those of accesses.h do. */
#pragma once
#include "predict/timeline.h"
#include "simulator/operation.h"

/* A sleep may overrun by this much, which is Linux's default. */
enum { SIMULATED_TIMER_SLACK_NS = 50000 };
/* This is the `mask` of an OP_SLEEP that ends on time. */
enum { SLEEP_WITHOUT_SLACK = 1 };
/* The clock does not start at zero, which a lock may take for "never". */
enum { SIMULATED_START_NS = 1000000000 };

/* Returns the time that the thread reads. */
static inline uint64_t kernel_now_ns(const struct timed_thread *thread) {
    return SIMULATED_START_NS + (uint64_t)thread->clock / PS_PER_NS;
}

/* Call this whenever a thread that has ended is due. It leaves its CPU once it is the first. */
void kernel_exit(struct timed_thread *thread);
bool kernel_try_yield(struct timed_thread *thread);
bool kernel_try_sleep(struct timed_thread *thread, const struct operation *sleep);
/* These two set the operation's result. A wake takes those that have slept longest. */
bool kernel_try_wait(struct timed_thread *thread, struct operation *wait);
bool kernel_try_wake(struct timed_thread *thread, struct operation *wake);
