/* Puts a profile into tables, sentences, JSON and a bar chart. */
#include "output/profile_report.h"

#include "analysis/profile_verdict.h"
#include "output/exports.h"
#include "output/plot/row_chart.h"
#include "record/command.h"

#include <math.h>
#include <string.h>

enum { SITES_PLOTTED = 15, LONGEST_PLOT_LABEL = 66 };

static const char *waiting_in_words(const struct profile *profile,
                                    const struct profile_findings *found) {
    const struct site *run = &profile->at[0];
    return text("The threads spent %s of their time waiting for locks (%s of %s, in a run of %s).",
                show_share(found->waiting_share), show_measure(found->wait_ns, UNIT_TIME),
                show_time(run, S_THREAD_TIME), show_time(run, S_ELAPSED));
}

static void add_account(struct document *document, const struct profile_findings *found) {
    const struct time_account *account = &found->account;
    const struct {
        const char *title;
        double ns;
    } parts[] = {{"running", account->running_ns},
                 {"waiting for a CPU", account->cpu_wait_ns},
                 {"waiting at lock sites", account->lock_wait_ns},
                 {"waiting for a thread, a process or a timer", account->idle_ns},
                 {"unexplained", account->unexplained_ns}};
    if (found->doubts[DOUBT_NO_ACCOUNT] || found->doubts[DOUBT_FEW_LOOKS]) return;
    struct table table = {0};
    table_columns(&table, "time,share", 'r');
    table_column(&table, "state", 'l');
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
        struct line *line = table_line(&table);
        LINE_ADD(line, show_measure(parts[i].ns, UNIT_TIME),
                 show_share(share_of(parts[i].ns, account->total_ns)), parts[i].title);
    }
    document_add(document, HEADING, "The time of all threads, sampled");
    document_add_table(document, table);
}

static const char *doubt_in_words(enum profile_doubt doubt, const struct site *run,
                                  const struct profile_findings *found) {
    const struct time_account *account = &found->account;
    switch (doubt) {
    case DOUBT_FAILED:
        return text("The command did not succeed (exit code %.0f), so this may not be its usual "
                    "work.",
                    run->at[S_EXIT_CODE].number);
    case DOUBT_LEFT_RUNNING: return "The command left processes running, whose work is missing.";
    case DOUBT_UNSEEN: return "The command ran programs whose locks could not be seen.";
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
    case DOUBT_DILUTED:
        return text("The threads were mostly not running, and used only %s of CPU time, so the "
                    "waiting may still matter.",
                    show_time(run, S_CPU_TIME));
    case DOUBT_FAILED_TRIES:
        return text("%.0f tries failed, and time in the program's own retry loops is not counted "
                    "as waiting.",
                    found->failed_tries);
    case DOUBT_UNEXPLAINED:
        return text("%s of all threads' time is unexplained (%s, beside %s of CPU time). They may "
                    "have waited for work, for I/O, or for a lock that is not a pthread or C11 "
                    "lock, such as one made of a futex, a semaphore or a condition variable.",
                    show_share(share_of(account->unexplained_ns, account->total_ns)),
                    show_measure(account->unexplained_ns, UNIT_TIME), show_time(run, S_CPU_TIME));
    case DOUBT_SLEEPS:
        return text("The threads went to sleep %.0f times for unexplained reasons.",
                    found->unexplained_sleeps);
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
    if (found->verdict != PROFILE_LOCKS) return true;
    if (doubt == DOUBT_UNEXPLAINED) return found->account.unexplained_ns > found->wait_ns;
    return doubt == DOUBT_UNRECORDED;
}

static struct words verdict_in_words(const struct profile *profile,
                                     const struct profile_findings *found) {
    struct words sentences = {0};
    words_add(&sentences, waiting_in_words(profile, found));
    if (found->verdict == PROFILE_NOT_LOCKS)
        words_add(&sentences,
                  "The rest is accounted for. Locks are not the problem in this run, unless the "
                  "program spins on locks of its own, which looks like running.");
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
    if (!can_swap) {
        document_add(document, PARAGRAPH,
                     "'lockbench swap' cannot help here: it replaces only ordinary mutexes, and "
                     "the waiting is for other kinds of lock.");
        return;
    }
    document_add(document, PARAGRAPH, "To measure the program itself with other locks:");
    document_add(document, COMMAND,
                 text("%s swap --locks=%s -- %s", lockbench, LOCKS_TO_TRY,
                      command_to_suggest(worst[S_COMMAND].text)));
}

void add_profile_answer(struct document *document, const struct profile *profile,
                        const char *lockbench, const char *path) {
    struct profile_findings found = profile_findings_of(profile);
    add_account(document, &found);
    document_add(document, PARAGRAPH, words_join(verdict_in_words(profile, &found), " "));
    if (found.is_worth_trying_locks)
        add_next_step(document, profile->at[0].at, found.can_swap, text_for_shell(lockbench), path);
}

void add_account_without_sites(struct document *document, const struct site *totals) {
    struct site row = *totals;
    struct profile_findings found = profile_findings_of(&(struct profile){&row, 1});
    add_account(document, &found);
}

static json_t *account_json(const struct profile_findings *found) {
    const struct time_account *account = &found->account;
    if (found->doubts[DOUBT_NO_ACCOUNT] || found->doubts[DOUBT_FEW_LOOKS]) return json_null();
    return json_pack("{so so so so so so}", "total_ns", json_figure(account->total_ns),
                     "running_ns", json_figure(account->running_ns), "cpu_wait_ns",
                     json_figure(account->cpu_wait_ns), "lock_wait_ns",
                     json_figure(account->lock_wait_ns), "idle_ns", json_figure(account->idle_ns),
                     "unexplained_ns", json_figure(account->unexplained_ns));
}

void write_profile_json(const struct profile *profile, FILE *out) {
    struct profile_findings found = profile_findings_of(profile);
    put_json(json_pack("{ss so sb sb so so so so}", "verdict", profile_verdict_names[found.verdict],
                       "remarks", json_words(verdict_in_words(profile, &found)),
                       "worth_trying_locks", found.is_worth_trying_locks, "can_swap",
                       found.can_swap, "waiting_share", json_figure(found.waiting_share), "account",
                       account_json(&found), "sites", profile_sites_json(profile), "locks",
                       profile_locks_json(profile)),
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
