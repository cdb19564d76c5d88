/* Atomic operations and waiting on a 32-bit word, from which the stand-ins for pthreads are made.
 *
 * A stand-in may also keep books, such as a mutex's owner, with accesses that the driver does not
 * see. What a correct program does must then not depend on the order of those accesses. */
#pragma once
#include "simulator/calls/models.h"

#include <linux/futex.h>

static inline uint32_t word_load(void *word, enum order order) {
    return (uint32_t)PERFORM(.kind = OP_LOAD, .origin = ORIGIN_LIBRARY, .address = word,
                             .size = sizeof(uint32_t), .order = (uint8_t)order);
}

static inline uint32_t word_update(void *word, enum update how, uint32_t value, enum order order) {
    return (uint32_t)PERFORM(.kind = OP_UPDATE, .origin = ORIGIN_LIBRARY, .address = word,
                             .size = sizeof(uint32_t), .update = (uint8_t)how, .operand = value,
                             .order = (uint8_t)order);
}

/* It acquires if it succeeds. */
static inline bool word_swap(void *word, uint32_t from, uint32_t to) {
    return PERFORM(.kind = OP_SWAP, .origin = ORIGIN_LIBRARY, .address = word,
                   .size = sizeof(uint32_t), .expected = from, .operand = to,
                   .order = ORDER_ACQUIRE) == from;
}

/* These two always use a futex. */
static inline enum wait_result word_sleep(void *word, uint32_t value, uint64_t deadline_ns,
                                          bool is_interruptible) {
    return (enum wait_result)PERFORM(.kind = OP_WAIT, .origin = ORIGIN_LIBRARY, .address = word,
                                     .size = sizeof(uint32_t), .expected = value,
                                     .deadline_ns = deadline_ns, .mask = FUTEX_BITSET_MATCH_ANY,
                                     .is_interruptible = is_interruptible);
}

static inline uint64_t word_wake_sleepers(void *word, uint32_t count) {
    return PERFORM(.kind = OP_WAKE, .origin = ORIGIN_LIBRARY, .address = word,
                   .size = sizeof(uint32_t), .operand = count, .mask = FUTEX_BITSET_MATCH_ANY);
}

/* Waits a while for the word to lose this value, and returns false once the deadline has passed. */
static inline bool word_wait(void *word, uint32_t value, uint64_t deadline_ns) {
    if (!fiber_world.library_spins)
        return word_sleep(word, value, deadline_ns, false) != WAIT_TIMED_OUT;
    return deadline_ns == NEVER || read_clock() < deadline_ns;
}

static inline void word_wake(void *word, uint32_t count) {
    if (!fiber_world.library_spins) word_wake_sleepers(word, count);
}

/* The threads inside a wait. As in glibc, one may destroy what they waited for as soon as they have
 * been let go, and that call then waits until they have left. */
struct visitors {
    uint32_t count, is_awaited, have_left;
};

static inline void visitor_leaves(struct visitors *visitors) {
    if (--visitors->count > 0 || !visitors->is_awaited) return;
    word_update(&visitors->have_left, UPDATE_EXCHANGE, 1, ORDER_RELEASE);
    word_wake(&visitors->have_left, 1);
}

static inline void await_visitors(struct visitors *visitors) {
    if (visitors->count == 0) return;
    visitors->is_awaited = true;
    while (!word_load(&visitors->have_left, ORDER_ACQUIRE))
        word_wait(&visitors->have_left, 0, NEVER);
}

/* Fails if the state of this kind of object, such as "mutex", is none that a usable one has. */
void check_usable(bool is_usable, const char *noun);
