/* A central barrier whose waiters spin for a while, and then sleep on a futex.
 *
 * By default they spin for about as long as a wake-up takes. They can also yield before they sleep,
 * which pays among their own threads, but gives any other program a whole time slice.
 *
 * The round's word holds twice the last round that is over, plus HAS_SLEEPERS. A waiter sets that
 * bit before it sleeps, and the last thread to arrive calls the kernel only if it finds it set. */
#include "parts/central.h"

enum { HAS_SLEEPERS = 1 };

static uint64_t spin_ns, yield_ns;

static int init(void *barrier, const struct lb_context *context) {
    spin_ns = (uint64_t)context->params[0];
    yield_ns = (uint64_t)context->params[1];
    return 0;
}

static unsigned word_during(unsigned round) {
    return 2 * (round - 1);
}

/* The load pairs with the exchange in wait_for_all. */
static bool is_over(atomic_uint *word, unsigned round) {
    unsigned seen = atomic_load_explicit(word, memory_order_acquire);
    return (seen | HAS_SLEEPERS) != (word_during(round) | HAS_SLEEPERS);
}

/* Returns whether the round was over in time. */
static bool poll_for_a_while(atomic_uint *word, unsigned round) {
    if (spin_ns + yield_ns == 0) return false;
    for (uint64_t start_ns = lb_now_ns(); !is_over(word, round);) {
        uint64_t waited_ns = lb_now_ns() - start_ns;
        if (waited_ns >= spin_ns + yield_ns) return false;
        if (waited_ns < spin_ns)
            lb_pause();
        else
            lb_yield();
    }
    return true;
}

/* If the swap fails, another waiter has set the bit, or the round is over and no sleep begins. */
static void sleep_until_over(atomic_uint *word, unsigned round) {
    unsigned awake = word_during(round), asleep = awake | HAS_SLEEPERS;
    atomic_compare_exchange_strong_explicit(word, &awake, asleep, memory_order_relaxed,
                                            memory_order_relaxed);
    do lb_futex_wait(word, asleep);
    while (!is_over(word, round));
}

static void wait_for_all(void *barrier, void *self) {
    struct central *central = barrier;
    struct member *me = self;
    atomic_uint *word = &central->round;
    unsigned round = ++me->round;
    if (arrives_last(&central->arrivals, round, me->members)) {
        unsigned was = atomic_exchange_explicit(word, word_during(round + 1), memory_order_release);
        if (was & HAS_SLEEPERS) lb_futex_wake(word, LB_WAKE_ALL);
    } else if (!poll_for_a_while(word, round)) {
        sleep_until_over(word, round);
    }
}

static const struct lb_param params[] = {
    {"spin_ns", "how long a waiter spins", 10000, 0, 1000000000},
    {"yield_ns", "how long it then yields, before it sleeps", 0, 0, 1000000000},
    {0}};

LOCKBENCH_BARRIER(.name = "central-sleep", .summary = "Central, and sleeps after a spin",
                  .waits = "spins, sleeps", .sleeps = true, .size = sizeof(struct central),
                  .thread_size = sizeof(struct member), .params = params, .init = init,
                  .thread_init = member_init, .wait = wait_for_all);
