/* Puts a profile's sites, locks and call stacks into tables and lists. */
#include "output/profile_tables.h"

#include "analysis/profile_locks.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { SITES_ALWAYS_SHOWN = 5, SITES_SHOWN = 10, LOCKS_SHOWN = 3, STACKS_SHOWN = 3 };
enum { SITES_OF_A_LOCK = 4, SHORT_STACK_WIDTH = 2 * TERMINAL_WIDTH - 50 };
/* A line is worth its place if it has this share of the time of the worst one. */
static const double NOTABLE_SHARE = 0.01;

double share_of(double part, double whole) {
    return whole > 0 ? fmin(part / whole, 1) : 0;
}

const char *show_share(double share) {
    if (share > 0 && share < 0.001) return "<0.1%";
    return text(share > 0 && share < 0.1 ? "%.1f%%" : "%.0f%%", 100 * share);
}

static const char *show_count(double count) {
    return isnan(count) ? "-" : text("%.0f", count);
}

const char *show_time(const struct site *site, enum site_column column) {
    return show_measure(site->at[column].number, UNIT_TIME);
}

static const char *show_loss(double wait_ns, bool is_sampled) {
    return text("%s%s", is_sampled ? "~" : "", show_measure(wait_ns, UNIT_TIME));
}

/* Beyond the first few, a site is worth its lines only if it lost some time. */
size_t sites_worth_showing(const struct profile *profile, size_t most) {
    size_t shown = 0;
    while (shown < profile->count && shown < most &&
           (shown < SITES_ALWAYS_SHOWN || profile->at[shown].at[S_WAIT].number > 0))
        shown++;
    return shown;
}

static void add_losses(struct document *document, const struct profile *profile, size_t shown) {
    struct table table = {0};
    table_columns(&table, "#,time lost,share,acquisitions,contended,retakes,failed", 'r');
    table_column(&table, "site", 'l');
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        bool is_sampled = site_is_sampled(&profile->at[i]);
        struct line *line = table_line(&table);
        LINE_ADD(line, text("%zu", i + 1), show_loss(at[S_WAIT].number, is_sampled),
                 show_share(share_of(at[S_WAIT].number, at[S_THREAD_TIME].number)),
                 is_sampled ? "-" : show_count(at[S_ACQUISITIONS].number),
                 is_sampled
                     ? "-"
                     : show_share(share_of(at[S_CONTENDED].number, at[S_ACQUISITIONS].number)),
                 at[S_RETAKES].number > 0 ? show_count(at[S_RETAKES].number) : "-",
                 at[S_FAILED].number > 0 ? show_count(at[S_FAILED].number) : "-", at[S_SITE].text);
    }
    document_add_table(document, table);
}

static void add_times(struct document *document, const struct profile *profile, size_t shown) {
    static const enum site_column times[] = {S_WAIT_P50, S_WAIT_P99, S_WAIT_MAX, S_HOLD_P50,
                                             S_HOLD_P99, S_GAP_P50,  S_GAP_P99};
    struct table table = {0};
    table_columns(&table, "#", 'r');
    table_column(&table, "kind", 'l');
    table_columns(&table, "locks,threads,reads,wait p50,p99,longest,hold p50,p99,gap p50,p99", 'r');
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        struct line *line = table_line(&table);
        LINE_ADD(line, text("%zu", i + 1), at[S_KIND].text, show_count(at[S_LOCKS].number),
                 show_count(at[S_THREADS].number));
        bool has_reads = strcmp(at[S_KIND].text, "rwlock") == 0 && !isnan(at[S_READ_SHARE].number);
        words_add(&line->cells, has_reads ? show_share(at[S_READ_SHARE].number) : "-");
        for (size_t time = 0; time < sizeof times / sizeof *times; time++)
            words_add(&line->cells, show_time(&profile->at[i], times[time]));
    }
    document_add_table(document, table);
}

static const char *lock_in_words(const struct named_lock *lock) {
    if (!lock) return "other locks";
    return lock->variable ? lock->variable : text("0x%" PRIx64, lock->address);
}

static const char *sites_of_lock(const struct lock_loss *loss) {
    struct words numbers = {0};
    for (size_t i = 0; i < loss->sites.count && i < SITES_OF_A_LOCK; i++)
        words_add(&numbers, text("#%zu", loss->sites.at[i]));
    if (numbers.count < loss->sites.count) words_add(&numbers, "...");
    return words_join(numbers, " ");
}

static void add_locks(struct document *document, const struct profile *profile, bool shows_all) {
    struct lock_losses locks = profile_locks_of(profile);
    if (locks.count == 0) return;
    struct table table = {0};
    table_columns(&table, "time lost,share", 'r');
    table_columns(&table, "kind,process,sites,lock", 'l');
    for (size_t i = 0; i < locks.count; i++) {
        const struct lock_loss *loss = &locks.at[i];
        if (!shows_all && (i == LOCKS_SHOWN || loss->wait_ns < NOTABLE_SHARE * locks.at->wait_ns))
            break;
        struct line *line = table_line(&table);
        LINE_ADD(line, show_loss(loss->wait_ns, loss->is_sampled),
                 show_share(share_of(loss->wait_ns, profile->at[0].at[S_THREAD_TIME].number)),
                 loss->kind, text("%s %ld", loss->lock->program, loss->lock->process),
                 sites_of_lock(loss), lock_in_words(loss->lock));
    }
    document_add(document, HEADING, "Locks, by time lost");
    document_add_table(document, table);
}

/* The innermost frame comes first. A short stack has at least two. */
static const char *stack_in_words(struct words frames, bool is_whole) {
    struct words shown = {0};
    for (size_t i = frames.count, width = 0; i-- > 0;) {
        width += text_width(frames.at[i]) + strlen(" < ");
        bool fits = is_whole || shown.count < 2 || width <= SHORT_STACK_WIDTH;
        words_add(&shown, fits ? frames.at[i] : "...");
        if (!fits) break;
    }
    return words_join(shown, " < ");
}

static bool same_frames(struct words a, struct words b) {
    bool is_same = a.count == b.count;
    for (size_t i = 0; is_same && i < a.count; i++) is_same = strcmp(a.at[i], b.at[i]) == 0;
    return is_same;
}

static const char *locks_of_stack(struct site_waits all, struct words frames) {
    const struct site_wait *found = NULL;
    for (const struct site_wait *wait = all.at; wait < all.at + all.count; wait++) {
        if (!same_frames(wait->frames, frames)) continue;
        if (!found) found = wait;
        if (wait->wait_ns >= NOTABLE_SHARE * found->wait_ns && wait != found)
            return "several locks";
    }
    return lock_in_words(found ? found->lock : NULL);
}

/* An older profile has no stacks, and its sites alone would say nothing new. The short list has
 * each stack once, whatever its locks. */
static void add_stacks(struct document *document, const struct profile *profile, bool shows_all) {
    struct site_waits all = {0}, shown = {0};
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++) {
        struct site_waits waits = site_waits_of(site);
        for (size_t i = 0; site->at[S_STACKS].text && i < waits.count; i++) {
            ARRAY_ADD(&all, waits.at[i]);
            if (!shows_all) waits.at[i].lock = NULL;
            ARRAY_ADD(&shown, waits.at[i]);
        }
    }
    all = site_waits_merged(all);
    shown = site_waits_merged(shown);
    struct words items = {0};
    for (size_t i = 0; i < shown.count; i++) {
        const struct site_wait *wait = &shown.at[i];
        if (!shows_all && (i == STACKS_SHOWN || wait->wait_ns < NOTABLE_SHARE * shown.at->wait_ns))
            break;
        words_add(&items,
                  text("%s for %s: %s", show_measure(wait->wait_ns, UNIT_TIME),
                       shows_all ? lock_in_words(wait->lock) : locks_of_stack(all, wait->frames),
                       stack_in_words(wait->frames, shows_all)));
    }
    document_add_list(document, "Call stacks, by time lost", items);
}

static void add_holders(struct document *document, const struct profile *profile, size_t shown,
                        bool shows_all) {
    struct words holders = {0};
    for (size_t i = 0; i < shown; i++) {
        const union value *at = profile->at[i].at;
        if (at[S_HELD_BY].text &&
            (shows_all || at[S_WAIT].number > NOTABLE_SHARE * profile->at[0].at[S_WAIT].number))
            words_add(&holders, text("#%zu waited for %s", i + 1, at[S_HELD_BY].text));
    }
    document_add_list(document, "Who held the lock", holders);
}

void add_profile_sites(struct document *document, const struct profile *profile, bool shows_all) {
    size_t shown = shows_all ? profile->count : sites_worth_showing(profile, SITES_SHOWN);
    document_add(document, HEADING, "Lock sites, by time lost");
    add_losses(document, profile, shown);
    add_times(document, profile, shown);
    bool has_sampled = false, has_timed = false;
    for (size_t i = 0; i < shown; i++)
        *(site_is_sampled(&profile->at[i]) ? &has_sampled : &has_timed) = true;
    struct words remarks = {0};
    if (has_timed) words_add(&remarks, "Percentiles are sampled.");
    if (has_sampled) words_add(&remarks, "A time with ~ is estimated from samples of the threads.");
    if (shown < profile->count)
        words_add(&remarks, text("The profile has %s; 'report --all' shows them.",
                                 text_counted(profile->count - shown, "more site")));
    document_add(document, PARAGRAPH, words_join(remarks, " "));
    add_locks(document, profile, shows_all);
    add_stacks(document, profile, shows_all);
    add_holders(document, profile, shown, shows_all);
}
