/* Runs a probe's threads in a child process. The first thread takes the samples, and the others
 * play their part until it tells them to stop. */
#include "predict/probes.h"

#include "stats/sample.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"
#include "threads/lock_threads.h"

/* How far a line travels depends on its address, so the samples go through many lines. */
enum { MOST_SAMPLES = 4096, LEAST_SAMPLES = 32, LINES = 64, BATCH = 200 };
static const uint64_t PROBE_NS = 300000000, TIME_TO_FALL_ASLEEP_NS = 50000;
/* Slices can last over 10 ms, and an interrupt takes far less than the shortest. */
static const uint64_t SLICES_PROBE_NS = 1000000000, LONGEST_INTERRUPT_NS = 90000;

struct word {
    alignas(CLEARANCE) atomic_uint value;
};

struct probe_run {
    struct word words[LINES], replies[LINES], current, stop;
    _Atomic uint64_t woken_at;
    enum probe probe;
    struct cpu_list cpus;
    atomic_bool failed;
    struct error error;
    size_t count;
    double samples[MOST_SAMPLES];
};

static unsigned peek(const struct word *word) {
    return atomic_load_explicit(&word->value, memory_order_acquire);
}

static void put(struct word *word, unsigned value) {
    atomic_store_explicit(&word->value, value, memory_order_release);
}

static double sample_alone(enum probe probe, struct word *word) {
    uint64_t start = now_ns();
    if (probe == PROBE_YIELD)
        for (unsigned i = 0; i < 10 * BATCH; i++) lb_yield();
    else
        for (unsigned i = 0; i < 10 * BATCH; i++) atomic_fetch_add(&word->value, 1);
    return (double)(now_ns() - start) / (10 * BATCH);
}

/* The reply has a line of its own, because some processors hand a line over for writing when it is
 * only read, and a lock's hand-over cannot count on that. The first exchange only gets the other
 * thread here. */
static double sample_hand_over(struct word *word, const struct word *reply) {
    uint64_t start = 0;
    unsigned number = peek(word);
    for (unsigned i = 0; i <= BATCH; i++) {
        put(word, ++number);
        while (peek(reply) != number) continue;
        if (i == 0) start = now_ns();
    }
    return (double)(now_ns() - start) / (2 * BATCH);
}

static double sample_run_length(struct word *word) {
    unsigned first = peek(word), runs = 1;
    while (peek(word) == first) continue;
    unsigned last = atomic_fetch_add(&word->value, 1);
    for (unsigned i = 0; i < 10 * BATCH; i++) {
        unsigned seen = atomic_fetch_add(&word->value, 1);
        runs += seen != last + 1;
        last = seen;
    }
    return 10.0 * (double)BATCH / runs;
}

static double sample_wake(struct probe_run *run, struct word *word) {
    for (uint64_t until = now_ns() + TIME_TO_FALL_ASLEEP_NS; now_ns() < until;) lb_pause();
    put(word, 1);
    uint64_t start = now_ns();
    lb_futex_wake(&word->value, 1);
    uint64_t returned = now_ns();
    while (peek(word) == 1) lb_pause();
    return (double)(run->probe == PROBE_WAKE_CALL ? returned : run->woken_at) - (double)start;
}

/* Each yield counts once the other thread has had its turn. */
static double sample_switch(const struct word *turns) {
    uint64_t start = now_ns();
    unsigned first = peek(turns);
    while (peek(turns) - first < BATCH) lb_yield();
    return (double)(now_ns() - start) / (2 * BATCH);
}

static double sample_slice(void) {
    for (uint64_t last = now_ns(), now = 0;; last = now) {
        now = now_ns();
        if (now - last > LONGEST_INTERRUPT_NS) return (double)(now - last);
    }
}

static bool is_about_waking(enum probe probe) {
    return probe == PROBE_WAKE_CALL || probe == PROBE_WAKE_UP;
}

static double take_sample(struct probe_run *run) {
    if (is_about_waking(run->probe)) return sample_wake(run, &run->words[0]);
    if (run->probe == PROBE_SWITCH) return sample_switch(&run->replies[0]);
    if (run->probe == PROBE_SLICE) return sample_slice();
    unsigned line = run->count % LINES;
    put(&run->current, line);
    if (run->probe == PROBE_HAND_OVER)
        return sample_hand_over(&run->words[line], &run->replies[line]);
    if (run->probe == PROBE_RUN_LENGTH) return sample_run_length(&run->words[line]);
    return sample_alone(run->probe, &run->words[line]);
}

static void lead(struct probe_run *run) {
    bool is_slow = run->probe == PROBE_SLICE;
    uint64_t end = now_ns() + (is_slow ? SLICES_PROBE_NS : PROBE_NS);
    while (run->count < (is_slow ? LEAST_SAMPLES : MOST_SAMPLES) && now_ns() < end) {
        run->samples[run->count] = take_sample(run);
        run->count++;
    }
    put(&run->stop, 1);
    put(&run->words[0], 1);
    lb_futex_wake(&run->words[0].value, 1);
}

static void be_woken(struct probe_run *run, struct word *word) {
    while (!peek(&run->stop)) {
        while (peek(word) == 0 && !peek(&run->stop)) lb_futex_wait(&word->value, 0);
        run->woken_at = now_ns();
        put(word, 0);
    }
}

static void share_cpu(struct probe_run *run) {
    for (unsigned turns = 1; !peek(&run->stop); turns++) {
        put(&run->replies[0], turns);
        if (run->probe == PROBE_SWITCH) lb_yield();
    }
}

static void follow(struct probe_run *run, unsigned thread) {
    unsigned answered[LINES] = {0};
    while (!peek(&run->stop)) {
        unsigned line = peek(&run->current), number = peek(&run->words[line]);
        if (run->probe == PROBE_RUN_LENGTH) {
            for (unsigned i = 0; i < BATCH; i++) atomic_fetch_add(&run->words[line].value, 1);
        } else if (thread > 1) {
            peek(&run->replies[line]);
        } else if (number != answered[line]) {
            answered[line] = number;
            put(&run->replies[line], number);
        }
    }
}

static void pin(unsigned thread, void *context) {
    struct probe_run *run = context;
    struct cpu_mask mask = cpu_mask_of((struct cpu_list){&run->cpus.at[thread], 1});
    struct error error;
    if (!cpu_mask_apply(&mask, &error) && !atomic_exchange(&run->failed, true)) run->error = error;
}

static void take_part(unsigned thread, void *context) {
    struct probe_run *run = context;
    if (thread == 0)
        lead(run);
    else if (is_about_waking(run->probe))
        be_woken(run, &run->words[0]);
    else if (run->probe == PROBE_SWITCH || run->probe == PROBE_SLICE)
        share_cpu(run);
    else
        follow(run, thread);
}

static void run_threads(void *argument) {
    struct probe_run *run = argument;
    struct lock_set no_locks = {.threads = (unsigned)run->cpus.count};
    struct lock_threads threads = {&no_locks, run, pin, take_part};
    if (!lock_threads_create(&threads, &run->error)) run->failed = true;
    if (run->failed) return;
    lock_threads_start(&threads);
    thread_count_await(&threads, &threads.finished, UINT64_MAX);
    lock_threads_end(&threads);
}

static bool take_median(struct probe_run *run, double *result, struct error *error) {
    struct child_end end;
    if (!child_run(run_threads, run, 10 * PROBE_NS, &end, error)) return false;
    if (run->failed) return fail(error, "%s", run->error.text);
    if (!end.returned && !end.timed_out)
        return fail(error, "a timing was %s", child_end_in_words(&end));
    if (run->count < LEAST_SAMPLES)
        return fail(error, "the CPUs are too busy to be timed; try again when they are idle");
    sort_values(run->samples, run->count);
    *result = median_of_sorted(run->samples, run->count);
    return true;
}

bool probe_run(enum probe probe, struct cpu_list cpus, double *result, struct error *error) {
    struct probe_run *run = shared_alloc(sizeof *run);
    run->probe = probe;
    run->cpus = cpus;
    bool ok = take_median(run, result, error);
    shared_free(run, sizeof *run);
    return ok;
}
