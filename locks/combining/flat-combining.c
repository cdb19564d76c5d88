/* Flat combining (Hendler, Incze, Shavit and Tzafrir, 2010). The paper links the threads' records
 * into a list and drops those that stay idle. Here each thread has a place in an array.
 *
 * A thread publishes its section, and waits until that has run or the flag is free. Whoever takes
 * the flag runs all published sections, so the protected data stays in one cache meanwhile. Each
 * pass over the array serves every thread that waits, in the order of their places. */
#include "parts/flag.h"
#include "parts/hint.h"

#include <stdalign.h>

typedef void section_function(void *argument);

/* Records lie two cache lines apart, because processors fetch lines in pairs. */
struct record {
    alignas(LB_CACHE_LINE) _Atomic(section_function *) section; /* It is NULL once it has run. */
    void *argument;
    alignas(LB_CACHE_LINE) char unused;
};

struct combiner {
    alignas(LB_CACHE_LINE) atomic_uint held;
    alignas(LB_CACHE_LINE) char unused;
    struct record records[];
};

static unsigned record_count, most_passes;

static int init(void *lock, const struct lb_context *context) {
    record_count = context->threads;
    most_passes = (unsigned)context->params[1];
    return hint_init(lock, context);
}

static int thread_init(void *lock, void *self, const struct lb_context *context) {
    *(struct record **)self = &((struct combiner *)lock)->records[context->thread_index];
    return 0;
}

/* Returns how many sections it ran. The load and the store each pair with one in execute. */
static unsigned run_published(struct combiner *combiner) {
    unsigned served = 0;
    for (struct record *record = combiner->records; record < combiner->records + record_count;
         record++) {
        section_function *section = atomic_load_explicit(&record->section, memory_order_acquire);
        if (!section) continue;
        section(record->argument);
        atomic_store_explicit(&record->section, NULL, memory_order_release);
        served++;
    }
    return served;
}

/* Another pass is worth its time only while several threads are asking. */
static void combine(struct combiner *combiner) {
    for (unsigned pass = 0; pass < most_passes; pass++)
        if (run_published(combiner) < 2) break;
    flag_release(&combiner->held, NULL);
}

static void execute(void *lock, void *self, section_function *section, void *argument) {
    struct combiner *combiner = lock;
    struct record *mine = *(struct record **)self;
    mine->argument = argument;
    atomic_store_explicit(&mine->section, section, memory_order_release);
    while (!flag_try(&combiner->held, NULL)) {
        spin_once();
        if (!atomic_load_explicit(&mine->section, memory_order_acquire)) return;
    }
    combine(combiner);
}

static const struct lb_param params[] = {
    HINT_PARAM, {"passes", "the most passes of one thread over all records", 4, 1, 1000}, {0}};

LOCKBENCH_LOCK(.name = "flat-combining", .summary = "The holder runs all published sections",
               .waits = "spins", .size = sizeof(struct combiner),
               .size_per_thread = sizeof(struct record), .thread_size = sizeof(struct record *),
               .params = params, .init = init, .thread_init = thread_init, .execute = execute);
