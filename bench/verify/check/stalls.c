/* Finds out that the threads of a test have stalled, and says where and how they are stuck. */
#include "verify/check/stalls.h"

#include "system/child.h"
#include "system/clock.h"
#include "verify/check/real_engine.h"

#include <string.h>

/* A stall is counted in looks rather than in time, so that a paused machine does not cause one. */
enum { LOOK_MS = 10, STALL_LOOKS = 200, STALL_SECONDS = STALL_LOOKS * LOOK_MS / 1000 };
enum { SLICE_MS = 4, MOST_OPTIONAL_SECONDS = 60 };

/* This is what is seen during the second half of a stall. */
struct stall {
    uint64_t since_ns, cpu_before_ns;
    unsigned idle_changes_before;
};

/* On a busy machine, the thread that everyone waits for may just not have had its turn. So a stall
 * of running threads is reported only once they have used a time slice each. */
static void report_stall_if_certain(struct check_run *run, const struct stall *stall) {
    uint64_t cpu_ns = threads_cpu_ns(0) - stall->cpu_before_ns;
    bool asleep = cpu_ns < (now_ns() - stall->since_ns) / 50;
    if (!asleep && cpu_ns < SLICE_MS * MS * run->locks.threads) return;
    /* With hundreds of threads on two CPUs, a sound lock can work this long on one hand-over. */
    if (run->idle_changes != stall->idle_changes_before)
        stage_end(ERROR_UNSUPPORTED, "with %u threads it stays busy, but serves nobody for %d s",
                  run->locks.threads, STALL_SECONDS);
    const char *where = "the test", *meaning = stage->hang_means;
    unsigned stuck = 0;
    for (unsigned i = 0; i < run->locks.threads; i++) {
        const char *inside = stage->calls[i].function;
        if (!inside) continue;
        stuck++;
        /* A release that is stuck explains why the others wait, so it is the one to name. */
        if (strncmp(where, "release", strlen("release")) != 0) where = inside;
    }
    if (!meaning) meaning = asleep ? "lost wake-up or deadlock" : "deadlock or livelock";
    stage_end(ERROR_LOCK_FAILED, "%s: no progress for %d s, with %u of %u threads stuck, %s in %s",
              meaning, STALL_SECONDS, stuck, run->locks.threads, asleep ? "asleep" : "spinning",
              where);
}

void watch_until_finished(struct check_run *run) {
    struct lock_threads *all = &run->lock_threads;
    struct stall stall = {0};
    uint64_t progress_before = 0;
    unsigned idle_looks = 0;
    while (!thread_count_await(all, &all->finished, now_ns() + LOOK_MS * MS)) {
        child_set_timeout(timeout_within(30 * SECOND, run->deadline_ns));
        uint64_t progress = all->finished.count + stage->count;
        for (unsigned i = 0; i < run->locks.threads; i++) progress += run->threads[i].progress;
        idle_looks = progress == progress_before ? idle_looks + 1 : 0;
        progress_before = progress;
        if (idle_looks == STALL_LOOKS / 2)
            stall = (struct stall){now_ns(), threads_cpu_ns(0), run->idle_changes};
        if (idle_looks == 0 && stage->scenario.is_optional &&
            now_ns() > run->start_ns + MOST_OPTIONAL_SECONDS * SECOND)
            stage_end(ERROR_UNSUPPORTED, "with %u threads it takes too long", run->locks.threads);
        if (idle_looks >= STALL_LOOKS) report_stall_if_certain(run, &stall);
    }
}
