/* Keeps the books of one CPU's tasks. */
#include "predict/run_queue.h"

#include <stddef.h>

void run_queue_init(struct run_queue *queue) {
    *queue = (struct run_queue){0};
    TAILQ_INIT(&queue->shares);
}

/* Joining moves the mean, so the task starts further from it than it is meant to end up. */
void run_queue_add(struct run_queue *queue, struct share *share, int64_t away, int64_t slice) {
    int64_t others = queue->count, owed = share->owed;
    if (owed < 0) owed += away / (others + 1);
    if (share->owed < 0 && owed > 0) owed = 0;
    share->served = others ? (queue->served - owed * (others + 1)) / others : 0;
    share->deadline = share->served + slice;
    queue->served += share->served;
    queue->count++;
    TAILQ_INSERT_TAIL(&queue->shares, share, in_queue);
}

void run_queue_remove(struct run_queue *queue, struct share *share, int64_t most_owed) {
    int64_t owed = queue->served / queue->count - share->served;
    share->owed = owed > most_owed ? most_owed : owed < -most_owed ? -most_owed : owed;
    queue->served -= share->served;
    queue->count--;
    TAILQ_REMOVE(&queue->shares, share, in_queue);
}

void run_queue_serve(struct run_queue *queue, struct share *share, int64_t duration) {
    share->served += duration;
    queue->served += duration;
}

void run_queue_yield(struct run_queue *queue, struct share *share, int64_t next_slice) {
    if (!run_queue_is_eligible(queue, share)) return;
    if (share->served < share->deadline)
        run_queue_serve(queue, share, share->deadline - share->served);
    share->deadline = share->served + next_slice;
}

void run_queue_level(struct run_queue *queue, int64_t slice) {
    struct share *share = NULL;
    queue->served = 0;
    TAILQ_FOREACH(share, &queue->shares, in_queue) {
        share->served = 0;
        share->deadline = slice;
    }
}

bool run_queue_is_eligible(const struct run_queue *queue, const struct share *share) {
    return share->served * queue->count <= queue->served;
}

struct share *run_queue_next(const struct run_queue *queue) {
    struct share *next = NULL, *share = NULL;
    TAILQ_FOREACH(share, &queue->shares, in_queue) {
        if (run_queue_is_eligible(queue, share) && (!next || share->deadline < next->deadline))
            next = share;
    }
    return next;
}
