/* Puts a profile into tables, sentences, JSON and a bar chart. */
#include "program/profile_report.h"

#include "output/exports.h"
#include "output/plot/row_chart.h"
#include "record/command.h"

#include <math.h>
#include <string.h>

enum { SITES_ALWAYS_SHOWN = 5, SITES_SHOWN = 10, SITES_PLOTTED = 15, LONGEST_PLOT_LABEL = 66 };
/* Waiting matters from this share of the threads' time on, and so do failed tries. */
static const double NOTABLE_SHARE = 0.05;

static double total_of(const struct profile *profile, enum site_column column) {
    double total = 0;
    for (size_t i = 0; i < profile->count; i++)
        if (!isnan(profile->at[i].at[column].number)) total += profile->at[i].at[column].number;
    return total;
}

static double share_of(double part, double whole) {
    return whole > 0 ? fmin(part / whole, 1) : 0;
}

static double waiting_share(const struct profile *profile) {
    return share_of(total_of(profile, S_WAIT), profile->at[0].at[S_THREAD_TIME].number);
}

static const char *show_share(double share) {
    if (share > 0 && share < 0.001) return "<0.1%";
    return text(share > 0 && share < 0.1 ? "%.1f%%" : "%.0f%%", 100 * share);
}

static const char *show_count(double count) {
    return isnan(count) ? "-" : text("%.0f", count);
}

static const char *show_time(const struct site *site, enum site_column column) {
    return show_measure(site->at[column].number, UNIT_TIME);
}

/* Beyond the first few, a site is worth its lines only if it lost some time. */
static size_t sites_worth_showing(const struct profile *profile, size_t most) {
    size_t shown = 0;
    while (shown < profile->count && shown < most &&
           (shown < SITES_ALWAYS_SHOWN || profile->at[shown].at[S_WAIT].number > 0))
        shown++;
    return shown;
}

static void add_columns(struct table *table, const char *titles) {
    struct words split = words_split(titles, ',');
    for (size_t i = 0; i < split.count; i++) table_column(table, split.at[i], 'r');
}

static void add_losses(struct document *document, const struct profile *profile, size_t shown) {
    struct table table = {0};
    add_columns(&table, "#,time lost,share,acquisitions,contended,failed");
    table_column(&table, "site", 'l');
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        struct words *cells = &table_line(&table)->cells;
        words_add(cells, text("%zu", i + 1));
        words_add(cells, show_time(&profile->at[i], S_WAIT));
        words_add(cells, show_share(share_of(at[S_WAIT].number, at[S_THREAD_TIME].number)));
        words_add(cells, show_count(at[S_ACQUISITIONS].number));
        words_add(cells, show_share(share_of(at[S_CONTENDED].number, at[S_ACQUISITIONS].number)));
        words_add(cells, at[S_FAILED].number > 0 ? show_count(at[S_FAILED].number) : "-");
        words_add(cells, at[S_SITE].text);
    }
    document_add_table(document, table);
}

static void add_times(struct document *document, const struct profile *profile, size_t shown) {
    static const enum site_column times[] = {S_WAIT_P50, S_WAIT_P99, S_WAIT_MAX, S_HOLD_P50,
                                             S_HOLD_P99, S_GAP_P50,  S_GAP_P99};
    struct table table = {0};
    add_columns(&table, "#");
    table_column(&table, "kind", 'l');
    add_columns(&table, "locks,threads,reads,wait p50,p99,longest,hold p50,p99,gap p50,p99");
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        struct words *cells = &table_line(&table)->cells;
        words_add(cells, text("%zu", i + 1));
        words_add(cells, at[S_KIND].text);
        words_add(cells, show_count(at[S_LOCKS].number));
        words_add(cells, show_count(at[S_THREADS].number));
        bool has_reads = strcmp(at[S_KIND].text, "rwlock") == 0 && !isnan(at[S_READ_SHARE].number);
        words_add(cells, has_reads ? show_share(at[S_READ_SHARE].number) : "-");
        for (size_t time = 0; time < sizeof times / sizeof *times; time++)
            words_add(cells, show_time(&profile->at[i], times[time]));
    }
    document_add_table(document, table);
}

void add_profile_sites(struct document *document, const struct profile *profile, bool all_sites) {
    const struct site *first = &profile->at[0];
    size_t shown = all_sites ? profile->count : sites_worth_showing(profile, SITES_SHOWN);
    document_add(document, HEADING, "Lock sites, by time lost");
    add_losses(document, profile, shown);
    add_times(document, profile, shown);
    if (shown < profile->count)
        document_add(document, PARAGRAPH,
                     text("The profile has %s; 'report --all' shows them.",
                          text_counted(profile->count - shown, "more site")));
    struct words holders = {0};
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        if (at[S_HELD_BY].text &&
            (all_sites || at[S_WAIT].number > 0.01 * first->at[S_WAIT].number))
            words_add(&holders, text("#%zu waited for %s", i + 1, at[S_HELD_BY].text));
    }
    document_add_list(document, "Who held the lock", holders);
}

static const char *waiting_in_words(const struct profile *profile) {
    const struct site *run = &profile->at[0];
    return text("The threads spent %s of their time waiting for locks (%s of %s, in a run of %s).",
                show_share(waiting_share(profile)),
                show_measure(total_of(profile, S_WAIT), UNIT_TIME), show_time(run, S_THREAD_TIME),
                show_time(run, S_ELAPSED));
}

/* Idle threads, and loops around trylock, can each hide a problem behind a small share. Returns
 * NULL when nothing speaks against the share. */
static const char *doubt_about_small_share(const struct profile *profile) {
    const union value *run = profile->at[0].at;
    double wait_ns = total_of(profile, S_WAIT), failed = total_of(profile, S_FAILED);
    if (wait_ns >= NOTABLE_SHARE * run[S_CPU_TIME].number &&
        wait_ns >= NOTABLE_SHARE * run[S_ELAPSED].number)
        return text(
            "But they were mostly not running, and used only %s of CPU time, so the waiting may "
            "still matter.",
            show_measure(run[S_CPU_TIME].number, UNIT_TIME));
    if (failed >= 1000 && failed >= NOTABLE_SHARE * total_of(profile, S_ACQUISITIONS))
        return text("But %.0f tries failed, and time in the program's own retry loops is not "
                    "counted as waiting.",
                    failed);
    if (run[S_UNRECORDED].number > 0) return "But the profile is incomplete.";
    return NULL;
}

/* Each waits in another way, and none of them collapses when threads outnumber CPUs. The last
 * shows what swapping does by itself. */
static const char LOCKS_TO_TRY[] =
    "lockbench-mutex,parking-lot,spin-then-park,atomic-flag,pthread-mutex";

static void add_next_step(struct document *document, const struct profile *profile,
                          const char *lockbench, const char *path) {
    const union value *worst = profile->at[0].at;
    bool can_swap = false;
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++)
        if (site->at[S_SWAPPABLE].text && strcmp(site->at[S_SWAPPABLE].text, "yes") == 0 &&
            site->at[S_WAIT].number >= 0.1 * worst[S_WAIT].number)
            can_swap = true;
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
    double unrecorded = profile->at[0].at[S_UNRECORDED].number;
    if (unrecorded > 0)
        document_add(document, PARAGRAPH,
                     text("%.0f lock calls are missing, because the program had more threads and "
                          "sites at once than there is room for.",
                          unrecorded));
    const char *waiting = waiting_in_words(profile);
    if (waiting_share(profile) < NOTABLE_SHARE) {
        const char *doubt = doubt_about_small_share(profile);
        if (!doubt) {
            document_add(document, PARAGRAPH,
                         text("%s Locks are not the problem in this run, unless the program has "
                              "some that are not pthread or C11 locks.",
                              waiting));
            return;
        }
        waiting = text("%s %s", waiting, doubt);
    }
    document_add(document, PARAGRAPH, waiting);
    add_next_step(document, profile, text_for_shell(lockbench), path);
}

void write_profile_json(const struct profile *profile, FILE *out) {
    json_t *sites = json_array();
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++) {
        json_t *object = json_object();
        for (enum site_column column = 0; column < SITE_COLUMNS; column++) {
            json_t *value = site_columns[column].unit == UNIT_TEXT
                                ? json_pack("s?", site->at[column].text)
                                : json_figure(site->at[column].number);
            json_object_set_new(object, site_columns[column].name, value);
        }
        json_array_append_new(sites, object);
    }
    put_json(
        json_pack("{so so}", "waiting_share", json_figure(waiting_share(profile)), "sites", sites),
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
    struct row_chart chart = {.name = "sites",
                              .x_label = "share of the threads' time lost (%)",
                              .captions = {"Time lost at each lock site", waiting_in_words(profile),
                                           text("%zu of %s. Hold times are medians.", shown,
                                                text_counted(profile->count, "site"))}};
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
