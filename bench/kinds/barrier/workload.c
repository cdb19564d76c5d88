/* In the `barrier` workload, each thread works and then waits for all the others. An operation is
 * one such round of all threads, and its wait runs from the last arrival to the last departure.
 * Invariant: nobody leaves a round before all have entered it. */
#include "workloads/workload.h"

#include "analysis/ideal.h"
#include "kinds/barrier/stamps.h"
#include "system/clock.h"
#include "system/random.h"
#include "system/work.h"
#include "workloads/conditions.h"

/* Testing the invariant moves cache lines, as many as a small barrier does. So it is tested in the
 * first rounds, and then only in one of so many. The number is prime, to meet every parity. */
enum { ROUNDS_PER_TEST = 61 };
static const char EARLY_DEPARTURE[] = "a thread left a round before all had entered it";

struct state {
    _Atomic uint64_t last_round; /* Thread 0 names it before it enters it, so all agree on it. */
    uint64_t *steps; /* These are the lengths of work, which the threads take in turn. */
    struct stamps *stamps;
    struct entered {
        alignas(CLEARANCE) _Atomic uint64_t round;
    } * entered;
    /* These are for a simulation, where it costs nothing to see all threads at once. */
    uint64_t arrivals, departures, last_arrival_ns;
};

static struct workload_estimate estimate(const struct row *cell) {
    double round_ns = ideal_round_ns(cell);
    return (struct workload_estimate){round_ns, round_ns, .finishing_ns = 2 * round_ns, .locks = 1};
}

static bool prepare(struct trial *trial, struct error *error) {
    struct state *state = trial->state = trial_alloc(trial, 1, sizeof *state);
    unsigned threads = trial->threads;
    state->last_round = UINT64_MAX;
    state->steps = trial_alloc(trial, threads, sizeof *state->steps);
    state->stamps = trial_alloc(trial, threads, sizeof *state->stamps);
    state->entered = trial_alloc(trial, threads, sizeof *state->entered);
    for (unsigned i = 0; i < threads; i++) {
        double place = threads > 1 ? 1 - 2.0 * i / (threads - 1) : 0;
        double factor = 1 + place * trial_setting(trial, C_IMBALANCE);
        state->steps[i] = trial_steps(trial, factor * trial_setting(trial, C_THINK));
        trial->workers[i].only_produces = i > 0;
    }
    return trial_use_locks(trial, 1, error);
}

/* Each thread looks at one other, and no two at the same. */
static void test_departure(struct worker *worker, const struct state *state, uint64_t round) {
    uint64_t threads = worker->trial->threads;
    if (threads == 1) return;
    uint64_t other = (worker->index + 1 + mix_bits(round) % (threads - 1)) % threads;
    worker->violations +=
        atomic_load_explicit(&state->entered[other].round, memory_order_relaxed) < round;
}

TIMED_LOOP void meet(struct worker *worker, struct state *state, uint64_t round,
                     void (*wait)(void *, void *), void *barrier, void *self) {
    bool is_tested = round < ROUNDS_PER_TEST || round % ROUNDS_PER_TEST == 0;
    enum phase phase = phase_of(worker);
    if (phase == PHASE_STOP && worker->index == 0) state->last_round = round;
    if (is_tested)
        atomic_store_explicit(&state->entered[worker->index].round, round, memory_order_relaxed);
    uint64_t arrived_ns = phase == PHASE_TIMING ? now_ns() : 0;
    wait(barrier, self);
    if (phase != PHASE_COUNTING) stamps_add(state->stamps, worker, round, arrived_ns);
    if (is_tested) test_departure(worker, state, round);
    if (worker->index == 0) count_set(worker, OPS, round);
}

/* Touching no bytes lets the other threads catch up, so these counts follow simulated time. */
static void meet_in_simulation(struct worker *worker, struct state *state, uint64_t round,
                               const struct simulated *simulated) {
    const struct lock_set *set = &worker->trial->locks;
    simulated->touch(0, 0, false);
    if (worker->index == 0 && simulated->phase() == PHASE_STOP) state->last_round = round;
    if (++state->arrivals % set->threads == 0) state->last_arrival_ns = simulated->now_ns();
    set->lock.wait(lock_at(set, 0), self_at(set, worker->index, 0));
    simulated->touch(0, 0, false);
    if (state->arrivals < round * set->threads) simulated->violation(EARLY_DEPARTURE);
    if (worker->index == 0) simulated->count_operation();
    if (++state->departures % set->threads != 0) return;
    simulated->wait_since(state->last_arrival_ns);
    simulated->end_wait();
}

TIMED_LOOP void take_rounds(struct worker *worker, const struct simulated *simulated) {
    const struct lock_set *set = &worker->trial->locks;
    struct state *state = worker->trial->state;
    void (*wait)(void *, void *) = set->lock.wait;
    void *barrier = lock_at(set, 0), *self = self_at(set, worker->index, 0);
    uint64_t random = random_stream(worker->trial->seed, worker->index), thought = 0;
    unsigned place = worker->index, threads = set->threads;
    for (uint64_t round = 1;
         round <= atomic_load_explicit(&state->last_round, memory_order_relaxed); round++) {
        if (simulated) {
            simulated->think(state->steps[place], &random);
            meet_in_simulation(worker, state, round, simulated);
        } else {
            thought = work(thought, state->steps[place]);
            meet(worker, state, round, wait, pointer_after(barrier, thought), self);
        }
        if (++place == threads) place = 0;
    }
}

static void run(struct worker *worker) {
    take_rounds(worker, NULL);
}

static void simulate(struct worker *worker, const struct simulated *simulated) {
    take_rounds(worker, simulated);
}

static void find_open_waits(struct trial *trial) {
    const struct state *state = trial->state;
    stamps_finish(state->stamps, trial);
}

static bool conclude(struct trial *trial, struct error *error) {
    for (unsigned i = 0; i < trial->threads; i++)
        if (trial->workers[i].violations)
            return fail_as(error, ERROR_LOCK_FAILED, "%s", EARLY_DEPARTURE);
    return true;
}

static const struct workload_setting settings[] = {{C_THINK, "1us,100us"}, {C_IMBALANCE, "0"}, {0}};

static const struct condition_set conditions = {C_THINK,
                                                2000,
                                                100e3,
                                                {{WITHIN_CPUS, 1},
                                                 {OVERSUBSCRIBED, 4},
                                                 {BESIDE_NEIGHBOURS, 1, C_NEIGHBOURS},
                                                 {"uneven work", 1, C_IMBALANCE}}};

WORKLOAD(.name = "barrier", .summary = "work, then wait for all the other threads",
         .contenders = "central-spin,central-yield,central-sleep,dissemination,pthread-barrier",
         .settings = settings, .conditions = &conditions, .kind = "barrier", .estimate = estimate,
         .prepare = prepare, .run = run, .simulate = simulate, .find_open_waits = find_open_waits,
         .conclude = conclude);
