/* A lock to start from. Copy this file, change it, and then:
 *
 *     lockbench check --locks=./template.c
 *     lockbench explore --locks=./template.c
 *     lockbench --locks=./template.c:spin=10/1000,pthread-mutex
 *
 * This one is a ticket lock whose waiters spin for a while and then yield. */
#include <lockbench.h>
#include <stdatomic.h>

/* lockbench allocates one of these for each lock, zeroed and on a cache line of its own. */
struct lock {
    atomic_uint next, serving;
    int64_t spin;
};

/* It also allocates one of these for each thread and lock. Use it in place of _Thread_local. */
struct self {
    unsigned ticket;
};

/* Users set these as template.c:spin=100. The numbers are the default, the least and the most. */
static const struct lb_param params[] = {{"spin", "pauses before each yield", 100, 0, 100000}, {0}};

/* This is optional. It returns 0, or ENOTSUP where the lock cannot work. */
static int init(void *lock, const struct lb_context *context) {
    ((struct lock *)lock)->spin = context->params[0];
    return 0;
}

/* Wait only through the lb_ functions, so that `explore` can simulate the waiting. The count stops
 * at its limit, since an exhaustive search cannot finish a loop whose count goes on for ever. */
static void acquire(void *lock_memory, void *self_memory) {
    struct lock *lock = lock_memory;
    struct self *self = self_memory;
    self->ticket = atomic_fetch_add_explicit(&lock->next, 1, memory_order_relaxed);
    int64_t spins = 0;
    while (atomic_load_explicit(&lock->serving, memory_order_acquire) != self->ticket) {
        if (spins < lock->spin) {
            spins++;
            lb_pause();
        } else {
            lb_yield();
        }
    }
}

static void release(void *lock_memory, void *self_memory) {
    struct lock *lock = lock_memory;
    const struct self *self = self_memory;
    atomic_store_explicit(&lock->serving, self->ticket + 1, memory_order_release);
}

/* Only name, acquire and release are required. `check` tests the claim .fifo. */
LOCKBENCH_LOCK(.name = "template", .summary = "Ticket lock that yields", .waits = "spins, yields",
               .size = sizeof(struct lock), .thread_size = sizeof(struct self), .params = params,
               .init = init, .acquire = acquire, .release = release, .fifo = true);
