/* For barriers in which each thread has a fixed part, and signals others through flags. A flag has
 * one writer and one reader, and holds the last round in which it was raised. */
#pragma once
#include "parts/central.h"
#include "parts/hint.h"

struct flag {
    atomic_uint round, unused[WORDS_APART - 1];
};

struct seat {
    unsigned round, index, threads;
};

static inline int seat_init(void *barrier, void *self, const struct lb_context *context) {
    *(struct seat *)self = (struct seat){0, context->thread_index, context->threads};
    return 0;
}

static inline void flag_raise(struct flag *flag, unsigned round) {
    round_announce(&flag->round, round);
}

/* The flag may be raised for the next round already. */
static inline void flag_await(struct flag *flag, unsigned round) {
    while (!round_is_over(&flag->round, round)) spin_once();
}
