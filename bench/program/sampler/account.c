/* Shares out each thread's blocked time by the looks at it. */
#include "program/sampler/account.h"

#include "program/sampler/known_waits.h"

#include <math.h>

/* Fewer looks than this are chance, as when two threads meet once while they start. */
enum { LEAST_LOCK_LOOKS = 4 };

/* What one thread's looks stand for. */
struct scales {
    double blocked, queued, sleeps_per_look;
};

struct tally_of_looks {
    struct sampled_account account;
    unsigned lock_looks;
    double explained_sleeps;
};

static double sleeps_of(const struct thread_history *history) {
    return fmax(0, (double)history->switches.sleeps - (double)history->first_switches.sleeps);
}

/* A look takes a CPU from the program, and so may cause the wait that it sees. The kernel's total
 * corrects that. It is not trusted beyond a bound, since it includes what a hypervisor took. */
static double scale_of(double total_ns, double seen_ns) {
    enum { MOST_SCALE = 4 };
    return seen_ns > 0 ? fmin(fmax(0, total_ns) / seen_ns, MOST_SCALE) : 0;
}

static struct scales scales_of(const struct thread_history *history) {
    double seen_ns = 0, fresh_looks = 0;
    for (enum sighting sighting = 0; sighting < SIGHTINGS; sighting++) {
        seen_ns += history->seen_ns[sighting];
        fresh_looks += history->fresh_looks[sighting];
    }
    double cpu_wait_ns =
        (double)history->thread->times.cpu_wait_ns - (double)history->first_times.cpu_wait_ns;
    return (struct scales){scale_of(history->blocked_ns, seen_ns),
                           scale_of(cpu_wait_ns, history->queued_ns),
                           sleeps_of(history) / fmax(1, fresh_looks)};
}

static void add_stay(struct tally_of_looks *tally, const struct stay *stay, struct scales scales) {
    struct sampled_account *account = &tally->account;
    double share = 1, whole_ns = stay->seen_ns * scales.blocked;
    enum stay_purpose purpose = stay_purpose(stay, stay_is_in_lock(stay), &share);
    double ns = share * whole_ns;
    account->idle_ns += whole_ns - ns;
    if (purpose == STAY_FOR_WORK) account->idle_ns += ns;
    if (purpose == STAY_FOR_TIMER) account->io_ns += ns;
    if (purpose == STAY_FOR_WORK || purpose == STAY_FOR_TIMER)
        tally->explained_sleeps += stay->fresh_looks * scales.sleeps_per_look;
    if (ns < 1) return;
    if (purpose == STAY_FOR_EITHER) {
        account->unexplained_ns += ns;
        account->unclear_ns += ns;
        ARRAY_ADD(&account->unclear_waits, stay_as_wait(stay, ns));
    }
    if (purpose != STAY_FOR_LOCK) return;
    account->lock_ns += ns;
    tally->lock_looks += stay->looks;
    ARRAY_ADD(&account->lock_waits, stay_as_wait(stay, ns + stay->waking_ns * scales.queued));
}

static void add_thread(struct tally_of_looks *tally, const struct thread_history *history) {
    struct sampled_account *account = &tally->account;
    struct scales scales = scales_of(history);
    account->runnable_ns += (double)(history->until_ns - history->since_ns);
    for (enum sighting sighting = 0; sighting < SIGHTINGS; sighting++)
        account->runnable_ns -= history->seen_ns[sighting] * scales.blocked;
    account->idle_ns += history->seen_ns[SEEN_IDLE] * scales.blocked;
    account->io_ns += history->seen_ns[SEEN_IO] * scales.blocked;
    account->timed_ns += history->seen_ns[SEEN_TIMED] * scales.blocked;
    account->unexplained_ns += history->seen_ns[SEEN_OTHER] * scales.blocked;
    tally->explained_sleeps +=
        scales.sleeps_per_look * (history->fresh_looks[SEEN_IDLE] + history->fresh_looks[SEEN_IO] +
                                  history->fresh_looks[SEEN_TIMED]);
    for (const struct stay *stay = history->stays; stay; stay = stay->next)
        add_stay(tally, stay, scales);
    account->running_ns += fmax(0, (double)history->thread->times.running_ns -
                                       (double)history->first_times.running_ns);
    account->sleeps += sleeps_of(history);
    account->preemptions += fmax(0, (double)history->switches.preemptions -
                                        (double)history->first_switches.preemptions);
}

struct sampled_account account_of_sampler(const struct sampler_state *sampler) {
    struct tally_of_looks tally = {0};
    struct sampled_account *account = &tally.account;
    for (size_t i = 0; i < sampler->histories.count; i++)
        add_thread(&tally, sampler->histories.at[i]);
    if (tally.lock_looks < LEAST_LOCK_LOOKS) {
        account->unexplained_ns += account->lock_ns;
        account->lock_ns = 0;
        account->lock_waits = (struct sampled_waits){0};
    }
    account->runnable_ns = fmax(0, account->runnable_ns);
    if (account->sleeps > 0) account->explained_share = tally.explained_sleeps / account->sleeps;
    return *account;
}
