/* Looks at the threads' CPU time whenever they could first have used up their quota. */
#include "predict/quota.h"

#include "predict/scheduler.h"
#include "record/row.h"

#include <math.h>

static const int64_t PERIOD_PS = (int64_t)QUOTA_PERIOD_NS * PS_PER_NS;
/* Looks come at least so far apart, and what the threads overdraw comes out of the next period. */
static const double LEAST_STEP_PS = 2e6;

static struct quota {
    double cpus;
    unsigned alarm;
    int64_t began_at, ends_at; /* These bound the running period. */
    int64_t paid_for;          /* Earlier periods account for this much of the CPU time. */
    bool is_last;
} quota;

static double used_in_period(int64_t now) {
    return (double)(scheduler_totals(now).threads - quota.paid_for);
}

static void look(void *unused, int64_t now) {
    double share = quota.cpus * (double)PERIOD_PS;
    if (now >= quota.ends_at) {
        quota.paid_for += (int64_t)fmin(share, used_in_period(now));
        quota.began_at = now;
        quota.ends_at = now + PERIOD_PS;
        scheduler_hold_threads(false, now);
        if (quota.is_last) return;
    }
    double left = share - used_in_period(now);
    int64_t next = now + (int64_t)fmax(LEAST_STEP_PS, left / timeline.thread_count);
    if (left <= 0) scheduler_hold_threads(true, now);
    timeline_set_alarm(quota.alarm, left <= 0 || next > quota.ends_at ? quota.ends_at : next);
}

void quota_start(double cpus, int64_t now) {
    quota = (struct quota){cpus, timeline_add_alarm(look, NULL, false), now, now + PERIOD_PS,
                           scheduler_totals(now).threads};
    look(NULL, now);
}

int64_t quota_finish(int64_t now) {
    if (quota.cpus == 0) return now;
    int64_t earned_at = quota.began_at + (int64_t)(used_in_period(now) / quota.cpus);
    quota.ends_at = earned_at > now ? earned_at : now;
    quota.is_last = true;
    if (earned_at > now) scheduler_hold_threads(true, now);
    timeline_set_alarm(quota.alarm, quota.ends_at);
    return quota.ends_at;
}
