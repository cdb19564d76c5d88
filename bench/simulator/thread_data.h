/* What the C and C++ libraries keep for each simulated thread. */
#pragma once
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

enum { MAX_KEYS = 128, MAX_READ_LOCKS_HELD = 32 };

/* A function to call when a thread or the program ends. The newest comes first in its list. */
struct exit_call {
    void (*function)(void *);
    void *argument;
    struct exit_call *next;
};

/* It lies above the thread's stack, and starts as zeros. */
struct thread_data {
    int errno_value;
    bool next_update_is_fence; /* The next read-modify-write comes from a __sync builtin. */
    uint64_t random;
    void *(*start)(void *); /* Of a spawned thread, with the next two. */
    void *argument, *returned;
    enum { THREAD_JOINABLE, THREAD_DETACHED, THREAD_JOINED } fate;
    int cancel_state;
    cpu_set_t affinity; /* While it is empty, the thread has this process's. */

    void *key_values[MAX_KEYS];
    struct exit_call *exit_calls;
    struct read_hold {
        const void *lock;
        unsigned count;
    } read_holds[MAX_READ_LOCKS_HELD];

    __pthread_unwind_buf_t *cleanup;  /* The innermost of C's pthread_cleanup_push. */
    struct _Unwind_Exception exiting; /* What pthread_exit unwinds the stack with. */
    struct exception *caught;         /* The innermost exception that is being handled. */
    int uncaught_count;
    void *once_callable; /* std::call_once passes its function in this and the next. */
    void (*once_call)(void);
};
