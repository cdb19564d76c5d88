/* The memory that `lockbench profile` shares with every process of the user's program. The counts
 * are there at every moment, so nothing is lost however a process ends. Its size is fixed, and only
 * the pages that are written take up room. */
#pragma once
#include "program/preload/profile/distinct.h"
#include "program/preload/slots.h"
#include "stats/histogram.h"

#include <stdalign.h>

enum { MAX_MODULES = 512, MAX_PATHS = 4096, MAX_FRAMES = 10, MAX_TALLIES = 1 << 18 };
enum { PROFILE_SLOTS = 1 << 14 };
enum { MODULE_NAME_BYTES = 1024, BLAMED_PATHS = 8 };

enum lock_kind { LOCK_MUTEX, LOCK_RWLOCK, LOCK_SPINLOCK, LOCK_KINDS };

/* Paths are numbered from 1. The first few stand for all paths of a kind that found no room. */
enum { UNKNOWN_PATH = 0, FIRST_OVERFLOW_PATH = 1, FIRST_PATH = FIRST_OVERFLOW_PATH + LOCK_KINDS };

/* An executable or a shared library. */
struct module {
    _Atomic uint64_t key; /* a hash of the file's name; 0 while the entry is free */
    char file[MODULE_NAME_BYTES];
};

/* A return address, as the module's file has it. Modules are numbered from 1; 0 is unknown. */
struct frame {
    uint32_t module;
    uint64_t address;
};

/* The innermost calls that led to a lock function. Several paths may belong to one site. */
struct call_path {
    _Atomic uint64_t key; /* a hash of what follows; 0 while the entry is free */
    enum lock_kind kind;
    unsigned depth;
    struct frame frames[MAX_FRAMES];
};

/* What all threads add to for one path. Each timed sample counts as often as it stands for. */
struct path_samples {
    struct histogram waits, holds, gaps;
    struct distinct locks, threads;
    atomic_bool has_ordinary_mutex;
    /* How often two samples in a row from different threads were of the same lock. */
    _Atomic uint64_t last_sample, sample_pairs, same_lock_pairs;
};

struct sampler {
    uint32_t left, weight; /* events until the next sample, and how many it will stand for */
};

/* The counts of one slot's threads on one path. Only the slot's thread writes to it. */
struct tally {
    alignas(128) uint32_t path;
    uint32_t thread; /* the serial number of the last thread that used it */
    uint64_t acquisitions, reads;
    const void *last_lock;
    struct sampler hold_sampler, wait_sampler;
    uint64_t released_ns; /* the start of a gap that is being timed, or 0 */
    uint32_t gap_weight;

    uint64_t contended, retakes, failures, wait_ns, longest_wait_ns;
    struct blame {
        uint32_t path;
        uint64_t wait_ns;
    } blames[BLAMED_PATHS];
};

struct thread_slot {
    alignas(128) uint64_t earlier_ns; /* the lifetimes of the threads that had the slot before */
    uint64_t started_ns;
    _Atomic uint64_t seen_ns; /* the last time at which the thread is known to have existed */
    atomic_bool ended;

    /* A wait that has begun and not ended. */
    uint64_t waiting_since_ns;
    uint32_t waiting_tally, waiting_for_path;

    uint32_t tallies[MAX_PATHS]; /* by path; numbered from 1 */
};

struct profile_area {
    uint64_t clock_cost_ns; /* what one reading of the clock adds to a time; lockbench sets it */
    atomic_uint processes, threads, tally_count;
    _Atomic uint64_t unrecorded; /* lock calls for whose thread or tally there was no room */

    struct slot_table slots;
    struct module modules[MAX_MODULES];
    struct call_path paths[MAX_PATHS];
    struct thread_slot thread_slots[PROFILE_SLOTS];
    struct tally tallies[MAX_TALLIES];
    struct path_samples samples[MAX_PATHS];
};

/* A holder that finds no room in the tally is left out, and so counts as unknown. */
static inline void tally_add_wait(struct tally *tally, uint32_t holder_path, uint64_t wait_ns) {
    tally->wait_ns += wait_ns;
    if (wait_ns > tally->longest_wait_ns) tally->longest_wait_ns = wait_ns;
    if (holder_path == UNKNOWN_PATH) return;
    struct blame *least = &tally->blames[0];
    for (struct blame *blame = tally->blames; blame < tally->blames + BLAMED_PATHS; blame++) {
        if (blame->path == holder_path) {
            blame->wait_ns += wait_ns;
            return;
        }
        if (blame->wait_ns < least->wait_ns) least = blame;
    }
    if (least->wait_ns < wait_ns) *least = (struct blame){holder_path, wait_ns};
}

/* Moves the slot's last thread into the totals, with the wait that it never finished. */
static inline void thread_slot_close(struct profile_area *area, struct thread_slot *slot) {
    uint64_t end_ns = slot->seen_ns;
    if (slot->started_ns && end_ns > slot->started_ns)
        slot->earlier_ns += end_ns - slot->started_ns;
    if (slot->waiting_since_ns && end_ns > slot->waiting_since_ns) {
        struct tally *tally = &area->tallies[slot->waiting_tally % MAX_TALLIES];
        tally->failures++;
        tally_add_wait(tally, slot->waiting_for_path, end_ns - slot->waiting_since_ns);
    }
    slot->started_ns = 0;
    slot->waiting_since_ns = 0;
}

/* Records that the threads of a process, which has ended or replaced itself, lived until now. */
static inline void process_ended(struct profile_area *area, pid_t process, uint64_t now) {
    for (unsigned slot = 0; slot < area->slots.used && slot < PROFILE_SLOTS; slot++) {
        struct thread_slot *thread = &area->thread_slots[slot];
        if (slot_process(&area->slots, slot) == process && !atomic_exchange(&thread->ended, true))
            thread->seen_ns = now;
    }
}
