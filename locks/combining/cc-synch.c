/* CC-Synch (Fatourou and Kallimanis, "Revisiting the Combining Synchronization Technique", 2012).
 * This follows ccsynch.c of their Synch framework, with one word for its two flags.
 *
 * Sections run strictly in FIFO order. The queue always ends in an empty node. A thread puts a
 * spare node behind that, fills in the one that was empty, and keeps it as its next spare. The
 * thread at the head runs the sections along the queue, up to `batch` of them, and then makes the
 * next node the head. */
#include "parts/hint.h"

#include <stdalign.h>

enum state { AT_HEAD, WAITING, DONE };

/* `section` and `argument` are valid once `next` is set. */
struct node {
    alignas(LB_CACHE_LINE) atomic_uint state;
    _Atomic(struct node *) next;
    void (*section)(void *argument);
    void *argument;
};

/* The parts lie two cache lines apart, because processors fetch lines in pairs. */
struct queue {
    _Atomic(struct node *) tail;
    struct node unused, first;
};

struct caller {
    struct node *spare;
    struct node unused, first;
};

static uint64_t batch;

static int init(void *lock, const struct lb_context *context) {
    struct queue *queue = lock;
    atomic_init(&queue->tail, &queue->first);
    batch = (uint64_t)context->params[1];
    return hint_init(lock, context);
}

static int thread_init(void *lock, void *self, const struct lb_context *context) {
    struct caller *caller = self;
    caller->spare = &caller->first;
    return 0;
}

/* The exchange publishes the emptied node to the next caller, and the store the section to the
 * head. */
static struct node *enqueue(struct queue *queue, struct node *empty, void (*section)(void *),
                            void *argument) {
    atomic_store_explicit(&empty->next, NULL, memory_order_relaxed);
    atomic_store_explicit(&empty->state, WAITING, memory_order_relaxed);
    struct node *mine = atomic_exchange_explicit(&queue->tail, empty, memory_order_acq_rel);
    mine->section = section;
    mine->argument = argument;
    atomic_store_explicit(&mine->next, empty, memory_order_release);
    return mine;
}

/* A node is its owner's again once it is DONE, so its link is read first. Both stores pair with the
 * load in execute. */
static void combine(struct node *node) {
    for (uint64_t served = 0; served < batch; served++) {
        struct node *next = atomic_load_explicit(&node->next, memory_order_acquire);
        if (!next) break;
        node->section(node->argument);
        atomic_store_explicit(&node->state, DONE, memory_order_release);
        node = next;
    }
    atomic_store_explicit(&node->state, AT_HEAD, memory_order_release);
}

static void execute(void *lock, void *self, void (*section)(void *), void *argument) {
    struct caller *caller = self;
    struct node *mine = caller->spare = enqueue(lock, caller->spare, section, argument);
    unsigned state = WAITING;
    while ((state = atomic_load_explicit(&mine->state, memory_order_acquire)) == WAITING)
        spin_once();
    if (state == AT_HEAD) combine(mine);
}

static const struct lb_param params[] = {
    HINT_PARAM, {"batch", "the most sections that one thread runs in a row", 64, 1, 1000000}, {0}};

LOCKBENCH_LOCK(.name = "cc-synch", .summary = "The head of a queue runs the sections in it",
               .waits = "spins", .fifo = true, .size = sizeof(struct queue),
               .thread_size = sizeof(struct caller), .params = params, .init = init,
               .thread_init = thread_init, .execute = execute);
