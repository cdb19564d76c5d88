/* Finds a slot for a thread: one whose owner is gone, or else a new one. */
#include "program/preload/slots.h"

#include "program/preload/hooks.h"

/* Looking at only a few slots keeps a thread's start cheap. The table then grows until about one
 * slot in this many is free. */
enum { QUICK_LOOKS = 8 };

static int take_over(struct slot_table *table, unsigned most_looks, uint64_t claimant) {
    unsigned used = table->used;
    unsigned looks = used < most_looks ? used : most_looks;
    unsigned first = atomic_fetch_add(&table->cursor, looks);
    for (unsigned i = 0; i < looks; i++) {
        unsigned slot = (first + i) % used;
        uint64_t owner = table->owners[slot];
        if (slot_owner_is_gone(owner) &&
            atomic_compare_exchange_strong(&table->owners[slot], &owner, claimant))
            return (int)slot;
    }
    return NO_SLOT;
}

/* Asking the kernel about a thread is a risk under seccomp, so there it is the last resort. */
int slot_claim(struct slot_table *table, unsigned limit) {
    uint64_t claimant = (uint64_t)this_process() << 32 | (uint32_t)this_thread_id();
    int slot = process_is_sandboxed ? NO_SLOT : take_over(table, QUICK_LOOKS, claimant);
    if (slot != NO_SLOT) return slot;
    for (unsigned used = table->used; used < limit;) {
        if (atomic_compare_exchange_weak(&table->used, &used, used + 1)) {
            table->owners[used] = claimant;
            return (int)used;
        }
    }
    if (table->refusals_left > 0 && table->refusals_left-- > 0) return NO_SLOT;
    slot = take_over(table, limit, claimant);
    if (slot == NO_SLOT) table->refusals_left = (int)limit;
    return slot;
}
