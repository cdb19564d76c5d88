/* Each simulated thread has a clock of its own. While it has a CPU, it runs ahead until it does
 * something that others could see, and then waits until all earlier events have happened.
 *
 * There is one timeline in a process. It is never taken down: the process ends with the trial. */
#pragma once
#include "predict/caches.h"

#include <sys/queue.h>

/* A core has about this many misses outstanding at once. */
enum { MOST_FETCHES = 10 };

enum { MOST_WATCHED_LINES = 8 };

/* This is what is known of a loop in which a thread may be spinning. */
struct spin {
    uintptr_t pc;          /* The loop may start at this access. It is 0 for none. */
    uint64_t fingerprint;  /* The thread had this fingerprint when it was there. */
    unsigned fingerprints; /* This many were taken there so far. */
    int64_t started_at, time_in_kernel;
    unsigned accesses, patience; /* A later start is tried once there were `patience` accesses. */
    struct watched_line {
        struct cache_line *line;
        uint64_t changes;
        bool writes;
    } lines[MOST_WATCHED_LINES];
    unsigned line_count;

    bool is_aside;
    bool runs_in_full; /* It is never set aside. */
    int64_t period;    /* One iteration takes this long, while the thread is set aside. */
};

/* Call this when the thread does something that a spinning one does not. */
static inline void spin_forget(struct spin *spin) {
    spin->pc = 0;
}

struct timed_thread {
    unsigned index, core;
    int64_t clock;
    /* This is how long the thread has waited for plain stores. A real one would have left them in
     * its store buffer and gone on, so this much of the work that follows is already done. */
    int64_t overlap;
    /* This event resumes it, and its other events are void. It is 0 for none. */
    uint64_t event;
    int64_t due_at; /* It is END_OF_TIME while the thread waits for something other than a CPU. */
    bool has_cpu;
    int64_t work_left; /* It had run this far ahead when it lost its CPU. */
    /* It has taken this many steps since it last waited for earlier events. */
    unsigned unordered;

    /* These say how far it has come with its pending operation. */
    unsigned call_part;
    /* It has waited for this line since `line_wanted_at`. It may be NULL. */
    struct cache_line *line;
    int64_t line_wanted_at;
    struct line_request requests[MOST_FETCHES];
    size_t lines_done; /* This counts the lines of an access to several. */
    unsigned lines_missing, unanswered;
    int64_t answered_at;
    bool granted;

    struct spin spin;

    const void *sleeps_on; /* It is a futex word, or NULL. */
    uint32_t wake_mask;
    TAILQ_ENTRY(timed_thread) among_sleepers;
    int64_t time_in_kernel;
};

/* This calls a function at a time that can be changed cheaply. */
struct alarm {
    void (*ring)(void *owner, int64_t now);
    void *owner;
    bool makes_thread_due;
    int64_t at;       /* It is END_OF_TIME while the alarm is off. */
    int64_t event_at; /* Its event comes then, which may be earlier. */
    uint64_t event;
};

struct timeline {
    struct events events;
    struct caches caches;
    struct timed_thread *threads;
    unsigned thread_count;
    struct {
        ARRAY_OF(struct alarm);
    } alarms;
    int64_t end; /* No thread touches memory at or after this time. */
    /* This counts the operations so far, which is a measure of the host's work. */
    uint64_t steps;
};

extern struct timeline timeline;

/* All threads are due as soon as they get a CPU. */
void timeline_init(const struct machine_model *model, unsigned threads,
                   struct cache_listener listener, uint64_t seed);

/* Handles events until a thread is due, and returns it. It is not due again until
 * timeline_resume_at says so. Returns NULL when nothing more happens before `end`. */
struct timed_thread *timeline_next(int64_t end);
/* Says whether no thread will ever be due again. */
bool timeline_is_still(void);

/* The thread is due at `time`, and at no time that was set before. Without a CPU, it is due as soon
 * as it has one. */
void timeline_resume_at(struct timed_thread *thread, int64_t time);
/* The thread loses its CPU, or gets one. What it has done beyond that moment is made up later. */
void timeline_suspend(struct timed_thread *thread, int64_t time);
void timeline_continue(struct timed_thread *thread, int64_t time);

/* Returns the number of a new alarm, which is off. */
unsigned timeline_add_alarm(void (*ring)(void *owner, int64_t now), void *owner,
                            bool makes_thread_due);
/* It rings once, at `time` and not when it was set to before. END_OF_TIME turns it off. */
void timeline_set_alarm(unsigned number, int64_t time);

/* Returns whether the running thread may go on. If something else comes before its clock, it must
 * stop instead, and is due after that. */
static inline bool timeline_is_first(struct timed_thread *thread) {
    thread->unordered = 0;
    if (thread->clock <= events_next_time(&timeline.events) && thread->clock < timeline.end)
        return true;
    timeline_resume_at(thread, thread->clock);
    return false;
}

/* Does the same for a step whose order among threads does not matter. A loop of such steps must
 * still let others run now and then. */
static inline bool timeline_may_run_ahead(struct timed_thread *thread) {
    thread->unordered++;
    return thread->unordered < 256 || timeline_is_first(thread);
}

/* The thread computes for this long. */
void timeline_work(struct timed_thread *thread, int64_t duration);
