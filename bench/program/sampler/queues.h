/* Tells from outside whether threads that sleep on a futex wait for a lock or for work.
 *
 * A queue is the threads that have waited on one word, or with one call stack, since some locks
 * give each thread a word of its own. The members of a lock's queue wake each other, and those of a
 * pool's are woken by an outsider. We cannot see who wakes a thread, but we can see who has run:
 * if a wait ends while no outsider has, a member ended it. */
#pragma once
#include "program/sampler/calls.h"
#include "program/sampler/unwind.h"

/* What was seen of the waits that have ended. */
struct queue_evidence {
    unsigned waits, waits_ended_by_members, waits_ended_unseen;
    double ns, ns_ended_by_members, longest_ns;
    double ns_with_holder; /* Meanwhile another thread was where it could have held a lock. */
};

struct member {
    struct thread *thread;
    double waited_ns;
};

struct queue {
    struct {
        ARRAY_OF(struct member *);
    } members;
    double waited_ns;
    bool is_of_word;
    struct queue_evidence evidence;
    uint32_t expected;
    bool expects_several;

    /* These hold for one look. */
    uint64_t counted_at_ns, surveyed_at_ns, outsider_active_at_ns;
    unsigned waiting, living;
};

struct seen_stack {
    struct address_in_file *frames;
    size_t depth;
    struct queue queue;
};

/* All of one thread's waits with one stack on one word. A nap has no word. */
struct stay {
    struct thread *thread;
    struct seen_stack *stack;
    struct futex_wait futex;
    struct address_in_file variable;
    const char *program;
    struct queue *word_queue;
    struct member *in_stack_queue;

    unsigned looks, fresh_looks; /* At a fresh one, the thread had run since the look before. */
    double seen_ns, waking_ns;   /* blocked, and waiting for a CPU afterwards */
    double open_ns, open_ns_with_holder; /* of the wait that has not ended */
    struct stay *next;                   /* of the same thread */
};

/* Start from all zero. */
struct queues {
    struct lookup stacks, words, stays, memberships;
};

/* A new stay has no looks. */
struct stay *stay_at(struct queues *queues, struct thread *thread,
                     const struct unwound_stack *stack, struct futex_wait futex);
bool stay_has_stack(const struct stay *stay, const struct unwound_stack *stack);

/* One look at all threads. All waiters are counted before any wait ends or goes on. */
struct look {
    const struct thread_list *threads;
    uint64_t at_ns, earlier_at_ns;
    bool has_runnable;
};
void stay_count_waiter(struct stay *stay, const struct look *look);
void stay_end_wait(struct stay *stay, const struct look *look);
void stay_go_on_waiting(struct stay *stay, const struct look *look, double ns);

enum stay_purpose { STAY_FOR_LOCK, STAY_FOR_WORK, STAY_FOR_TIMER, STAY_FOR_EITHER };

/* Judges the stay once the last look has been taken. `is_lock` says that its functions show it to
 * be a lock's. `share` receives the part of its time that this holds for; the rest is
 * STAY_FOR_WORK. */
enum stay_purpose stay_purpose(const struct stay *stay, bool is_lock, double *share);
