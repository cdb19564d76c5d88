/* Finds a pointer or some bits by a number, in constant time. Start from all zero. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

union looked_up {
    void *pointer;
    uint64_t bits;
};

/* A key may be any number but UINT64_MAX. */
struct lookup {
    struct lookup_slot *slots;
    size_t capacity, count;
};

/* Returns zero for a key that is not there. */
union looked_up lookup_find(const struct lookup *lookup, uint64_t key);
/* Adds the key with a value of zero, unless it is there. The result lasts until the next call. */
union looked_up *lookup_at(struct lookup *lookup, uint64_t key);
void lookup_clear(struct lookup *lookup);
