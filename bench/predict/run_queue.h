/* Decides which of a CPU's tasks runs, by the rules of Linux's fair scheduler since 6.6 (EEVDF:
 * Stoica and Abdel-Wahab, 1995), for tasks of equal weight.
 *
 * A task is eligible while it has been served no more than the queue's mean. Of those, the one
 * whose slice would end first is next. A task that sleeps keeps what it is owed. */
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <sys/queue.h>

struct share {
    int64_t served;   /* It is CPU time, from an origin that only holds within one queue. */
    int64_t deadline; /* Its slice ends when it has been served this much. */
    int64_t owed;     /* It is the mean less `served`, when it last left a queue. */
    TAILQ_ENTRY(share) in_queue;
};

/* The running task stays in the queue. */
struct run_queue {
    TAILQ_HEAD(, share) shares;
    unsigned count;
    int64_t served; /* It is the sum over all. */
};

void run_queue_init(struct run_queue *queue);
/* A task that was served too much makes up for that while it is away. */
void run_queue_add(struct run_queue *queue, struct share *share, int64_t away, int64_t slice);
/* What it is then owed, or owes, is at most `most_owed`. */
void run_queue_remove(struct run_queue *queue, struct share *share, int64_t most_owed);
void run_queue_serve(struct run_queue *queue, struct share *share, int64_t duration);
/* An eligible task that yields loses the rest of its slice. */
void run_queue_yield(struct run_queue *queue, struct share *share, int64_t next_slice);
/* Forgets who was served how much. */
void run_queue_level(struct run_queue *queue, int64_t slice);

bool run_queue_is_eligible(const struct run_queue *queue, const struct share *share);
/* Returns NULL for an empty queue. */
struct share *run_queue_next(const struct run_queue *queue);
