/* What the simulator's functions keep for each thread. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { MAX_KEYS = 32, MAX_EXIT_CALLS = 16 };

/* It lies above the thread's stack, and starts as zeros. */
struct thread_data {
    int errno_value;
    bool next_update_is_fence; /* The next read-modify-write comes from a __sync builtin. */
    uint64_t random;
    void *key_values[MAX_KEYS];
    unsigned exit_call_count;
    struct exit_call {
        void (*function)(void *);
        void *argument;
    } exit_calls[MAX_EXIT_CALLS];
    void *(*start)(void *); /* Of a spawned thread, with the next two. */
    void *argument, *returned;
};
