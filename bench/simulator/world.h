/* What a driver of the simulator and its fibers both know. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { MAX_FIBERS = 1024 };

/* What the threads see of the world around them. The driver sets it. */
extern struct fiber_world {
    uint64_t now_ns; /* Every clock shows this. */
    uint64_t seed;   /* For rand and its like. Set it before fiber_start. */
    const unsigned *cpus,
        *numa_nodes;      /* By thread. With NULL they are the thread's number, and 0. */
    bool reuses_memory;   /* Whether malloc hands out freed memory again. */
    bool shortens_pauses; /* Of an unbroken run of pauses, only a few stop the thread. */
    bool counts_pauses;   /* Most pauses only add to `counted_pauses`, which the driver resets. */
    bool library_spins;   /* The stand-ins for pthread locks wait by spinning, not on a futex. */
    /* A signal with no waiter ends at once, as glibc's does. A search cannot have this, because it
     * does not see the count of waiters. */
    bool skips_idle_signals;
    /* The stand-ins for mutexes and reader-writer locks take glibc's steps, and so its time. */
    bool follows_glibc;

    bool drew_random_number; /* The threads set these two. */
    uint32_t counted_pauses;
} fiber_world;
