/* Works out what a simulated thread's memory accesses cost.
 *
 * A function here that returns true has charged for the access, which must take effect next, before
 * any other thread runs. After false the thread must stop. When it is due again, it makes the same
 * call again. */
#pragma once
#include "predict/timeline.h"

enum access_kind {
    TIMED_PLAIN_READ,
    TIMED_LOAD,
    TIMED_STORE, /* The thread does not wait for it before it goes on with its work. */
    /* This is a read-modify-write, also a failed one, or a sequentially consistent store. */
    TIMED_ATOMIC,
};

/* Starts the timeline too. */
void accesses_init(const struct machine_model *model, unsigned threads, uint64_t seed);
/* A line starts in the core that first touches it. One in this range starts with a random thread
 * instead, as it would after a long run. */
void accesses_assume_used(uintptr_t from, uintptr_t to);

struct timed_access {
    enum access_kind kind;
    uintptr_t address;
    size_t size;
    uintptr_t pc;  /* It is an address in the lock, or 0 for the workload. */
    bool may_spin; /* The lock makes it itself, and not through the kernel. */
};

/* An access of several lines fetches them together. */
bool access_try(struct timed_thread *thread, const struct timed_access *access);
/* The line sets off for the thread's core, and the thread goes on at once. It must be the first. */
void access_post_store(struct timed_thread *thread, uintptr_t address);
/* Call this after an access that changed the value at `time`. */
void access_changed(struct timed_thread *thread, uintptr_t address, size_t size, int64_t time);
