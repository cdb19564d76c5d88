/* Looks from outside at what every thread of a program is doing, whether or not it takes locks or
 * has loaded our library. Each look stands for the time since the one before. */
#pragma once
#include "system/array.h"

#include <stdint.h>
#include <sys/types.h>

enum thread_state {
    THREAD_RUNNABLE, /* It runs, or waits for a CPU. */
    THREAD_IDLE,     /* It waits for a thread or process to end, for a signal, or for a timer. */
    THREAD_BLOCKED,  /* It waits for anything else, which may be a lock. */
    THREAD_GONE,
    THREAD_STATES,
};

struct ids {
    ARRAY_OF(pid_t);
};

/* Start from all zero. */
struct thread_sampler {
    uint64_t time_ns[THREAD_STATES];
    unsigned looks, most_threads;

    uint64_t last_look_ns;
    struct ids processes, threads; /* These are kept only to use their memory again. */
};

/* Takes one look at all processes below `ancestor`. */
void sample_threads(struct thread_sampler *sampler, pid_t ancestor);
