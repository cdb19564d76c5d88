/* Keeps the end of a stream of any length. */
#pragma once
#include "system/text.h"

enum { TAIL_BYTES = 4096 };

/* Start from all zero. It may lie in shared memory. */
struct output_tail {
    char bytes[TAIL_BYTES];
    size_t size;
};

void output_tail_add(struct output_tail *tail, const char *bytes, size_t size);
/* The last lines that are not blank, each cut short and safe to print. */
struct words output_tail_lines(const struct output_tail *tail, size_t most);
