/* Runs one test of one lock on real threads, in a process of its own whose main thread watches for
 * a stall. Nothing here judges by speed, so a slow lock or a busy machine only takes longer. */
#pragma once
#include "contenders/contender.h"
#include "system/cpus.h"
#include "threads/lock_calls.h"
#include "threads/lock_threads.h"

/* The largest tests have 260 waiters or readers, and two other threads. */
enum { MAX_CHECK_THREADS = 262 };
enum { CHECK_LOCKS = 2, PAYLOAD_LINES = 3 };

/* This is what one lock protects. It is plain data, so only the lock orders the accesses to it. */
struct protected_data {
    alignas(CLEARANCE) uint64_t writer; /* This is 1 more than its index, or 0 for no writer. */
    struct {
        alignas(LB_CACHE_LINE) uint64_t version;
    } payload[PAYLOAD_LINES];
};

struct check_thread {
    alignas(CLEARANCE) _Atomic uint64_t progress;
    _Atomic(const char *) inside; /* This names the lock's function that it is in, or is NULL. */
    struct check_run *run;
    unsigned index;
    bool gets_signals;
    uint64_t random, writes[CHECK_LOCKS], version_seen[CHECK_LOCKS];
};

/* The test's process shares this with its parent, which reads the outcome from it. */
struct check_run {
    struct check_thread threads[MAX_CHECK_THREADS];
    volatile struct protected_data data[CHECK_LOCKS];
    const struct check_test *test;
    const struct contender *contender;
    struct lock_set locks;
    /* The lock is told of two nodes on any machine, so that its paths for remote threads run. */
    unsigned numa_nodes[MAX_CHECK_THREADS];
    struct lock_threads lock_threads;
    struct cpu_mask cpus;
    uint64_t end_ns, deadline_ns;
    pthread_barrier_t barrier;
    bool go_on;

    /* These two make a finding more exact. See note_count, and the test's `counts`. */
    _Atomic uint64_t count;
    _Atomic(const char *) stall_means; /* When it is not NULL, it replaces "deadlock". */

    /* A test may count here how often it saw the lock's memory change while nobody was served. */
    atomic_uint idle_changes;

    /* The test has changed the lock's memory, and has not yet seen that the lock still works. */
    atomic_bool is_rehearsal;

    bool set_up_ended;
    atomic_bool failed;
    struct error failure;
};

enum { ONE_PER_CPU = -1, MORE_THAN_CPUS = -2 };

struct check_test {
    const char *name;
    void (*body)(struct check_thread *thread);   /* Every thread runs this. */
    int threads;                                 /* A number, or one of the two values above. */
    enum way way;                                /* The test is for locks that offer this way. */
    bool (*applies)(const struct lb_lock *lock); /* This narrows them down, unless it is NULL. */
    unsigned permits;                            /* A semaphore starts with these; 0 means 1. */
    /* The memory around the lock normally holds a pattern. With zeroes there, a lock that is larger
     * than it says gets to write outside before it hangs. */
    bool zeroes_around_lock;
    /* The test asks for more than every lock or system can give. A lock that cannot be set up for
     * it, or for which it gives up, still gets its verdict from the other tests. */
    bool optional;
    const char *counts; /* This names what the test passes to note_count, or is NULL. */
};

/* Returns true when the lock passes. It fails with ERROR_LOCK_FAILED for a finding, and with
 * ERROR_UNSUPPORTED when the test could not judge the lock, as when the deadline came first. */
bool check_run_test(const struct check_test *test, const struct contender *contender,
                    struct cpu_list cpus, uint64_t deadline_ns, struct error *error);

/* Returns the timeout for a child process, cut short so that it ends by the deadline. */
uint64_t timeout_within(uint64_t timeout_ns, uint64_t deadline_ns);

/* The rest is for the bodies of tests. */

/* Reports a finding and ends the process. Only the first one is kept. */
_Noreturn void check_fail(struct check_run *run, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Ends the process without a verdict, and says why. */
_Noreturn void check_give_up(struct check_run *run, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Records how many uses, waiters or the like the test has reached, for the text of a finding. */
void note_count(struct check_run *run, uint64_t count);
/* Tells the main thread that the test has not stalled. */
void note_progress(struct check_thread *thread);
/* Tests that run for a time get about 0.1 s, from their start or from restart_clock. */
bool has_time_left(const struct check_thread *thread);
void restart_clock(struct check_run *run);
void wait_for_all(struct check_thread *thread);
/* Waits for all threads, and returns to each of them what thread 0 passed in. */
bool all_go_on(struct check_thread *thread, bool go_on);
/* Returns the CPU time that the threads from index `first` on have used. */
uint64_t threads_cpu_ns(const struct check_run *run, unsigned first);
/* Returns once the threads from index `first` on have fallen asleep, or have shown that they poll.
 * A fixed time would not do: on a busy machine, a few yields before a sleep can outlast it. */
void await_rest(struct check_thread *thread, unsigned first);
