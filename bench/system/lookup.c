/* The table probes linearly, and doubles when it is half full. */
#include "system/lookup.h"

#include "system/memory.h"
#include "system/random.h"

enum { FIRST_CAPACITY = 256 };

/* It holds the key's mixed bits, which are zero only for a key of all ones. */
struct lookup_slot {
    uint64_t mixed;
    union looked_up value;
};

static struct lookup_slot *slot_for(const struct lookup *lookup, uint64_t mixed) {
    for (uint64_t probe = mixed;; probe++) {
        struct lookup_slot *slot = &lookup->slots[probe & (lookup->capacity - 1)];
        if (slot->mixed == mixed || !slot->mixed) return slot;
    }
}

union looked_up lookup_find(const struct lookup *lookup, uint64_t key) {
    return lookup->count ? slot_for(lookup, mix_bits(~key))->value : (union looked_up){0};
}

static void grow(struct lookup *lookup) {
    struct lookup old = *lookup;
    lookup->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    lookup->slots = pool_alloc(lookup->capacity, sizeof *lookup->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].mixed) *slot_for(lookup, old.slots[i].mixed) = old.slots[i];
    pool_free(old.slots);
}

union looked_up *lookup_at(struct lookup *lookup, uint64_t key) {
    if (2 * lookup->count >= lookup->capacity) grow(lookup);
    uint64_t mixed = mix_bits(~key);
    struct lookup_slot *slot = slot_for(lookup, mixed);
    lookup->count += !slot->mixed;
    slot->mixed = mixed;
    return &slot->value;
}

void lookup_clear(struct lookup *lookup) {
    pool_free(lookup->slots);
    *lookup = (struct lookup){0};
}
