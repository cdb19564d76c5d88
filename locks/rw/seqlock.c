/* A sequence lock, with the fences of Boehm's "Can Seqlocks Get Along with Programming Language
 * Memory Models?" (2012).
 *
 * Readers write nothing, so they never hold a writer up, and frequent writers can starve them. The
 * sequence is odd while a writer is inside, which also keeps other writers out. A read counts if
 * the sequence was even before it, and is the same after it. */
#include "parts/hint.h"

typedef _Atomic uint64_t atomic_sequence;

/* The fence pairs with the one in read_retry: a reader that sees any of this writer's stores then
 * also sees the odd sequence. */
static bool try_acquire(void *lock, void *self) {
    atomic_sequence *sequence = lock;
    uint64_t seen = atomic_load_explicit(sequence, memory_order_relaxed);
    if (seen % 2 == 1 || !atomic_compare_exchange_strong_explicit(
                             sequence, &seen, seen + 1, memory_order_acquire, memory_order_relaxed))
        return false;
    atomic_thread_fence(memory_order_release);
    return true;
}

static void acquire(void *lock, void *self) {
    while (!try_acquire(lock, self)) spin_once();
}

/* The store pairs with the load in read_begin, and with the next writer's compare-and-swap. */
static void release(void *lock, void *self) {
    atomic_sequence *sequence = lock;
    uint64_t odd = atomic_load_explicit(sequence, memory_order_relaxed);
    atomic_store_explicit(sequence, odd + 1, memory_order_release);
}

static uint64_t read_begin(void *lock, void *self) {
    atomic_sequence *sequence = lock;
    uint64_t begun = 0;
    while ((begun = atomic_load_explicit(sequence, memory_order_acquire)) % 2 == 1) spin_once();
    return begun;
}

static bool read_retry(void *lock, void *self, uint64_t begun) {
    atomic_thread_fence(memory_order_acquire);
    return atomic_load_explicit((atomic_sequence *)lock, memory_order_relaxed) != begun;
}

static const struct lb_param params[] = {HINT_PARAM, {0}};

LOCKBENCH_LOCK(.name = "seqlock", .summary = "Readers write nothing, and retry after a write",
               .waits = "spins", .size = sizeof(atomic_sequence), .params = params,
               .init = hint_init, .acquire = acquire, .release = release,
               .try_acquire = try_acquire, .read_begin = read_begin, .read_retry = read_retry);
