/* Two rounds of a loop are kept, so that each of its accesses stays ordered before every other. */
#include "verify/explore/repeats.h"

#include "verify/explore/execution.h"
#include "verify/explore/steps.h"

enum { EVENTS_LOOKED_BACK = 32, ROUNDS_KEPT = 2 };

static bool is_repeat(const struct event *event, uint32_t idle_since) {
    const struct event *earlier = event->previous;
    unsigned found = 0;
    for (int i = 0; i < EVENTS_LOOKED_BACK && earlier && earlier->stamp >= idle_since; i++) {
        found += earlier->pc == event->pc && earlier->location == event->location &&
                 earlier->order == event->order && earlier->is_fence == event->is_fence;
        if (found == ROUNDS_KEPT) return true;
        earlier = earlier->previous;
    }
    return false;
}

static bool has_synchronised(const struct graph_mark *mark) {
    const struct graph_thread *now = &graph.threads[mark->thread], *before = &mark->state;
    for (unsigned other = 0; other < execution.thread_count; other++)
        if (other != mark->thread &&
            (now->happens_before.at[other] != before->happens_before.at[other] ||
             now->awaiting_fence.at[other] != before->awaiting_fence.at[other] ||
             now->depends_on.at[other] != before->depends_on.at[other]))
            return true;
    return false;
}

void step_forgetting_repeats(unsigned thread, uint32_t idle_since) {
    struct graph_mark mark;
    uint64_t changes = execution.changes;
    graph_set_mark(&mark, thread);
    execution_step(thread, (struct decision){0});
    if (execution.ending || execution.changes != changes || has_synchronised(&mark)) return;
    for (uint32_t i = mark.count; i < graph.count; i++)
        if (!is_repeat(&graph.events[i], idle_since)) return;
    graph_undo(&mark);
}
