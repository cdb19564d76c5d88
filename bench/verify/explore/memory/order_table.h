/* The memory orders to try in place of those that the code was compiled with. The parent sets them
 * in this shared table, and each child adds the operations that it meets. */
#pragma once
#include "simulator/operation.h"

enum { ORDER_SLOTS = 8192 };

/* Each is an enum order. A relaxed fence is none. */
struct orders {
    uint8_t order, failure_order, fence_before, fence_after;
};

/* One call in the compiled code, with the orders that it passed. */
struct order_slot {
    uint64_t address; /* In the library's file. It is zero in a free slot. */
    uint8_t kind;
    struct orders written, tried;
    bool is_searched; /* An exhaustive search has come here. */
    bool is_on_cycle; /* See load_buffering.h. */
};

/* It is NULL unless orders are being tried. */
extern struct order_table {
    struct order_slot slots[ORDER_SLOTS];
    unsigned count;
    bool is_full, is_searching, looks_for_cycles;
} * order_table;

/* Finds or adds the operation's slot. It is NULL for what is no atomic operation or fence of the
 * loaded library, and when the table is full. */
struct order_slot *order_table_slot(const struct operation *operation);
void order_table_mark_cycle(uintptr_t pc);
