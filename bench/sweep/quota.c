/* Counts a trial's CPU time in periods, and stops and continues its process. */
#include "sweep/quota.h"

#include "system/child.h"
#include "system/clock.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

/* While the share could run out at any moment, the CPU time is read this often. The kernel looks at
 * each tick, which is 1 to 10 ms. */
static const double LOOK_NS = 2e6;
enum { RESEND_NS = 200000 };

/* A SIGCONT that comes just before the stop is lost, so it is repeated until the process runs. */
static _Noreturn void be_waker(struct quota *quota, pid_t trial) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (getppid() == trial) {
        if (sem_wait(&quota->stops) != 0) continue;
        uint64_t until = quota->stopped_until_ns;
        sleep_until_ns(until);
        while (until && quota->stopped_until_ns == until) {
            kill(trial, SIGCONT);
            lb_sleep_ns(RESEND_NS);
        }
    }
    _exit(0);
}

bool quota_prepare(struct quota *quota, const struct row *cell, struct error *error) {
    if (isnan(row_quota(cell))) return true;
    quota->share_ns = (uint64_t)(row_quota(cell) * (double)QUOTA_PERIOD_NS);
    quota->most_cpus = cell->at[C_CPUS].number;
    sem_init(&quota->stops, true, 0);
    signal(SIGCONT, SIG_DFL); /* A handler would make some thread's wait fail with EINTR. */
    pid_t trial = getpid(), waker = fork();
    if (waker == 0) be_waker(quota, trial);
    if (waker > 0) return true;
    return fail(error, "cannot start a process for --quota: %s; check ulimit -u", strerror(errno));
}

/* One of the clocks is the main thread's, and without /proc there are none. */
void quota_begin(struct quota *quota, struct thread_clocks clocks, const struct snapshot *first) {
    if (clocks.count > 1) quota->most_cpus = fmin(quota->most_cpus, (double)clocks.count - 1);
    quota->clocks = clocks;
    quota->period_start_ns = first->time_ns;
    quota->limit_ns = first->cpu_ns + quota->share_ns;
}

/* Each look takes a CPU from some thread for a moment. So the next comes only when the share could
 * be spent, and near the end when it will be at the present pace. */
static void await_spent_share(const struct quota *quota) {
    uint64_t end = quota->period_start_ns + QUOTA_PERIOD_NS;
    uint64_t now = now_ns(), used = cpu_of_other_threads(quota->clocks);
    double pace = quota->most_cpus;
    while (now < end && used < quota->limit_ns) {
        uint64_t then = now, used_then = used;
        double left = (double)(quota->limit_ns - used);
        uint64_t look = now + (uint64_t)fmax(left / quota->most_cpus, fmin(left / pace, LOOK_NS));
        sleep_until_ns(look < end ? look : end);
        now = now_ns();
        used = cpu_of_other_threads(quota->clocks);
        pace = fmax(0, ((double)used - (double)used_then) / (double)(now - then));
    }
}

/* The process leaves its job's group while it is stopped. The kernel would otherwise end the whole
 * job with SIGHUP, if the shell that started it exits just then. Ctrl-Z still stops the waker, and
 * so keeps the process stopped. */
static void stop_until(struct quota *quota, uint64_t until_ns) {
    pid_t job = getpgrp();
    quota->stopped_until_ns = until_ns;
    sem_post(&quota->stops);
    setpgid(0, 0);
    raise(SIGSTOP);
    setpgid(0, job);
    quota->stopped_until_ns = 0;
}

static uint64_t begin_period(struct quota *quota, uint64_t later_ns) {
    quota->period_start_ns += later_ns;
    child_set_timeout(later_ns + quota->patience_ns);
    while (now_ns() < quota->period_start_ns) stop_until(quota, quota->period_start_ns);
    return quota->period_start_ns;
}

/* It also writes off what the threads have left unused. */
static uint64_t overdraft_ns(struct quota *quota) {
    uint64_t used = cpu_of_other_threads(quota->clocks);
    if (quota->limit_ns > used) quota->limit_ns = used;
    return used - quota->limit_ns;
}

uint64_t quota_await_period(struct quota *quota) {
    uint64_t periods = 1 + overdraft_ns(quota) / quota->share_ns;
    quota->limit_ns += periods * quota->share_ns;
    return begin_period(quota, periods * QUOTA_PERIOD_NS);
}

uint64_t quota_pay_off(struct quota *quota) {
    uint64_t overdraft = overdraft_ns(quota);
    double periods = 1 + (double)overdraft / (double)quota->share_ns;
    quota->limit_ns += overdraft + quota->share_ns;
    return begin_period(quota, (uint64_t)(periods * (double)QUOTA_PERIOD_NS));
}

void quota_enforce(struct quota *quota, uint64_t length_ns) {
    uint64_t end = quota->period_start_ns + length_ns;
    await_spent_share(quota);
    while (quota->period_start_ns + QUOTA_PERIOD_NS < end) {
        quota_await_period(quota);
        await_spent_share(quota);
    }
}
