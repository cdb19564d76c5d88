/* Starts from "unknown". The waits that we timed or sampled can earn "locks", and only an account
 * of all the threads' time can earn "not-locks". */
#include "analysis/profile_verdict.h"

#include <math.h>
#include <string.h>

const char *const profile_verdict_names[] = {
    [PROFILE_UNKNOWN] = "unknown", [PROFILE_LOCKS] = "locks", [PROFILE_NOT_LOCKS] = "not-locks"};

/* Waiting matters from this share on, and so do failed tries. */
static const double NOTABLE_SHARE = 0.05;
enum { LEAST_LOOKS = 8, NOTABLE_TRIES = 1000 };
/* On few CPUs, threads meet only once each has run for a few of the scheduler's slices. */
enum { LEAST_NS_PER_THREAD = 10000000, THREADS_THAT_MUST_MEET = 10, LEAST_NS_AT_REST = 200000000 };
/* A program sleeps a few times to start and end each of its parts, and now and then as it runs. */
enum { SLEEPS_PER_PROCESS = 20, SLEEPS_PER_THREAD = 4, SLEEPS_PER_SECOND = 100 };
/* This much of the run in the kernel needs no further sign of a lock. */
static const double TELLING_KERNEL_SHARE = 0.15;
/* A scheduler's slices last most of a millisecond, even on a crowded machine. */
enum { MOST_PREEMPTIONS_PER_SECOND = 10000 };

static double total_of(const struct profile *profile, enum site_column column) {
    double total = 0;
    for (size_t i = 0; i < profile->count; i++)
        if (!isnan(profile->at[i].at[column].number)) total += profile->at[i].at[column].number;
    return total;
}

static bool says(const union value *at, enum site_column column, const char *word) {
    return at[column].text && same_name(at[column].text, word);
}

static bool has_account(const union value *run) {
    static const enum site_column evidence[] = {S_EXIT_CODE, S_LOOKS,       S_RUNNABLE,
                                                S_IDLE,      S_BLOCKED,     S_SLEEPS,
                                                S_PROCESSES, S_PREEMPTIONS, S_MOST_THREADS};
    for (size_t i = 0; i < sizeof evidence / sizeof *evidence; i++)
        if (isnan(run[evidence[i]].number)) return false;
    return run[S_LEFT_RUNNING].text && run[S_UNSEEN].text;
}

static double wait_where(const struct profile *profile, enum site_column column, const char *word) {
    double total = 0;
    for (size_t i = 0; i < profile->count; i++)
        if (says(profile->at[i].at, column, word)) total += profile->at[i].at[S_WAIT].number;
    return total;
}

/* An older file knows no wait but those for pthread locks, threads, processes and one timer. */
static bool judges_all_waits(const union value *run) {
    return !isnan(run[S_IO].number) && !isnan(run[S_UNEXPLAINED].number);
}

/* A wait for a lock is spent blocked, then waiting for a CPU, and in a spinlock running. */
static struct time_account account_of(const union value *run, double wait_ns) {
    double runnable = run[S_RUNNABLE].number, blocked = run[S_BLOCKED].number;
    struct time_account account = {.idle_ns = run[S_IDLE].number,
                                   .unexplained_ns = fmax(0, blocked - wait_ns)};
    if (judges_all_waits(run)) {
        account.io_ns = run[S_IO].number;
        account.unexplained_ns = fmin(run[S_UNEXPLAINED].number, blocked);
    }
    account.total_ns = runnable + blocked + account.idle_ns + account.io_ns;
    double rest = runnable + blocked - account.unexplained_ns;
    account.lock_wait_ns = fmin(wait_ns, rest);
    account.running_ns = fmin(run[S_CPU_TIME].number, rest - account.lock_wait_ns);
    account.cpu_wait_ns = rest - account.lock_wait_ns - account.running_ns;
    return account;
}

/* Idle threads, and threads that queue for a CPU, make any share of the threads' time look small.
 * So an all-clear holds the waiting against the run's length or its CPU time, which they leave
 * alone. */
static double run_ns(const union value *run) {
    return fmax(run[S_CPU_TIME].number, run[S_ELAPSED].number);
}

static double notable_ns(const union value *run) {
    return NOTABLE_SHARE * run_ns(run);
}

static double threads_of(const union value *run) {
    return fmax(run[S_MOST_THREADS].number, run[S_ALL_THREADS].number);
}

/* A lock that is held for nanoseconds is mostly free again before its waiter falls asleep. The
 * waiter's time then goes into system calls that return at once, and it sleeps only now and then.
 */
static bool may_wait_in_kernel(const union value *run, bool sleeps_now_and_then) {
    double share = run[S_KERNEL_TIME].number / run_ns(run);
    return threads_of(run) > 1 &&
           share >= (sleeps_now_and_then ? NOTABLE_SHARE : TELLING_KERNEL_SHARE);
}

/* The kernel counts every sleep, so this also finds waits that fall between the samples. */
static void doubt_switches(const struct profile *profile, struct profile_findings *found) {
    const union value *run = profile->at[0].at;
    double cpu_s = run[S_CPU_TIME].number / 1e9;
    double idle_ns = found->account.idle_ns + found->account.io_ns;
    double idle_s = fmin(idle_ns, run[S_ELAPSED].number) / 1e9;
    double harmless = fmax(0, run[S_EXPLAINED_SLEEPS].number);
    double explained = harmless + total_of(profile, S_CONTENDED) + total_of(profile, S_RETAKES);
    double usual = (double)SLEEPS_PER_PROCESS * fmax(1, run[S_PROCESSES].number) +
                   (double)SLEEPS_PER_THREAD * threads_of(run) +
                   (double)SLEEPS_PER_SECOND * fmax(cpu_s, idle_s / 4);
    found->unexplained_sleeps = fmax(0, run[S_SLEEPS].number - explained);
    /* The harmless sleeps are an estimate, and each may end with a preemption of another thread. */
    found->doubts[DOUBT_SLEEPS] = found->unexplained_sleeps > usual + harmless / 10;
    found->doubts[DOUBT_KERNEL] =
        may_wait_in_kernel(run, found->unexplained_sleeps > usual / 4 + harmless / 10);
    found->doubts[DOUBT_YIELDS] =
        run[S_PREEMPTIONS].number > usual + harmless + (double)MOST_PREEMPTIONS_PER_SECOND * cpu_s;
}

/* Threads that had nothing to do for a good while are no short run, though they hardly ran. */
static bool is_too_short(const union value *run, const struct time_account *account) {
    double meeting = fmin(threads_of(run), THREADS_THAT_MUST_MEET);
    bool was_at_rest = run[S_ELAPSED].number >= (double)LEAST_NS_AT_REST &&
                       account->idle_ns + account->io_ns >= 0.75 * account->total_ns;
    return meeting > 1 && run[S_CPU_TIME].number < meeting * (double)LEAST_NS_PER_THREAD &&
           !was_at_rest;
}

/* Threads that seldom ran at the same time had little chance to want the same lock. */
static bool took_turns(const union value *run, const struct time_account *account) {
    return threads_of(run) > 1 && account->cpu_wait_ns > run[S_ELAPSED].number / 4 &&
           run[S_CPU_TIME].number < 1.25 * run[S_ELAPSED].number;
}

static void doubt_account(const struct profile *profile, struct profile_findings *found) {
    const union value *run = profile->at[0].at;
    found->account = account_of(run, found->wait_ns);
    double unexplained_ns = found->account.unexplained_ns;
    found->doubts[DOUBT_FAILED] = run[S_EXIT_CODE].number != 0;
    found->doubts[DOUBT_LEFT_RUNNING] = !says(run, S_LEFT_RUNNING, "no");
    found->doubts[DOUBT_UNSEEN] = !says(run, S_UNSEEN, "no") && !judges_all_waits(run);
    found->doubts[DOUBT_GO] = says(run, S_RUNTIME, "go");
    found->doubts[DOUBT_FEW_LOOKS] =
        run[S_LOOKS].number < (double)LEAST_LOOKS || found->account.total_ns <= run_ns(run) / 2;
    found->has_account = !found->doubts[DOUBT_FEW_LOOKS];
    double working_ns = found->account.total_ns - found->account.idle_ns - found->account.io_ns;
    if (found->has_account && working_ns > 0)
        found->working_share = found->account.lock_wait_ns / working_ns;
    found->doubts[DOUBT_SHORT] = is_too_short(run, &found->account);
    found->doubts[DOUBT_IN_TURNS] =
        found->has_account && !found->doubts[DOUBT_SHORT] && took_turns(run, &found->account);
    /* Two kinds of waiting that are each too small to matter may matter together. */
    double seen_ns = found->wait_ns < notable_ns(run) ? found->wait_ns : 0;
    found->doubts[DOUBT_UNEXPLAINED] = unexplained_ns + seen_ns >= notable_ns(run);
    doubt_switches(profile, found);
}

/* What fails at the other kinds is a wait that times out. */
static double failed_tries(const struct profile *profile) {
    double total = 0;
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++)
        if (!says(site->at, S_KIND, "condition") && !says(site->at, S_KIND, "semaphore") &&
            !says(site->at, S_KIND, "futex"))
            total += fmax(0, site->at[S_FAILED].number);
    return total;
}

static bool can_swap(const struct profile *profile) {
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++)
        if (says(site->at, S_SWAPPABLE, "yes") &&
            site->at[S_WAIT].number >= 0.1 * profile->at[0].at[S_WAIT].number)
            return true;
    return false;
}

/* Threads that wait for work or for I/O do not make a lock matter less to those that work. */
static bool is_much(double wait_ns, const union value *run, const struct profile_findings *found) {
    if (!(wait_ns > 0)) return false;
    double part = wait_ns / found->wait_ns;
    return part * found->waiting_share >= NOTABLE_SHARE ||
           (wait_ns >= notable_ns(run) && part * found->working_share >= NOTABLE_SHARE);
}

/* A count of samples scatters by its square root. This is twice that, as a time. */
static double chance_ns(const union value *run, double sampled_ns) {
    double sample_ns = run[S_ELAPSED].number / fmax(1, run[S_LOOKS].number);
    return fmin(sampled_ns, 2 * sqrt(sampled_ns * sample_ns));
}

struct profile_findings profile_findings_of(const struct profile *profile) {
    const union value *run = profile->at[0].at;
    struct profile_findings found = {.wait_ns = total_of(profile, S_WAIT),
                                     .sampled_wait_ns = wait_where(profile, S_SAMPLED, "yes"),
                                     .barrier_wait_ns = wait_where(profile, S_KIND, "barrier"),
                                     .failed_tries = failed_tries(profile),
                                     .can_swap = can_swap(profile)};
    if (run[S_THREAD_TIME].number > 0)
        found.waiting_share = fmin(found.wait_ns / run[S_THREAD_TIME].number, 1);
    found.doubts[DOUBT_NO_ACCOUNT] = !has_account(run);
    if (has_account(run)) doubt_account(profile, &found);
    double margin_ns = chance_ns(run, found.sampled_wait_ns), sure_ns = found.wait_ns - margin_ns;
    bool waits_much = is_much(sure_ns, run, &found), is_doubted = false;
    found.doubts[DOUBT_CHANCE] =
        !waits_much && sure_ns < notable_ns(run) && found.wait_ns + margin_ns >= notable_ns(run);
    found.doubts[DOUBT_UNRECORDED] = run[S_UNRECORDED].number > 0;
    found.doubts[DOUBT_DILUTED] = !waits_much && sure_ns >= notable_ns(run);
    found.doubts[DOUBT_FAILED_TRIES] =
        found.failed_tries >=
        fmax(NOTABLE_TRIES, NOTABLE_SHARE * total_of(profile, S_ACQUISITIONS));
    for (enum profile_doubt doubt = 0; doubt < PROFILE_DOUBTS; doubt++)
        if (found.doubts[doubt]) is_doubted = true;
    if (!is_doubted) found.verdict = PROFILE_NOT_LOCKS;
    if (waits_much) found.verdict = PROFILE_LOCKS;
    found.is_worth_trying_locks =
        waits_much || found.doubts[DOUBT_DILUTED] || found.doubts[DOUBT_FAILED_TRIES];
    return found;
}
