/* What the exhaustive search keeps its records in. Start from all zero. */
#pragma once
#include <stddef.h>

/* Memory that is given back all at once, by setting `used` to what it was before. */
struct pile {
    char *start;
    size_t used;
};

/* Returns zeroed memory, or NULL once the pile holds 256 MiB. */
void *pile_take(struct pile *pile, size_t bytes);
