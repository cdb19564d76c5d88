/* Puts a profile into tables, sentences, JSON and a bar chart. */
#include "output/profile_report.h"

#include "analysis/profile_verdict.h"
#include "output/exports.h"
#include "output/plot/row_chart.h"
#include "output/profile_account.h"
#include "record/command.h"

#include <math.h>
#include <string.h>

enum { SITES_PLOTTED = 15, LONGEST_PLOT_LABEL = 66 };

static const char *waiting_in_words(const struct profile *profile,
                                    const struct profile_findings *found) {
    const struct site *run = &profile->at[0];
    if (!profile_has_sites(profile))
        return text("No thread was seen to wait for a lock, in a run of %s.",
                    show_time(run, S_ELAPSED));
    return text("The threads spent %s of their time waiting for locks (%s of %s, in a run of %s).",
                show_share(found->waiting_share), show_measure(found->wait_ns, UNIT_TIME),
                show_time(run, S_THREAD_TIME), show_time(run, S_ELAPSED));
}

static const char *unexplained_in_words(const struct site *run,
                                        const struct time_account *account) {
    const char *cause = "They may have waited for a file lock, for a page of memory or for a lock "
                        "in the kernel.";
    if (isnan(run->at[S_UNEXPLAINED].number))
        cause = "This file does not tell waiting for work or I/O from waiting for a futex, a "
                "semaphore or a condition variable; profile the program again.";
    if (run->at[S_UNCLEAR].number > account->unexplained_ns / 2) {
        const char *site = run->at[S_UNCLEAR_SITE].text;
        cause = text("They waited%s for what may have been a lock or something to do.",
                     site ? text(", above all at %s,", site) : "");
    }
    return text("%s of all threads' time is unexplained (%s, beside %s of CPU time). %s",
                show_share(share_of(account->unexplained_ns, account->total_ns)),
                show_measure(account->unexplained_ns, UNIT_TIME), show_time(run, S_CPU_TIME),
                cause);
}

static const char *doubt_in_words(enum profile_doubt doubt, const struct site *run,
                                  const struct profile_findings *found) {
    switch (doubt) {
    case DOUBT_FAILED:
        return text("The command did not succeed (exit code %.0f), so this may not be its usual "
                    "work.",
                    run->at[S_EXIT_CODE].number);
    case DOUBT_LEFT_RUNNING: return "The command left processes running, whose work is missing.";
    case DOUBT_UNSEEN: return "The command ran programs whose locks could not be seen.";
    case DOUBT_GO:
        return "The program is written in Go, whose goroutines wait for locks without blocking a "
               "thread. Use Go's own mutex profile: call runtime.SetMutexProfileFraction, or run "
               "'go test -mutexprofile=FILE', and then 'go tool pprof'.";
    case DOUBT_UNRECORDED:
        return text("%.0f lock calls are missing, because the program had more threads and sites "
                    "at once than there is room for.",
                    run->at[S_UNRECORDED].number);
    case DOUBT_NO_ACCOUNT:
        return "The file does not say where the rest of the time went; profile the program again.";
    case DOUBT_FEW_LOOKS:
        return "The threads could not be sampled often enough, so the rest of their time is "
               "unexplained; try a longer run.";
    case DOUBT_SHORT:
        return text("The threads ran for only %s, so they need not have met; try more work.",
                    show_time(run, S_CPU_TIME));
    case DOUBT_IN_TURNS:
        return "The threads took turns on about one CPU, so they hardly met; try more idle CPUs.";
    case DOUBT_DILUTED:
        return text("The threads were mostly not running, and used only %s of CPU time, so the "
                    "waiting may still matter.",
                    show_time(run, S_CPU_TIME));
    case DOUBT_CHANCE:
        return "Too few samples were in locks to say whether that is much; try a longer run.";
    case DOUBT_FAILED_TRIES:
        return text("%.0f tries failed, and time in the program's own retry loops is not counted "
                    "as waiting.",
                    found->failed_tries);
    case DOUBT_UNEXPLAINED: return unexplained_in_words(run, &found->account);
    case DOUBT_SLEEPS:
        return text("The threads went to sleep %.0f times for unexplained reasons.",
                    found->unexplained_sleeps);
    case DOUBT_KERNEL:
        return text("The threads spent %s of their CPU time in the kernel. That may be I/O, or the "
                    "futex calls of a lock that is held too briefly to sleep on, such as malloc's. "
                    "'perf record' can tell.",
                    show_share(fmin(
                        1, share_of(run->at[S_KERNEL_TIME].number, run->at[S_CPU_TIME].number))));
    default:
        return text("The threads gave up a CPU %.0f times without sleeping, as they do in a lock "
                    "that yields.",
                    run->at[S_PREEMPTIONS].number);
    }
}

/* Once locks are known to cost time, a doubt is worth its lines only if it may hide much more. */
static bool is_worth_saying(enum profile_doubt doubt, const struct profile_findings *found) {
    bool has_samples = !found->doubts[DOUBT_FEW_LOOKS];
    if ((doubt == DOUBT_UNEXPLAINED || doubt == DOUBT_SHORT) && !has_samples) return false;
    if (doubt == DOUBT_SHORT && found->doubts[DOUBT_UNEXPLAINED]) return false;
    if (doubt == DOUBT_SLEEPS && has_samples && found->doubts[DOUBT_UNEXPLAINED]) return false;
    if (found->doubts[DOUBT_GO] && doubt >= DOUBT_UNEXPLAINED) return false;
    if (found->verdict != PROFILE_LOCKS) return true;
    if (doubt == DOUBT_UNEXPLAINED) return found->account.unexplained_ns > found->wait_ns;
    return doubt == DOUBT_UNRECORDED || doubt == DOUBT_GO;
}

static struct words verdict_in_words(const struct profile *profile,
                                     const struct profile_findings *found) {
    struct words sentences = {0};
    words_add(&sentences, waiting_in_words(profile, found));
    if (found->sampled_wait_ns > 0 && found->sampled_wait_ns >= found->wait_ns / 100)
        words_add(&sentences, text("%s of that is sampled from outside.",
                                   found->sampled_wait_ns < found->wait_ns
                                       ? show_share(found->sampled_wait_ns / found->wait_ns)
                                       : "All"));
    if (found->verdict == PROFILE_LOCKS && found->working_share > 1.5 * found->waiting_share)
        words_add(&sentences, text("Leaving out the waits for work and I/O, the share is %s.",
                                   show_share(found->working_share)));
    if (found->verdict == PROFILE_LOCKS && found->barrier_wait_ns > found->wait_ns / 2)
        words_add(&sentences, "Most of it is at barriers, where threads wait for the slowest; see "
                              "first whether their shares of the work are even.");
    if (found->verdict == PROFILE_NOT_LOCKS)
        words_add(&sentences,
                  "The rest is accounted for. Locks are not the problem in this run, unless the "
                  "program spins on locks that cannot be seen, which looks like running.");
    if (found->verdict == PROFILE_UNKNOWN)
        words_add(&sentences, "This run cannot tell whether locks are the problem.");
    for (enum profile_doubt doubt = 0; doubt < PROFILE_DOUBTS; doubt++)
        if (found->doubts[doubt] && is_worth_saying(doubt, found))
            words_add(&sentences, doubt_in_words(doubt, &profile->at[0], found));
    return sentences;
}

/* Each waits in another way, and none of them collapses when threads outnumber CPUs. The last
 * shows what swapping does by itself. */
static const char LOCKS_TO_TRY[] =
    "lockbench-mutex,parking-lot,spin-then-park,atomic-flag,pthread-mutex";

static void add_next_step(struct document *document, const union value *worst, bool can_swap,
                          const char *lockbench, const char *path) {
    if (path && worst[S_HOLD_QUANTILES].text && worst[S_GAP_QUANTILES].text) {
        document_add(document, PARAGRAPH,
                     "To try the worst site with other locks and more threads:");
        document_add(document, COMMAND, text("%s --profile=%s", lockbench, text_for_shell(path)));
    }
    const char *command = command_to_suggest(worst[S_COMMAND].text);
    if (!isnan(worst[S_PID].number)) {
        document_add(document, PARAGRAPH,
                     "To time its waits exactly, and see who held the locks, start it with:");
        document_add(document, COMMAND, text("%s profile -- %s", lockbench, command));
    } else if (can_swap) {
        const char *service = worst[S_CLIENT].text ? " --ready=COMMAND --client=COMMAND" : "";
        const char *swappable = worst[S_SWAPPABLE].text, *one_site = "";
        if (path && swappable && same_name(swappable, "yes"))
            one_site = " (add --profile to change only the worst site's)";
        document_add(document, PARAGRAPH,
                     text("To measure the program itself with other locks%s:", one_site));
        document_add(document, COMMAND,
                     text("%s swap --locks=%s%s -- %s", lockbench, LOCKS_TO_TRY, service, command));
    } else {
        document_add(document, PARAGRAPH,
                     "'lockbench swap' cannot help here: it replaces only the ordinary pthread "
                     "locks of a dynamically linked program, and the waiting is for others.");
    }
}

void add_profile_tables(struct document *document, const struct profile *profile, bool shows_all) {
    add_profile_account(document, profile);
    if (profile_has_sites(profile)) add_profile_sites(document, profile, shows_all);
}

void add_profile_answer(struct document *document, const struct profile *profile,
                        const char *lockbench, const char *path) {
    struct profile_findings found = profile_findings_of(profile);
    document_add(document, PARAGRAPH, words_join(verdict_in_words(profile, &found), " "));
    if (found.is_worth_trying_locks)
        add_next_step(document, profile->at[0].at, found.can_swap, text_for_shell(lockbench), path);
}

void write_profile_json(const struct profile *profile, FILE *out) {
    struct profile_findings found = profile_findings_of(profile);
    const struct profile *sites = profile_has_sites(profile) ? profile : &(struct profile){0};
    put_json(json_pack("{ss so sb sb so so so so}", "verdict", profile_verdict_names[found.verdict],
                       "remarks", json_words(verdict_in_words(profile, &found)),
                       "worth_trying_locks", found.is_worth_trying_locks, "can_swap",
                       found.can_swap, "waiting_share", json_figure(found.waiting_share), "account",
                       profile_account_json(profile, &found), "sites", profile_sites_json(sites),
                       "locks", profile_locks_json(sites)),
             JSON_INDENT(1), out);
    fputc('\n', out);
}

/* The end of a name says more than its namespaces do. */
static const char *plot_label(const char *name) {
    if (strlen(name) <= LONGEST_PLOT_LABEL) return name;
    return text_printable(text("...%s", name + strlen(name) - LONGEST_PLOT_LABEL));
}

struct figures figures_of_profile(const struct profile *profile,
                                  const struct plot_request *request) {
    size_t shown = sites_worth_showing(profile, SITES_PLOTTED);
    struct profile_findings found = profile_findings_of(profile);
    const char *waiting = waiting_in_words(profile, &found);
    const char *caution = found.verdict == PROFILE_UNKNOWN ? " Other waits are not ruled out." : "";
    struct row_chart chart = {.name = "sites",
                              .x_label = "share of the threads' time lost (%)",
                              .captions = {"Time lost at each lock site", waiting,
                                           text("%zu of %s. Hold times are medians.%s", shown,
                                                text_counted(profile->count, "site"), caution)}};
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        const char *remark =
            text("%s contended, held %s",
                 show_share(share_of(at[S_CONTENDED].number, at[S_ACQUISITIONS].number)),
                 show_time(&profile->at[i], S_HOLD_P50));
        double percent = 100 * share_of(at[S_WAIT].number, at[S_THREAD_TIME].number);
        ARRAY_ADD(&chart, (struct chart_row){plot_label(at[S_SITE].text), remark, percent});
    }
    struct figures figures = {0};
    row_chart_draw(&chart, request, &figures);
    return figures;
}
