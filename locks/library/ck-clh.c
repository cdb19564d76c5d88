/* Concurrency Kit's CLH lock, laid out like `clh`. Strictly FIFO.
 * Type: ck_spinlock_clh_t in <ck_spinlock.h>
 * Needs: libck-dev -lck
 */
#include <ck_spinlock.h>
#include <lockbench.h>
#include <stdalign.h>

/* For the lock, `current` is the tail; for a thread, the node that it owns at the moment. */
struct holder {
    ck_spinlock_clh_t *current;
    alignas(LB_CACHE_LINE) char unused[LB_CACHE_LINE];
    ck_spinlock_clh_t first;
};

static int init(void *lock, const struct lb_context *context) {
    struct holder *queue = lock;
    ck_spinlock_clh_init(&queue->current, &queue->first);
    return 0;
}

static int thread_init(void *lock, void *self, const struct lb_context *context) {
    struct holder *thread = self;
    thread->current = &thread->first;
    return 0;
}

static void acquire(void *lock, void *self) {
    ck_spinlock_clh_lock(&((struct holder *)lock)->current, ((struct holder *)self)->current);
}

static void release(void *lock, void *self) {
    ck_spinlock_clh_unlock(&((struct holder *)self)->current);
}

LOCKBENCH_LOCK(.name = "ck-clh", .summary = "Concurrency Kit's CLH lock", .waits = "spins",
               .fifo = true, .size = sizeof(struct holder), .thread_size = sizeof(struct holder),
               .init = init, .thread_init = thread_init, .acquire = acquire, .release = release);
