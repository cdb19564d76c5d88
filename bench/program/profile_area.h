/* lockbench's side of the memory that it shares with the profiling library. */
#pragma once
#include "program/preload/profile/area.h"

/* Call it before the program starts. Nothing counts until area_start_counting, which may follow at
 * once. Waits and threads' lifetimes are cut to the interval. */
void area_prepare(struct profile_area *area);
void area_start_counting(struct profile_area *area);
void area_stop_counting(struct profile_area *area);

/* A process that is killed or calls _exit cannot say when its threads ended, so call this often. */
void area_note_living_threads(struct profile_area *area);
/* Whether the thread is now in a wait that the library times, whatever its reason. */
bool area_times_wait_of(const struct profile_area *area, pid_t thread);

/* The timed waits that are no contention, and so are in no site. */
struct timed_totals {
    double thread_ns;       /* the lifetimes of the threads that made a call which we follow */
    double work_wait_ns;    /* Threads waited for work, or for a timeout. */
    double unclear_wait_ns; /* These waits may have been for work or for a lock. */
    double work_waits;      /* how many there were of both */
    double threads, processes, unrecorded;
};
/* Call it once the program has ended, and before its sites are made. */
struct timed_totals area_totals(struct profile_area *area);

/* What all threads did on one path. */
struct path_total {
    enum lock_kind kind;
    struct tally sum;
    bool is_site;
    double lost_share; /* the share of its waiting that was contention */
};
/* Returns MAX_PATHS of them, from shared_alloc, since the pool does not align them enough. */
struct path_total *area_path_totals(const struct profile_area *area);
const struct tally *area_tallies_end(const struct profile_area *area);
void tally_add(struct tally *sum, const struct tally *tally);
