/* Looks from outside at what every thread of a program is doing, whether or not it takes locks or
 * has loaded our library. It only reads, so the program cannot tell. */
#pragma once
#include "program/sampler/queues.h"

/* Where a blocked thread is. A stay is judged afterwards. */
enum sighting { SEEN_IDLE, SEEN_IO, SEEN_TIMED, SEEN_OTHER, SEEN_STAYING, SIGHTINGS };

/* Each look at a thread stands for the time since the one before. */
struct thread_history {
    struct thread *thread;
    uint64_t since_ns, until_ns;
    struct thread_times first_times;
    struct thread_switches first_switches, switches;
    bool lacks_first_switches; /* A thread that was there before us is asked once it has run. */

    double seen_ns[SIGHTINGS];
    unsigned fresh_looks[SIGHTINGS]; /* The thread had run since the look before. */
    double blocked_ns; /* by the kernel's totals, up to the last look that saw it so */
    double queued_ns;  /* It was seen to wait for a CPU. */
    struct stay *stays;

    enum thread_state state;
    enum sighting sighting;
    bool has_cpu, has_slept;      /* The second is since the look before its last run. */
    double last_ns;               /* what the last look stands for */
    struct stay *stay;            /* the last one that it was seen at */
    struct system_call stay_call; /* the call that it made there */
    struct stay *open_stay;       /* where it has a wait that has not ended */
};

/* Start from all zero, but for the first two if a library times some of the waits. */
struct sampler_state {
    bool (*is_timed)(void *context, pid_t thread);
    void *context;

    struct thread_list threads;
    struct queues queues;
    struct {
        ARRAY_OF(struct thread_history *);
    } histories;
    unsigned looks, living_threads, most_threads;
    bool has_seen_go, counts_kernel_time;
    uint64_t kernel_ns; /* It is counted only for a program that was running before. */
    uint64_t last_look_ns, last_cost_ns, random;
};

enum sampled_program {
    NEW_DESCENDANTS,     /* They have only just started, and all their time counts. */
    RUNNING_DESCENDANTS, /* Their time counts from now on. */
    RUNNING_PROCESS,     /* So does that of the process itself. */
};

void sampler_start(struct sampler_state *sampler, pid_t process, enum sampled_program program);
/* Returns the nanoseconds until the next look is due. */
uint64_t sampler_look(struct sampler_state *sampler);
void sampler_close(struct sampler_state *sampler);
