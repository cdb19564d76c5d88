/* All the ordering of one site as a set of bits, so that weaker means a subset. */
#pragma once
#include "verify/explore/memory/order_table.h"

typedef uint16_t strength;

/* Each of a site's four orders has these bits, shifted by one of the numbers below. */
enum { ACQUIRES = 1, RELEASES = 2, IS_SEQ_CST = 4, ORDER_BITS = 7 };
enum { ON_SUCCESS = 0, ON_FAILURE = 4, FENCE_BEFORE = 8, FENCE_AFTER = 12 };
enum { ADDED_FENCES = ORDER_BITS << FENCE_BEFORE | ORDER_BITS << FENCE_AFTER };

/* Consume counts as acquire, and a full barrier as sequentially consistent. */
strength strength_of(enum operation_kind kind, struct orders orders);
/* Sequentially consistent, with no added fence. */
strength strength_at_most(enum operation_kind kind);
struct orders strength_orders(strength bits);
/* Whether C still has a name for each order without this bit, and the order of a compare-and-swap
 * still covers that of its failure. */
bool strength_can_lose(strength bits, strength bit);
