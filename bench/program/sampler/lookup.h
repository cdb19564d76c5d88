/* Finds a pointer by a number, in constant time. Start from all zero. */
#pragma once
#include <stddef.h>
#include <stdint.h>

struct lookup {
    struct lookup_entry *entries;
    size_t count, capacity;
};

/* Returns where the key's pointer is kept, which is NULL at first. The next call may move it. */
void **lookup_place(struct lookup *lookup, uint64_t key);
