/* Hands out the bytes of one large mapping in order. */
#include "verify/explore/pile.h"

#include "simulator/stacks.h"

#include <stdalign.h>
#include <string.h>

enum { PILE_BYTES = 256 << 20 };

void *pile_take(struct pile *pile, size_t bytes) {
    bytes = (bytes + alignof(max_align_t) - 1) / alignof(max_align_t) * alignof(max_align_t);
    if (bytes > PILE_BYTES - pile->used) return NULL;
    if (!pile->start) pile->start = map_near(0, PILE_BYTES);
    pile->used += bytes;
    return memset(pile->start + pile->used - bytes, 0, bytes);
}
