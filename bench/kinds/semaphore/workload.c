/* In the `handoff` workload, producers release permits of one semaphore, and consumers acquire them
 * and return them through a second one, which bounds the permits in flight. With --rate, a release
 * waits until it is due, and the waits of its permits run from that time.
 * Invariant: as many permits are acquired as were released, and none is left over. */
#include "workloads/workload.h"
#include "system/clock.h"
#include "system/work.h"

#include <inttypes.h>
#include <pthread.h>

enum { ITEMS, RETURNS, SEMAPHORES };

/* While waits are timed, the n-th permit acquired is matched with the n-th released through a ring
 * of stamps. A stamp is its lap of the ring above its time since the threads started. */
enum { TIME_BITS = 44 };

struct state {
    unsigned producers, consumers, batch, credit; /* Each producer owns `credit` permits. */
    uint64_t timeout_ns, cs_steps, think_steps, ring_size;
    _Atomic uint64_t *ring;
    atomic_bool stamping, closing;
    alignas(CLEARANCE) _Atomic uint64_t stamped;
    alignas(CLEARANCE) _Atomic uint64_t matched;
    alignas(CLEARANCE) pthread_barrier_t producers_idle;
    atomic_uint finished;
};

static struct workload_estimate estimate(const struct row *cell) {
    double op_ns = cell->at[C_CS].number + cell->at[C_THINK].number;
    return (struct workload_estimate){
        op_ns, op_ns, .finishing_ns = op_ns * cell->at[C_PERMITS].number, .locks = SEMAPHORES};
}

/* A single thread plays both parts. */
static bool prepare(struct trial *trial, struct error *error) {
    struct state *state = trial->state = trial_alloc(trial, 1, sizeof *state);
    state->producers = (unsigned)trial_setting(trial, C_PRODUCERS);
    state->batch = (unsigned)trial_setting(trial, C_PERMITS);
    state->timeout_ns = (uint64_t)trial_setting(trial, C_TIMEOUT);
    if (state->producers > 1 && state->producers >= trial->threads)
        return fail_as(error, ERROR_UNSUPPORTED, "the producers leave no thread to consume");
    if (state->timeout_ns && !trial->locks.lock.acquire_until)
        return fail_as(error, ERROR_UNSUPPORTED, "it has no timed acquire");
    state->consumers = trial->threads - state->producers;
    unsigned round = state->producers * state->batch;
    state->credit = state->consumers > round ? (state->consumers + round - 1) / round * state->batch
                                             : state->batch;
    state->cs_steps = trial_steps(trial, trial_setting(trial, C_CS));
    state->think_steps = trial_steps(trial, trial_setting(trial, C_THINK));
    state->ring_size = 4 * (uint64_t)state->producers * state->credit;
    state->ring = trial_alloc(trial, state->ring_size, sizeof *state->ring);
    pthread_barrier_init(&state->producers_idle, NULL, state->producers);
    for (unsigned i = 0; i < state->producers; i++)
        trial->workers[i].only_produces = state->consumers > 0;
    trial_draw_arrivals(trial, state->producers, state->batch);

    trial->counters = state->timeout_ns ? 1U << TIMEOUTS : 0;
    trial->locks.permits = 0;
    return trial_use_locks(trial, SEMAPHORES, error);
}

static void give(struct worker *worker, size_t semaphore, unsigned permits) {
    const struct lock_set *set = &worker->trial->locks;
    set->lock.release_n(pointer_after(lock_at(set, semaphore), worker->chain),
                        self_at(set, worker->index, semaphore), permits);
}

static void take(struct worker *worker, size_t semaphore, uint64_t timeout_ns) {
    const struct lock_set *set = &worker->trial->locks;
    void *lock = lock_at(set, semaphore), *self = self_at(set, worker->index, semaphore);
    if (!timeout_ns) set->lock.acquire(lock, self);
    while (timeout_ns && !set->lock.acquire_until(lock, self, now_ns() + timeout_ns))
        count_add(worker, TIMEOUTS, 1);
}

static uint64_t lap_bits(const struct state *state, uint64_t number) {
    return (number / state->ring_size + 1) << TIME_BITS;
}

static void stamp(struct worker *worker, struct state *state, uint64_t time_ns) {
    uint64_t first = atomic_fetch_add_explicit(&state->stamped, state->batch, memory_order_relaxed);
    uint64_t time = time_ns - worker->signals->threads_start;
    for (uint64_t number = first; number < first + state->batch; number++)
        atomic_store_explicit(&state->ring[number % state->ring_size],
                              lap_bits(state, number) | time, memory_order_relaxed);
}

/* Returns false when a thread was held up for so long that the slot has another permit's stamp. */
static bool wait_since_release(struct worker *worker, const struct state *state, uint64_t number) {
    uint64_t time =
        atomic_load_explicit(&state->ring[number % state->ring_size], memory_order_relaxed) ^
        lap_bits(state, number);
    if (time >> TIME_BITS) return false;
    wait_since(worker, worker->signals->threads_start + time);
    return true;
}

static bool consume(struct worker *worker, struct state *state) {
    take(worker, ITEMS, state->timeout_ns);
    if (state->closing) return false;
    if (state->stamping && phase_of(worker) == PHASE_TIMING &&
        wait_since_release(worker, state,
                           atomic_fetch_add_explicit(&state->matched, 1, memory_order_relaxed)))
        wait_end_slowly(worker, PHASE_TIMING);
    worker->chain = work(worker->chain, state->cs_steps);
    count_add(worker, OPS, 1);
    give(worker, RETURNS, 1);
    return true;
}

/* Ends with all producers idle and no permit in flight. */
static void produce_during(struct worker *worker, struct state *state, enum phase phase) {
    const struct arrivals *arrivals = &worker->trial->arrivals;
    unsigned credit = state->credit;
    uint64_t known_now = 0;
    while (phase_of(worker) == phase) {
        for (; credit < state->batch; credit++) take(worker, RETURNS, 0);
        worker->chain = work(worker->chain, state->think_steps);
        uint64_t due = arrivals->count ? await_arrival(worker, arrivals, &known_now) : 0;
        if (arrivals->count && !due) break;
        if (phase == PHASE_TIMING) stamp(worker, state, due ? due : now_ns());
        worker->tally += state->batch;
        credit -= state->batch;
        give(worker, ITEMS, state->batch);
        for (unsigned i = 0; !state->consumers && i < state->batch; i++) consume(worker, state);
    }
    for (; credit < state->credit; credit++) take(worker, RETURNS, 0);
    pthread_barrier_wait(&state->producers_idle);
}

static void produce(struct worker *worker, struct state *state) {
    produce_during(worker, state, PHASE_COUNTING);
    state->stamping = true;
    produce_during(worker, state, PHASE_TIMING);
    if (worker->index > 0) return;
    state->closing = true;
    for (unsigned i = 0; i < state->consumers; i++) give(worker, ITEMS, 1);
}

static void run(struct worker *worker) {
    struct state *state = worker->trial->state;
    const struct lock_set *set = &worker->trial->locks;
    if (worker->index < state->producers)
        produce(worker, state);
    else
        while (consume(worker, state)) continue;
    if (++state->finished < worker->trial->threads || !set->lock.try_acquire) return;
    for (size_t i = 0; i < SEMAPHORES; i++)
        worker->violations +=
            set->lock.try_acquire(lock_at(set, i), self_at(set, worker->index, i));
}

/* The oldest permits that nobody had acquired when the window closed count as open waits. */
static void find_open_waits(struct trial *trial) {
    const struct state *state = trial->state;
    uint64_t open = state->matched;
    for (struct worker *worker = trial->workers; worker < trial->workers + trial->threads; worker++)
        if (!worker->only_produces && open < state->stamped)
            wait_since_release(worker, state, open++);
}

static bool conclude(struct trial *trial, struct error *error) {
    uint64_t released = 0, acquired = 0;
    for (struct worker *worker = trial->workers; worker < trial->workers + trial->threads;
         worker++) {
        if (worker->violations)
            return fail_as(error, ERROR_LOCK_FAILED,
                           "a permit was left over that nobody had released");
        released += worker->tally;
        acquired += count_of(worker, OPS);
    }
    if (released == acquired) return true;
    return fail_as(error, ERROR_LOCK_FAILED,
                   "%" PRIu64 " permits were released and %" PRIu64 " acquired", released,
                   acquired);
}

static const struct workload_setting settings[] = {
    {C_CS, "1us"},    {C_THINK, "200ns"}, {C_PRODUCERS, "1"},
    {C_PERMITS, "1"}, {C_TIMEOUT, "0"},   {C_LOAD, NULL},
    {C_RATE, NULL},   {C_BURST, NULL},    {0}};

WORKLOAD(.name = "handoff", .summary = "producers and consumers over counting semaphores",
         .contenders = "futex-semaphore:wake=one/all,posix-semaphore,condvar-semaphore,"
                       "wait-table-semaphore",
         .settings = settings, .kind = "counting semaphore", .needs_drain = true,
         .estimate = estimate, .find_open_waits = find_open_waits, .prepare = prepare, .run = run,
         .conclude = conclude);
