/* What lockhammer's tbb_spin_rw_mutex does: TBB's reader-writer lock, in which a waiting writer
 * keeps new readers out. Every 64th turn of a thread writes, so it runs only with --lines=0. */
#include <lockbench.h>

enum { WRITER = 1, WRITER_WAITS = 2, READER = 4, TURNS_PER_WRITE = 64, MOST_PAUSES = 16 };

static unsigned back_off(unsigned pauses) {
    if (pauses > MOST_PAUSES) {
        lb_yield();
        return pauses;
    }
    for (unsigned i = 0; i < pauses; i++) lb_pause();
    return 2 * pauses;
}

static void enter_as_writer(atomic_ulong *word) {
    for (unsigned pauses = 1;; pauses = back_off(pauses)) {
        unsigned long seen = atomic_load_explicit(word, memory_order_relaxed);
        if ((seen | WRITER_WAITS) == WRITER_WAITS) {
            if (atomic_compare_exchange_strong(word, &seen, WRITER)) return;
            pauses = 1;
        } else if (!(seen & WRITER_WAITS)) {
            atomic_fetch_or(word, WRITER_WAITS);
        }
    }
}

static void enter_as_reader(atomic_ulong *word) {
    for (unsigned pauses = 1;; pauses = back_off(pauses)) {
        if (atomic_load_explicit(word, memory_order_relaxed) % READER) continue;
        if (!(atomic_fetch_add(word, READER) & WRITER)) return;
        atomic_fetch_sub(word, READER);
    }
}

static void acquire(void *lock, void *self) {
    unsigned *turns = self;
    (++*turns % TURNS_PER_WRITE ? enter_as_reader : enter_as_writer)(lock);
}

static void release(void *lock, void *self) {
    if (*(unsigned *)self % TURNS_PER_WRITE)
        atomic_fetch_sub((atomic_ulong *)lock, READER);
    else
        atomic_fetch_and((atomic_ulong *)lock, ~(unsigned long)(WRITER | WRITER_WAITS));
}

LOCKBENCH_LOCK(.name = "tbb_spin_rw_mutex", .size = sizeof(atomic_ulong),
               .thread_size = sizeof(unsigned), .acquire = acquire, .release = release);
