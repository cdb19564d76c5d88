/* A barrier of two levels, after the idea of the hierarchical one in LLVM's OpenMP runtime.
 *
 * The threads of each NUMA node meet in a central barrier in that node's memory. The last of each
 * goes on to one that all nodes share, so only one thread of a node reaches across. A thread's node
 * is the one on which it was set up. LLVM's also has levels for cores and caches. */
#include "parts/central.h"
#include "parts/hint.h"

/* `members` is counted while the threads are set up, which all are before the first round. */
struct level {
    struct central central;
    atomic_uint unused[WORDS_APART - 1], members;
};

struct waiter {
    struct level *local;
    unsigned round;
};

static int init(void *barrier, const struct lb_context *context) {
    if (context->size < sizeof *context || !context->numa_memory) return ENOTSUP;
    return hint_init(barrier, context);
}

static int thread_init(void *barrier, void *self, const struct lb_context *context) {
    struct level *global = barrier;
    struct waiter *me = self;
    me->local = (void *)(context->numa_memory + context->numa_node * context->numa_stride);
    if (me->local->members++ == 0) global->members++;
    return 0;
}

/* Returns true at once to the last thread, which must announce the round. */
static bool arrive_or_wait(struct level *level, unsigned round) {
    unsigned members = atomic_load_explicit(&level->members, memory_order_relaxed);
    if (arrives_last(&level->central.arrivals, round, members)) return true;
    while (!round_is_over(&level->central.round, round)) spin_once();
    return false;
}

static void wait_for_all(void *barrier, void *self) {
    struct level *global = barrier;
    struct waiter *me = self;
    unsigned round = ++me->round;
    if (!arrive_or_wait(me->local, round)) return;
    if (arrive_or_wait(global, round)) round_announce(&global->central.round, round);
    round_announce(&me->local->central.round, round);
}

static const struct lb_param params[] = {HINT_PARAM, {0}};

LOCKBENCH_BARRIER(.name = "hierarchical", .summary = "Each NUMA node meets first", .waits = "spins",
                  .size = sizeof(struct level), .numa_size = sizeof(struct level),
                  .thread_size = sizeof(struct waiter), .params = params, .init = init,
                  .thread_init = thread_init, .wait = wait_for_all);
