/* A hash table with linear probing, which is never more than half full. */
#include "program/sampler/lookup.h"

#include "system/memory.h"
#include "system/random.h"

struct lookup_entry {
    bool is_used;
    uint64_t key;
    void *value;
};

static struct lookup_entry *entry_for(const struct lookup *lookup, uint64_t key) {
    size_t at = mix_bits(key) % lookup->capacity;
    while (lookup->entries[at].is_used && lookup->entries[at].key != key)
        at = (at + 1) % lookup->capacity;
    return &lookup->entries[at];
}

static void grow(struct lookup *lookup) {
    struct lookup old = *lookup;
    lookup->capacity = old.capacity ? 2 * old.capacity : 16;
    lookup->entries = pool_alloc(lookup->capacity, sizeof *lookup->entries);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.entries[i].is_used) *entry_for(lookup, old.entries[i].key) = old.entries[i];
    pool_free(old.entries);
}

void **lookup_place(struct lookup *lookup, uint64_t key) {
    if (2 * lookup->count >= lookup->capacity) grow(lookup);
    struct lookup_entry *entry = entry_for(lookup, key);
    if (!entry->is_used) {
        *entry = (struct lookup_entry){true, key};
        lookup->count++;
    }
    return &entry->value;
}
