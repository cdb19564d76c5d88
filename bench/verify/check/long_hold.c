/* Tells waiters that sleep from those that spin or poll. CPU time alone cannot: on a busy machine a
 * thread that yields gets almost none, and on a virtual one a few wake-ups cost a lot. */
#include "verify/check/long_hold.h"

#include "system/clock.h"
#include "system/files.h"

#include <stdlib.h>
#include <string.h>

enum { HOLD_MS = 150, LOOK_MS = 20, MOST_LOOKS = 100, QUIET_LOOKS = 6 };
/* Two waiters may each wake once a millisecond to look at the lock. */
enum { MOST_SLEEPS_IN_LOOK = 50, WAKE_UP_US = 100, IDLE_US = 200 };

struct scheduling {
    bool is_runnable;
    uint64_t sleeps;
};

static struct scheduling scheduling_of(const struct check_thread *thread) {
    static const char sleeps_field[] = "\nvoluntary_ctxt_switches:";
    const char *path = text("/proc/self/task/%d/status", (int)thread->id);
    const char *status = file_text_or_empty(path);
    const char *sleeps = strstr(status, sleeps_field);
    if (sleeps)
        return (struct scheduling){strstr(status, "\nState:\tR") != NULL,
                                   strtoull(sleeps + strlen(sleeps_field), NULL, 10)};
    stage_end(ERROR_UNSUPPORTED, "it cannot read %s, to see whether the waiters sleep", path);
}

struct waiters {
    uint64_t cpu_ns, sleeps;
    bool one_never_sleeps;
};

static struct waiters look_at_waiters(const struct check_run *run, const uint64_t *first_sleeps) {
    struct waiters all = {0};
    for (unsigned i = 1; i < run->locks.threads; i++) {
        struct scheduling waiter = scheduling_of(&run->threads[i]);
        all.cpu_ns += thread_cpu_ns(run->lock_threads.threads[i].handle);
        all.sleeps += waiter.sleeps;
        all.one_never_sleeps |= waiter.is_runnable && waiter.sleeps == first_sleeps[i];
    }
    return all;
}

static bool have_rested(struct waiters before, struct waiters after) {
    uint64_t sleeps = after.sleeps - before.sleeps;
    return !after.one_never_sleeps && sleeps <= MOST_SLEEPS_IN_LOOK &&
           after.cpu_ns - before.cpu_ns < IDLE_US * US + sleeps * WAKE_UP_US * US;
}

void hold_for_long(const struct check_run *run, struct check_thread *holder) {
    lb_sleep_ns(HOLD_MS * MS);
    if (!run->locks.lock.sleeps) return;
    uint64_t first_sleeps[MAX_STAGE_THREADS] = {0};
    for (unsigned i = 1; i < run->locks.threads; i++)
        first_sleeps[i] = scheduling_of(&run->threads[i]).sleeps;
    struct waiters before = look_at_waiters(run, first_sleeps);
    for (int look = 0, quiet_looks = 0; quiet_looks < QUIET_LOOKS; look++) {
        if (look == MOST_LOOKS)
            stage_end(ERROR_LOCK_FAILED,
                      "it claims .sleeps, but its waiters still use the CPU after 2 s");
        lb_sleep_ns(LOOK_MS * MS);
        holder->progress++;
        struct waiters after = look_at_waiters(run, first_sleeps);
        quiet_looks = have_rested(before, after) ? quiet_looks + 1 : 0;
        before = after;
    }
}
