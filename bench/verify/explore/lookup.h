/* What the exhaustive search keeps its records in. Start either kind from zero. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

union looked_up {
    void *pointer;
    uint64_t bits;
};

/* A hash table, whose keys are addresses or hashes. */
struct lookup {
    struct lookup_slot *slots;
    size_t capacity, count;
};

/* Returns zero for a key that is not there. */
union looked_up lookup_find(const struct lookup *lookup, uint64_t key);
/* Adds the key with a value of zero, unless it is there. The result lasts until the next call. */
union looked_up *lookup_at(struct lookup *lookup, uint64_t key);
void lookup_clear(struct lookup *lookup);

/* Memory that is given back all at once, by setting `used` to what it was before. */
struct pile {
    char *start;
    size_t used;
};

/* Returns zeroed memory, or NULL once the pile holds 256 MiB. */
void *pile_take(struct pile *pile, size_t bytes);
