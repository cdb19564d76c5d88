/* Tells from a blocked thread's system call what it waits for. */
#pragma once
#include "program/sampler/threads.h"

enum call_purpose {
    CALL_IDLE,  /* It waits for a thread or a process to end, or for a signal. */
    CALL_IO,    /* It waits for a file, a socket or a long timer. */
    CALL_NAP,   /* It sleeps so briefly that it may be polling a lock. */
    CALL_FUTEX, /* It may wait for a lock, or for work. */
    CALL_OTHER, /* This includes file locks, and the kernel's own. */
};

struct futex_wait {
    uint64_t word;
    uint32_t expected; /* The thread sleeps only if the word holds this. */
    bool has_timeout, is_private, inherits_priority, has_bit_set;
};

enum call_purpose call_purpose(struct thread_list *list, const struct thread *thread,
                               const struct system_call *call);
struct futex_wait futex_wait_of(const struct system_call *call);
