/* Converts between orders and their bits. */
#include "verify/weakest/strength.h"

#include "verify/explore/memory/graph.h"

static unsigned bits_of(enum order order) {
    return (order_acquires(order) ? ACQUIRES : 0U) | (order_releases(order) ? RELEASES : 0U) |
           (order >= ORDER_SEQ_CST ? IS_SEQ_CST : 0U);
}

static uint8_t order_of(unsigned bits) {
    static const uint8_t orders[] = {ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE, ORDER_ACQ_REL};
    return bits & IS_SEQ_CST ? ORDER_SEQ_CST : orders[bits & (ACQUIRES | RELEASES)];
}

strength strength_at_most(enum operation_kind kind) {
    switch (kind) {
    case OP_LOAD: return IS_SEQ_CST | ACQUIRES;
    case OP_STORE: return IS_SEQ_CST | RELEASES;
    case OP_SWAP: return ORDER_BITS | (IS_SEQ_CST | ACQUIRES) << ON_FAILURE;
    default: return ORDER_BITS;
    }
}

strength strength_of(enum operation_kind kind, struct orders orders) {
    return (strength)(bits_of(orders.order) | bits_of(orders.failure_order) << ON_FAILURE) &
           strength_at_most(kind);
}

struct orders strength_orders(strength bits) {
    return (struct orders){order_of(bits), order_of((unsigned)bits >> ON_FAILURE),
                           order_of((unsigned)bits >> FENCE_BEFORE),
                           order_of((unsigned)bits >> FENCE_AFTER)};
}

bool strength_can_lose(strength bits, strength bit) {
    unsigned shift = (unsigned)__builtin_ctz(bit) / ON_FAILURE * ON_FAILURE;
    unsigned seq_cst = (unsigned)IS_SEQ_CST << shift;
    if (!(bits & bit) || (bits & seq_cst && bit != seq_cst)) return false;
    return shift != ON_SUCCESS || !(bits & bit << ON_FAILURE);
}
