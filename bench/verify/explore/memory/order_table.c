/* The table is hashed by address alone, so one probe passes all the slots of a call. */
#include "verify/explore/memory/order_table.h"

#include "simulator/library.h"

struct order_table *order_table;

static struct order_slot *slot_at(uint64_t probe) {
    return &order_table->slots[probe % ORDER_SLOTS];
}

struct order_slot *order_table_slot(const struct operation *operation) {
    uint64_t address = 0;
    if (operation->kind < OP_LOAD || operation->kind > OP_FENCE ||
        operation->origin != ORIGIN_ATOMIC || !library_file_address(operation->pc, &address))
        return NULL;
    struct orders written = {operation->order, operation->failure_order};
    uint64_t probe = address;
    for (; slot_at(probe)->address; probe++) {
        struct order_slot *slot = slot_at(probe);
        if (slot->address == address && slot->kind == operation->kind &&
            memcmp(&slot->written, &written, sizeof written) == 0)
            return slot;
    }
    order_table->is_full = order_table->count == ORDER_SLOTS / 2;
    if (order_table->is_full) return NULL;
    order_table->count++;
    *slot_at(probe) = (struct order_slot){address, operation->kind, written, written};
    return slot_at(probe);
}

void order_table_mark_cycle(uintptr_t pc) {
    uint64_t address = 0;
    if (!library_file_address(pc, &address)) return;
    for (uint64_t probe = address; slot_at(probe)->address; probe++)
        if (slot_at(probe)->address == address) slot_at(probe)->is_on_cycle = true;
}
