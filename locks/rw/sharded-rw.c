/* A reader-writer spin lock with a cache line for each reader. It is the design that re2's pull
 * request 632 proposes, which deals the threads out to 64 lines.
 *
 * Readers share no line that they write, and a writer pays by looking at all of theirs. Writers go
 * first, so a stream of them starves readers.
 *
 * A reader marks its line and then looks for a writer; a writer marks the lock and then looks at
 * the lines. All four accesses are sequentially consistent, so one sees the other. */
#include "parts/flag.h"
#include "parts/hint.h"

#include <stdalign.h>

/* Marks lie two cache lines apart, because processors fetch lines in pairs. */
struct mark {
    alignas(LB_CACHE_LINE) atomic_uint is_set;
    alignas(LB_CACHE_LINE) char unused;
};

struct sharded {
    struct mark writer, readers[];
};

static unsigned reader_count;

static int init(void *lock, const struct lb_context *context) {
    reader_count = context->threads;
    return hint_init(lock, context);
}

static int thread_init(void *lock, void *self, const struct lb_context *context) {
    *(struct mark **)self = &((struct sharded *)lock)->readers[context->thread_index];
    return 0;
}

static bool mark_as_writer(struct sharded *rw) {
    return !flag_is_held(&rw->writer.is_set) && !atomic_exchange(&rw->writer.is_set, 1);
}

static void acquire(void *lock, void *self) {
    struct sharded *rw = lock;
    while (!mark_as_writer(rw)) spin_once();
    for (unsigned i = 0; i < reader_count; i++)
        while (atomic_load(&rw->readers[i].is_set)) spin_once();
}

static void release(void *lock, void *self) {
    flag_release(&((struct sharded *)lock)->writer.is_set, NULL);
}

static bool try_acquire(void *lock, void *self) {
    struct sharded *rw = lock;
    if (!mark_as_writer(rw)) return false;
    for (unsigned i = 0; i < reader_count; i++) {
        if (!atomic_load(&rw->readers[i].is_set)) continue;
        release(lock, self);
        return false;
    }
    return true;
}

/* The store pairs with a writer's look at the line. */
static void release_shared(void *lock, void *self) {
    atomic_store_explicit(&(*(struct mark **)self)->is_set, 0, memory_order_release);
}

static bool try_acquire_shared(void *lock, void *self) {
    struct sharded *rw = lock;
    atomic_store(&(*(struct mark **)self)->is_set, 1);
    if (!atomic_load(&rw->writer.is_set)) return true;
    release_shared(lock, self);
    return false;
}

static void acquire_shared(void *lock, void *self) {
    struct sharded *rw = lock;
    while (!try_acquire_shared(lock, self))
        while (flag_is_held(&rw->writer.is_set)) spin_once();
}

static const struct lb_param params[] = {HINT_PARAM, {0}};

LOCKBENCH_LOCK(.name = "sharded-rw", .summary = "A cache line for each reader; writers first",
               .waits = "spins", .size = sizeof(struct sharded),
               .size_per_thread = sizeof(struct mark), .thread_size = sizeof(struct mark *),
               .params = params, .init = init, .thread_init = thread_init, .acquire = acquire,
               .release = release, .try_acquire = try_acquire, .acquire_shared = acquire_shared,
               .release_shared = release_shared, .try_acquire_shared = try_acquire_shared);
