/* A combining tree of small central barriers (Yew, Tzeng and Lawrie, 1987), in the form of
 * Concurrency Kit's ck_barrier_combining.
 *
 * The last thread to arrive at a node goes on to the node's parent, and announces the round there
 * on its way back. So only `fan_in` threads use any one word. The nodes are numbered as in a heap,
 * and the threads are its leaves. */
#include "parts/central.h"
#include "parts/hint.h"

struct node {
    atomic_uint arrivals, round;
    unsigned children, parent, unused[WORDS_APART - 4];
};

struct leaf {
    unsigned round, parent;
};

static unsigned fan_in;

static unsigned count_nodes(unsigned threads) {
    return threads == 1 ? 1 : (threads - 2) / (fan_in - 1) + 1;
}

static int init(void *barrier, const struct lb_context *context) {
    struct node *nodes = barrier;
    fan_in = (unsigned)context->params[1];
    unsigned count = count_nodes(context->threads);
    for (unsigned i = 1; i < count + context->threads; i++) {
        nodes[(i - 1) / fan_in].children++;
        if (i < count) nodes[i].parent = (i - 1) / fan_in;
    }
    return hint_init(barrier, context);
}

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    struct leaf *me = self;
    me->parent = (count_nodes(context->threads) + context->thread_index - 1) / fan_in;
    return 0;
}

static void meet_at(struct node *nodes, unsigned index, unsigned round) {
    struct node *node = &nodes[index];
    if (arrives_last(&node->arrivals, round, node->children)) {
        if (index > 0) meet_at(nodes, node->parent, round);
        round_announce(&node->round, round);
    } else {
        while (!round_is_over(&node->round, round)) spin_once();
    }
}

static void wait_for_all(void *barrier, void *self) {
    struct leaf *me = self;
    meet_at(barrier, me->parent, ++me->round);
}

static const struct lb_param params[] = {
    HINT_PARAM, {"fan_in", "the threads that meet at one node", 4, 2, 64}, {0}};

LOCKBENCH_BARRIER(.name = "combining-tree", .summary = "A tree of small central barriers",
                  .waits = "spins", .size_per_thread = sizeof(struct node),
                  .thread_size = sizeof(struct leaf), .params = params, .init = init,
                  .thread_init = thread_init, .wait = wait_for_all);
