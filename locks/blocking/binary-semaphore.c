/* Olivier Giroux's binary semaphore.
 *
 * A thread that finds it held first polls it, yielding each time, and only then takes a ticket.
 * Those with tickets are served in order. Newcomers may barge until the head of the queue registers
 * as a contender, which shuts the fast path. A waiter naps in proportion to its place, and sleeps
 * on the word once its naps add up to NAP_LIMIT_NS.
 *
 * The word holds HELD and the number of contenders above the SLEEPERS and WAKING bits. A thread
 * sleeps on it only while HELD is set, so a release, and with it a wake-up, is sure to come. */
#include "parts/semaphore-word.h"
#include "parts/tickets.h"

enum { HELD = FIRST_FREE_BIT, CONTENDER = 2 * HELD };
enum { NAP_PER_PLACE_NS = 128, NAP_LIMIT_NS = 1 << 16 };

struct semaphore {
    atomic_uint word;
    struct tickets queue;
    bool holder_queued; /* The semaphore guards this. */
};

static int64_t polls;

static int init(void *lock, const struct lb_context *context) {
    naps_spin = context->params[0];
    polls = context->params[1];
    return 0;
}

static bool take(struct semaphore *semaphore, unsigned from, unsigned to) {
    return atomic_compare_exchange_strong_explicit(&semaphore->word, &from, to,
                                                   memory_order_acquire, memory_order_relaxed);
}

/* Takes the semaphore only from an all-zero word, so it never passes a registered contender. */
static bool poll_and_take(struct semaphore *semaphore, uint64_t deadline_ns) {
    for (int64_t poll = 0; poll < polls && !is_past(deadline_ns); poll++) {
        lb_yield();
        unsigned word = atomic_load_explicit(&semaphore->word, memory_order_relaxed);
        if (word == 0 && take(semaphore, 0, HELD)) return true;
    }
    return false;
}

/* The head's place is 0, so it counts itself: otherwise its naps would never add up. */
static void wait_a_while(atomic_uint *word, unsigned place, uint64_t *napped_ns,
                         uint64_t deadline_ns) {
    unsigned old = atomic_load_explicit(word, memory_order_relaxed);
    if (*napped_ns >= NAP_LIMIT_NS && old & HELD) {
        if (word_mark(word, old)) sleep_on(word, old | SLEEPERS, deadline_ns);
        return;
    }
    uint64_t length_ns = (uint64_t)NAP_PER_PLACE_NS * (place + 1);
    nap(length_ns);
    if (*napped_ns < NAP_LIMIT_NS) *napped_ns += length_ns;
}

static void acquire_in_order(struct semaphore *semaphore) {
    unsigned ticket = ticket_take(&semaphore->queue), registered = 0;
    uint64_t napped_ns = 0;
    for (unsigned place = 0; (place = ticket_place(&semaphore->queue, ticket)) != 0;)
        wait_a_while(&semaphore->word, place, &napped_ns, NO_DEADLINE);
    for (;;) {
        unsigned old = atomic_load_explicit(&semaphore->word, memory_order_relaxed);
        if (!(old & HELD)) {
            if (take(semaphore, old, old + HELD - registered)) break;
        } else if (!registered) {
            registered = CONTENDER;
            atomic_fetch_add_explicit(&semaphore->word, CONTENDER, memory_order_relaxed);
        } else {
            wait_a_while(&semaphore->word, 0, &napped_ns, NO_DEADLINE);
        }
    }
    semaphore->holder_queued = true;
}

static void acquire(void *lock, void *self) {
    if (take(lock, 0, HELD) || poll_and_take(lock, NO_DEADLINE)) return;
    acquire_in_order(lock);
}

static bool try_acquire(void *lock, void *self) {
    struct semaphore *semaphore = lock;
    unsigned old = atomic_load_explicit(&semaphore->word, memory_order_relaxed);
    return old < HELD && take(semaphore, old, old + HELD);
}

/* Takes no ticket: one that is abandoned would block the queue for good. */
static bool acquire_until(void *lock, void *self, uint64_t deadline_ns) {
    struct semaphore *semaphore = lock;
    if (try_acquire(lock, self) || poll_and_take(semaphore, deadline_ns)) return true;
    for (uint64_t napped_ns = 0; !try_acquire(lock, self);) {
        if (is_past(deadline_ns)) return false;
        wait_a_while(&semaphore->word, 0, &napped_ns, deadline_ns);
    }
    return true;
}

static void release(void *lock, void *self) {
    struct semaphore *semaphore = lock;
    if (semaphore->holder_queued) {
        semaphore->holder_queued = false;
        ticket_advance(&semaphore->queue);
    }
    word_release(&semaphore->word, -(unsigned)HELD, LB_WAKE_ALL);
}

static const struct lb_param params[] = {
    NAPS_PARAM, {"spin", "yields before taking a ticket", 64, 0, 100000}, {0}};

LOCKBENCH_LOCK(.name = "binary-semaphore", .summary = "Giroux's binary semaphore",
               .waits = "yields, sleeps", .sleeps = true, .size = sizeof(struct semaphore),
               .params = params, .init = init, .destroy = word_destroy, .acquire = acquire,
               .release = release, .try_acquire = try_acquire, .acquire_until = acquire_until);
