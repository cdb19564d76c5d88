/* Tests for counters of uses that are too narrow. It acquires a new lock in one way, over 2^16
 * times. Thread 0 does most of that alone, which is quick for any lock on any machine. Around each
 * count at which a counter of 8 or 16 bits wraps, two threads contend for every use. */
#include "system/clock.h"
#include "verify/check/alternation.h"
#include "verify/check/sections.h"
#include "verify/check/tests.h"

static const unsigned WRAPS[] = {1 << 7, 1 << 8, 1 << 15, 1 << 16};
enum { USES_AROUND_WRAP = 2, LAST_USE = (1 << 16) + 300 };
enum { USES_PER_BATCH = 20, MOST_SLOW_BATCHES = 8, MOST_SECONDS = 15 };

/* Several batches in a row must be slow, so that one delay on a busy machine does not decide. */
static void give_up_if_too_slow(struct check_run *run) {
    static uint64_t batch_start_ns;
    static unsigned slow_batches;
    uint64_t now = now_ns(), allowed_ns = MOST_SECONDS * SECOND / LAST_USE * USES_PER_BATCH;
    slow_batches = batch_start_ns && now - batch_start_ns > allowed_ns ? slow_batches + 1 : 0;
    batch_start_ns = now;
    if (slow_batches == MOST_SLOW_BATCHES)
        check_give_up(run, "it would take over %d s to acquire it 65536 times", MOST_SECONDS);
}

static void use_alone(struct check_thread *thread, struct use_counts *counts, uint64_t uses) {
    struct check_run *run = thread->run;
    for (unsigned i = 1; thread->index == 0 && i <= uses; i++) {
        note_count(run, counts->in_way + i);
        watched_acquire(thread, run->test->way);
        watched_release(thread, run->test->way);
        if (i % USES_PER_BATCH == 0) give_up_if_too_slow(run);
    }
    counts->in_way += uses;
    counts->in_all += uses;
}

void test_many_uses(struct check_thread *thread) {
    struct use_counts counts = {0};
    for (size_t i = 0; i < sizeof WRAPS / sizeof *WRAPS; i++) {
        use_alone(thread, &counts, WRAPS[i] - USES_AROUND_WRAP - counts.in_all);
        use_in_alternation(thread, thread->run->test->way, &counts, WRAPS[i] + USES_AROUND_WRAP);
    }
    use_alone(thread, &counts, LAST_USE - counts.in_way);
    wait_for_all(thread);
    acquire_use_release(thread, WAY_PLAIN);
}
