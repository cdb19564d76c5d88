/* The parts of the library that measures a program's locks. */
#pragma once
#include "program/preload/hooks.h"
#include "program/preload/profile/area.h"

extern struct profile_area *area; /* NULL until it is mapped, or when lockbench is gone */

extern struct profiled_process {
    uint64_t salt; /* makes the same address in two processes two locks */
    pid_t id;
    uint32_t program;    /* a module */
    atomic_uint unloads; /* After each, other code may come to an address that we know. */
} profiled_process;

extern _Thread_local struct profiled_thread {
    struct thread_slot *slot;
    uint32_t serial; /* 0 until the thread has asked for a slot */
    pid_t id;
    uint64_t random;
} me;

static inline bool is_counting(void) {
    return atomic_load_explicit(&area->is_counting, memory_order_relaxed);
}

/* addresses.c */
/* Returns the program's own module. */
uint32_t addresses_start(void);
void addresses_after_unload(void);
struct frame address_in_module(uintptr_t address);
/* Each frame lies within its call. Returns `key` with the frames mixed in, which is never 0. */
uint64_t frames_of(const uintptr_t *return_addresses, unsigned depth, struct frame *frames,
                   uint64_t key);
/* Returns whether the entry now has this key, and sets `is_new` if it was free before. */
bool claim_entry(_Atomic uint64_t *entry, uint64_t key, bool *is_new);

/* call_paths.c */
/* The kind of the paths that wake a sleeper. Their numbers say only whether two are the same. */
enum { WAKING_CALL = LOCK_KINDS };
/* The calling thread is releasing what it took by this path. */
void learn_from_release(uint32_t path);

/* tallies.c */
/* The calling thread's counts, or NULL when there is no room. */
struct tally *tally_for(uint32_t path);
struct tally *tally_of_caller(struct caller caller, enum lock_kind kind);
void tallies_after_fork(void);
/* Counts the lock and the thread among those of the tally's path. */
void tally_note_lock(struct tally *tally, void *lock, enum lock_kind kind);
/* Returns how many events this one stands for, or 0 if it is not sampled. */
uint32_t sample_weight(struct sampler *sampler, uint64_t events);
void add_sample(struct histogram *histogram, uint64_t ns, uint32_t weight);

/* A wait is in the shared memory while it lasts, so a program that hangs shows where. */
struct timed_wait {
    struct tally *tally;
    struct wait_record *record; /* or NULL */
    uint32_t holder;            /* the path by which the lock was taken, if that is known */
    uint64_t start_ns, end_ns;
};
struct timed_wait wait_begin(struct tally *tally, void *lock, enum lock_kind kind,
                             struct caller caller);
void wait_end(struct timed_wait *wait, uint64_t end_ns);
/* Adds the part of the wait that counts, and returns its length. `successes` is the tally's count
 * of such waits, or NULL if this one failed. */
uint64_t wait_add(const struct timed_wait *wait, uint64_t *successes);

/* wait_records.c; the thread must have a slot. */
/* The number of the caller's whole stack, or 0. If that takes long, `now` is brought up to date. */
uint32_t wait_stack_of(struct caller caller, uint32_t path, uint64_t *now);
/* Returns NULL when there is no room. */
struct wait_record *wait_record_for(void *lock, enum lock_kind kind, uint32_t path, uint32_t stack);

/* sleeps.c: waits on a condition, a semaphore, a barrier or a futex */
struct sleep {
    struct timed_wait wait; /* It has no tally if the sleep is not timed. */
    const void *object;
    enum lock_kind kind;
    uint32_t mutex_path;                          /* by which the thread took a condition's mutex */
    unsigned mail_from_waiters, mail_from_others; /* the counts before it */
};
struct sleep sleep_begin(void *object, enum lock_kind kind, struct caller caller);
/* The last `retake_ns` of it were spent waiting for a mutex. */
void sleep_end(struct sleep *sleep, bool has_succeeded, uint64_t retake_ns);
/* The thread waited for no other, but its time in the call is lost all the same. */
void sleep_end_uncontended(struct sleep *sleep);
void note_passing_without_sleep(void *object, enum lock_kind kind, struct caller caller);
void before_waking(const void *object, struct caller caller);
void sleeps_after_fork(void);

/* threads.c */
void threads_start(void);
/* A slot for the calling thread, or NULL when there is none. It leaves errno alone. */
struct thread_slot *thread_slot_open(void);
void threads_after_fork(void);
