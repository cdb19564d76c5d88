/* Writes hold the lock, and each read is repeated until the lock accepts it. It counts as one
 * operation, and its wait lasts until the accepted attempt begins. */
#include "kinds/optimistic/loop.h"

/* It races with writers by design, so a build with ThreadSanitizer must not look at it. */
__attribute__((no_sanitize("thread"))) static inline struct section_result
read_unprotected(const struct mutex_loop *loop) {
    return real_section(loop->state, loop->operation, 0, loop->thought);
}

/* A real wait ends before each attempt, and is opened again if that fails. So the clock is read as
 * often for an accepted attempt as for any other acquisition. */
TIMED_LOOP void reopen_real_wait(struct worker *worker, uint64_t since_ns) {
    if (worker->waiting_since != NOT_WAITING) return;
    worker->has_last_wait = false;
    wait_since(worker, since_ns);
}

/* Only the first attempt stalls, as only the first would meet a page fault. */
TIMED_LOOP uint64_t read_until_accepted(struct mutex_loop *loop) {
    const struct simulated *simulated = loop->simulated;
    const struct lb_lock *functions = &loop->locks->lock;
    void *lock = loop_lock(loop), *self = loop_self(loop);
    uint64_t since_ns = loop_waiting_since(loop), attempt_ns = 0;
    struct section_result result;
    for (;;) {
        uint64_t begun = functions->read_begin(lock, self);
        if (simulated) {
            uint64_t start_ns = simulated->now_ns();
            result = simulated_section(loop->state, loop->operation, simulated);
            attempt_ns = simulated->now_ns() - start_ns;
        } else {
            wait_end(loop->worker);
            result = read_unprotected(loop);
        }
        if (!functions->read_retry(lock, self, begun)) break;
        if (!simulated) reopen_real_wait(loop->worker, since_ns);
        count_add(loop->worker, RETRIES, 1);
        loop->operation.stalls = false;
    }
    if (simulated) {
        simulated->wait_since(since_ns + attempt_ns);
        simulated->end_wait();
    }
    if (__builtin_expect(result.saw_change || result.saw_two_states, 0))
        mutex_violation(loop->worker,
                        "torn read: read_retry accepted a read that a write overlapped", simulated);
    loop_count(loop, (struct section_result){0});
    return result.value;
}

TIMED_LOOP void run_loop(struct worker *worker, const struct simulated *simulated) {
    for (struct mutex_loop loop = loop_start(worker, simulated); loop_begin_wait(&loop);)
        loop_think(&loop,
                   loop.operation.reads ? read_until_accepted(&loop) : loop_hold_lock(&loop));
}

void optimistic_run(struct worker *worker) {
    run_loop(worker, NULL);
}

void optimistic_simulate(struct worker *worker, const struct simulated *simulated) {
    run_loop(worker, simulated);
}
