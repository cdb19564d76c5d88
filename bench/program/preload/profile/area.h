/* The memory that `lockbench profile` shares with every process of the user's program. The counts
 * are there at every moment, so nothing is lost however a process ends. Its size is fixed, and only
 * the pages that are written take up room. */
#pragma once
#include "program/preload/profile/distinct.h"
#include "program/preload/profile/stack_walk.h"
#include "program/preload/slots.h"
#include "stats/histogram.h"

#include <stdalign.h>

enum { MAX_MODULES = 512, MAX_PATHS = 4096, MAX_TALLIES = 1 << 19, MAX_STACKS = 1 << 13 };
enum { PROFILE_SLOTS = 1 << 14, SLOT_HINTS = 1 << 18, MAX_BOOKS = 1 << 12, MAILBOXES = 1 << 12 };
enum { MODULE_NAME_BYTES = 1024, BLAMED_PATHS = 8, WAIT_RECORDS = 128, KNOWN_STACKS = 32 };

enum lock_kind {
    LOCK_MUTEX,
    LOCK_RWLOCK,
    LOCK_SPINLOCK,
    LOCK_BARRIER,
    /* On the following, a thread may also wait for work. */
    LOCK_CONDITION,
    LOCK_SEMAPHORE,
    LOCK_FUTEX,
    LOCK_KINDS,
};

static inline bool is_held_and_released(enum lock_kind kind) {
    return kind <= LOCK_SPINLOCK;
}

static inline bool may_wait_for_work(enum lock_kind kind) {
    return kind >= LOCK_CONDITION;
}

/* What a wait on a condition, a semaphore or a futex turned out to be. */
enum wait_reason { FOR_A_LOCK, FOR_WORK, FOR_EITHER, WAIT_REASONS };

/* Paths are numbered from 1. The first few stand for all paths of a kind that found no room. */
enum { UNKNOWN_PATH = 0, FIRST_OVERFLOW_PATH = 1, FIRST_PATH = FIRST_OVERFLOW_PATH + LOCK_KINDS };

/* An executable or a shared library. */
struct module {
    _Atomic uint64_t key; /* a hash of the file's name; 0 while the entry is free */
    char file[MODULE_NAME_BYTES];
};

/* An address as the module's file has it. Modules are numbered from 1; 0 is unknown. */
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
    /* The innermost frame that was still there when the lock was released, counted from 1. Those
     * before it returned with the lock held, and so are wrappers. It is 0 until a release is seen.
     */
    unsigned holder;
    struct frame release; /* the holder's call that released it, unless that was a tail call */
};

/* All the calls that led to a wait. Stacks are numbered from 1. */
struct wait_stack {
    uint32_t path, depth;
    _Atomic uint64_t other_locks_ns; /* the time of records that had to make room */
    struct frame frames[MAX_STACK_FRAMES];
};

/* How long one slot's threads waited for one lock with one stack. */
struct wait_record {
    uint64_t identity, wait_ns;
    uint32_t path, stack; /* The stack is 0 if it is not known. */
    uint64_t address;
    struct frame variable;
    pid_t process;
    uint32_t program; /* a module */
};

/* A slot gets this when it first waits. Only the slot's thread writes to it. */
struct wait_book {
    struct wait_record records[WAIT_RECORDS];

    /* The thread's latest stacks, by which it knows them again without the unwinder. */
    uint64_t known_keys[KNOWN_STACKS];
    unsigned next_known;
    struct known_stack {
        uint32_t number, depth;
        struct {
            uint64_t address : 48, words_further : 16;
        } returns[MAX_STACK_FRAMES];
    } known[KNOWN_STACKS];
};

/* A call that wakes the threads which sleep on an object. */
struct wake_up {
    const void *object;
    uint64_t
        upstream; /* a bit for each thread that has handed on to the waker, through any others */
    uint32_t path, slot; /* The slot is counted from 1. */
    bool took_it_once;   /* It has taken this semaphore only once, and never slept on it. */
    bool waits_there;    /* The waker has itself waited on this object, or holds this semaphore. */
    /* The latest wait that was not for a lock, in the chain of wake-ups that led to this one. */
    enum wait_reason chain_reason;
    uint64_t chain_ns;
};

/* Tells the sleepers on the objects with one hash who woke them. */
struct mailbox {
    alignas(64) atomic_uint sleepers;
    /* A waker that does not wait there is kept apart, so that others' later calls cannot hide it.
     */
    struct mail {
        atomic_uint count;
        struct wake_up latest;
    } from_waiters, from_others;
};

/* What all threads add to for one path. Each timed sample counts as often as it stands for. */
struct path_samples {
    struct histogram waits, holds, gaps;
    struct distinct locks, threads;
    _Atomic uint64_t lock_bit; /* set in each mutex that is among `locks`; 0 if there is none */
    atomic_bool has_swappable_lock;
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
    uint64_t lock_bit; /* a copy of its path's */
    struct sampler hold_sampler, wait_sampler;
    uint64_t released_ns; /* the start of a gap that is being timed, or 0 */
    uint32_t gap_weight;

    uint64_t contended, retakes, failures, wait_ns, longest_wait_ns;
    uint64_t reason_ns[WAIT_REASONS]; /* the parts of `wait_ns` whose reason has come out */
    struct blame {
        uint32_t path;
        uint64_t wait_ns;
    } blames[BLAMED_PATHS];
};

enum { PAGE_BYTES = 4096, TALLIES_PER_PAGE = PAGE_BYTES / sizeof(struct tally) };

struct thread_slot {
    alignas(128) uint64_t earlier_ns; /* the lifetimes of the threads that had the slot before */
    uint64_t started_ns;
    _Atomic uint64_t seen_ns; /* the last time at which the thread is known to have existed */
    atomic_bool ended;

    uint32_t book; /* numbered from 1 */
    uint32_t next_tally;

    /* A wait that has begun and not ended. */
    _Atomic uint64_t waiting_since_ns;
    uint32_t waiting_tally, waiting_for_path, waiting_record; /* The last is numbered from 1. */

    uint32_t tallies[MAX_PATHS]; /* by path; numbered from 1 */
};

struct profile_area {
    uint64_t clock_cost_ns; /* what one reading of the clock adds to a time; lockbench sets it */
    /* Only this interval counts. While it lasts, its end is UINT64_MAX. */
    _Atomic uint64_t counted_from_ns, counted_until_ns;
    atomic_bool is_counting;

    alignas(128) atomic_uint processes, threads, last_tally_page, book_count, lock_bits_given;
    _Atomic uint64_t unrecorded; /* lock calls for whose thread or tally there was no room */

    struct slot_table slots;
    uint16_t slot_hints[SLOT_HINTS]; /* by the low bits of a thread's id */
    struct mailbox mailboxes[MAILBOXES];
    _Atomic uint64_t stack_keys[MAX_STACKS]; /* hashes; 0 while the stack's entry is free */
    struct wait_stack stacks[MAX_STACKS];
    struct wait_book books[MAX_BOOKS];
    struct module modules[MAX_MODULES];
    struct call_path paths[MAX_PATHS];
    struct thread_slot thread_slots[PROFILE_SLOTS];
    alignas(PAGE_BYTES) struct tally tallies[MAX_TALLIES];
    struct path_samples samples[MAX_PATHS];
};

/* The part of that time which counts. */
static inline uint64_t counted_ns(const struct profile_area *area, uint64_t start_ns,
                                  uint64_t end_ns) {
    uint64_t from_ns = area->counted_from_ns, until_ns = area->counted_until_ns;
    if (start_ns < from_ns) start_ns = from_ns;
    if (end_ns > until_ns) end_ns = until_ns;
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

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
    if (slot->started_ns) slot->earlier_ns += counted_ns(area, slot->started_ns, end_ns);
    uint64_t wait_ns =
        slot->waiting_since_ns ? counted_ns(area, slot->waiting_since_ns, end_ns) : 0;
    if (wait_ns) {
        struct tally *tally = &area->tallies[slot->waiting_tally % MAX_TALLIES];
        struct wait_record *records = area->books[slot->book % MAX_BOOKS].records;
        tally->failures++;
        tally_add_wait(tally, slot->waiting_for_path, wait_ns);
        if (slot->waiting_record)
            records[(slot->waiting_record - 1) % WAIT_RECORDS].wait_ns += wait_ns;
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
