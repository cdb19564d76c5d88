/* The sampler supplies the account. The library tells what the waits that it timed were for. */
#include "program/profile_totals.h"

#include "analysis/profile_verdict.h"
#include "program/profile_sites.h"
#include "program/sampler/account.h"

#include <math.h>

static void fill_if_empty(union value *value, double number) {
    if (isnan(value->number)) value->number = number;
}

static void fill_switches(const struct sampled_account *seen, const struct timed_totals *timed,
                          union value *at) {
    fill_if_empty(&at[S_SLEEPS], seen->sleeps);
    fill_if_empty(&at[S_PREEMPTIONS], seen->preemptions);
    at[S_EXPLAINED_SLEEPS].number =
        round(fmax(seen->explained_share * at[S_SLEEPS].number, timed->work_waits));
}

/* A timed wait goes on while its thread waits for a CPU, so the looks set a limit to it. */
static void fill_account(const struct sampled_account *seen, const struct timed_totals *timed,
                         union value *at) {
    double unclear_ns = fmin(timed->unclear_wait_ns, seen->timed_ns);
    double work_ns = fmin(timed->work_wait_ns, seen->timed_ns - unclear_ns);
    at[S_RUNNABLE].number = round(seen->runnable_ns);
    at[S_IDLE].number = round(seen->idle_ns + work_ns);
    at[S_IO].number = round(seen->io_ns);
    at[S_BLOCKED].number = round(seen->timed_ns - work_ns + seen->lock_ns + seen->unexplained_ns);
    at[S_UNEXPLAINED].number = round(seen->unexplained_ns + unclear_ns);
    at[S_UNCLEAR].number = round(seen->unclear_ns + unclear_ns);
    fill_if_empty(&at[S_CPU_TIME], seen->running_ns);
}

/* From outside, we cannot tell which threads take locks. Those that have work stand in for them. */
static void fill_threads(const struct sampler_state *sampler, const struct sampled_account *seen,
                         const struct timed_totals *timed, union value *at) {
    double busy_ns = at[S_RUNNABLE].number + at[S_BLOCKED].number + at[S_IO].number;
    at[S_THREAD_TIME].number = fmax(timed->thread_ns, seen->lock_waits.count ? busy_ns : 0);
    at[S_ALL_THREADS].number = timed->threads;
    at[S_PROCESSES].number = timed->processes;
    at[S_UNRECORDED].number = timed->unrecorded;
    at[S_LOOKS].number = sampler->looks;
    fill_if_empty(&at[S_KERNEL_TIME], (double)sampler->kernel_ns);
    at[S_MOST_THREADS].number = sampler->most_threads;
    if (sampler->has_seen_go) at[S_RUNTIME].text = "go";
}

static const char *worst_site_of(struct sampled_waits waits, const struct site *totals) {
    struct profile profile = profile_of_waits(NULL, waits, totals);
    return profile.count ? profile.at[0].at[S_SITE].text : NULL;
}

struct profile profile_of_run(const struct sampler_state *sampler, struct profile_area *area,
                              struct site *totals) {
    struct sampled_account seen = account_of_sampler(sampler);
    struct timed_totals timed = area ? area_totals(area) : (struct timed_totals){0};
    union value *at = totals->at;
    at[S_FORMAT].number = PROFILE_FORMAT;
    fill_account(&seen, &timed, at);
    fill_switches(&seen, &timed, at);
    fill_threads(sampler, &seen, &timed, at);
    if (seen.unclear_ns > at[S_UNCLEAR].number / 2)
        at[S_UNCLEAR_SITE].text = worst_site_of(seen.unclear_waits, totals);
    struct profile profile = profile_of_waits(area, seen.lock_waits, totals);
    if (profile.count > 0) return profile;
    profile = profile_without_sites(totals);
    return profile_findings_of(&profile).has_account ? profile : (struct profile){0};
}
