/* A combining tree of small central barriers (Yew, Tzeng and Lawrie, 1987), in the form of
 * Concurrency Kit's ck_barrier_combining.
 *
 * The last thread to arrive at a node goes on to the node's parent, and announces the round there
 * on its way back. So only `fan_in` threads use any one word. The nodes are numbered as in a heap,
 * and the threads are its leaves. As in the kit, a node's two words share a cache line. */
#include "parts/central.h"
#include "parts/hint.h"

struct node {
    atomic_uint arrivals, round, unused[WORDS_APART - 2];
};

struct leaf {
    unsigned round, index, last_index;
};

static unsigned fan_in;

static int init(void *barrier, const struct lb_context *context) {
    fan_in = (unsigned)context->params[1];
    return hint_init(barrier, context);
}

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    unsigned threads = context->threads,
             nodes = threads == 1 ? 1 : (threads - 2) / (fan_in - 1) + 1;
    *(struct leaf *)self = (struct leaf){0, nodes + context->thread_index, nodes + threads - 1};
    return 0;
}

static void meet_at_parent(struct node *nodes, const struct leaf *me, unsigned child) {
    unsigned index = (child - 1) / fan_in, left = me->last_index - index * fan_in;
    struct node *node = &nodes[index];
    if (arrives_last(&node->arrivals, me->round, left < fan_in ? left : fan_in)) {
        if (index > 0) meet_at_parent(nodes, me, index);
        round_announce(&node->round, me->round);
    } else {
        while (!round_is_over(&node->round, me->round)) spin_once();
    }
}

static void wait_for_all(void *barrier, void *self) {
    struct leaf *me = self;
    me->round++;
    meet_at_parent(barrier, me, me->index);
}

static const struct lb_param params[] = {
    HINT_PARAM, {"fan_in", "the threads that meet at one node", 4, 2, 64}, {0}};

LOCKBENCH_BARRIER(.name = "combining-tree", .summary = "A tree of small central barriers",
                  .waits = "spins", .size_per_thread = sizeof(struct node),
                  .thread_size = sizeof(struct leaf), .params = params, .init = init,
                  .thread_init = thread_init, .wait = wait_for_all);
