/* Changes orders, adds fences, and has each write checked for load buffering. */
#include "verify/explore/memory/orders.h"

#include "simulator/fibers.h"
#include "verify/explore/memory/load_buffering.h"

/* Sampled schedules are left out. With two locks, even the usual orders have harmless cycles. */
static bool looks_for_cycles(void) {
    return order_table->looks_for_cycles && order_table->is_searching;
}

void orders_arrive(unsigned thread, struct operation *operation) {
    struct order_slot *slot = order_table_slot(operation);
    operation->fence_after = slot ? slot->tried.fence_after : ORDER_RELAXED;
    if (!slot) return;
    slot->is_searched |= order_table->is_searching;
    operation->order = slot->tried.order;
    operation->failure_order = slot->tried.failure_order;
    if (slot->tried.fence_before != ORDER_RELAXED)
        graph_add_fence(thread, slot->tried.fence_before);
    if (operation->kind == OP_FENCE && looks_for_cycles())
        load_buffering_note_fence(thread, operation->pc);
}

/* A full barrier ends in a fence of its own. */
void orders_leave(unsigned thread) {
    const struct event *last = graph.threads[thread].last;
    if (last && last->is_fence) last = last->previous;
    if (looks_for_cycles() && last && last->writes) load_buffering_check(last);
    enum order fence = fiber_operation(thread)->fence_after;
    if (fence != ORDER_RELAXED) graph_add_fence(thread, fence);
}
