/* The stand-in for pthreads' barriers. */
#include "simulator/calls/words.h"

#include <limits.h>

/* A count of zero marks one that cannot be used. */
struct barrier {
    uint32_t arrivals, count;
    struct visitors waiters;
};

static struct barrier *usable(pthread_barrier_t *memory) {
    struct barrier *barrier = (void *)memory;
    check_usable(barrier->count > 0, "barrier");
    return barrier;
}

int model_pthread_barrier_init(pthread_barrier_t *barrier, const pthread_barrierattr_t *attributes,
                               unsigned count) {
    if (count == 0 || count >= INT_MAX) return EINVAL;
    if (attributes) plain_read(attributes, sizeof *attributes);
    model_memset(barrier, 0, sizeof *barrier);
    ((struct barrier *)barrier)->count = count;
    return 0;
}

int model_pthread_barrier_destroy(pthread_barrier_t *memory) {
    struct barrier *barrier = usable(memory);
    if (barrier->arrivals % barrier->count)
        fiber_fail(OP_FAIL, "it destroys a barrier at which a thread waits");
    await_visitors(&barrier->waiters);
    model_memset(memory, 0, sizeof *memory);
    return 0;
}

int model_pthread_barrier_wait(pthread_barrier_t *memory) {
    struct barrier *barrier = usable(memory);
    uint32_t count = barrier->count, *arrivals = &barrier->arrivals;
    barrier->waiters.count++;
    uint32_t mine = word_update(arrivals, UPDATE_ADD, 1, ORDER_ACQ_REL) + 1;
    bool is_last = mine % count == 0;
    uint32_t complete = mine - mine % count + count;
    if (is_last) word_wake(arrivals, INT32_MAX);
    while (!is_last) {
        uint32_t seen = word_load(arrivals, ORDER_ACQUIRE);
        if ((int32_t)(seen - complete) >= 0) break;
        word_wait(arrivals, seen, NEVER);
    }
    visitor_leaves(&barrier->waiters);
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}
