/* Writes the ranked tables of a sweep, with the failures and the legend under them. */
#include "analysis/ranks.h"
#include "output/sections.h"
#include "record/notes.h"
#include "record/roles.h"

#include <math.h>
#include <stdint.h>

enum { MOST_THREAD_COUNTS = 7, MOST_PANELS = 50 };

struct rankings {
    const struct view *view;
    unsigned notes;
    struct keys
        settings;      /* The table has a column for each of these, as well as for the threads. */
    size_t most_locks; /* It shows this many at each thread count. */
    bool is_brief, has_spread, has_bound, hides_threads;
};

/* The waits come first, then the other measures of all threads, and then those of each role. */
static struct keys shown_columns(unsigned roles) {
    struct keys waits = {.count = 0}, others = {.count = 0};
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (!columns[column].ranking_title || columns[column].role > roles) continue;
        struct keys *keys = column_is_wait(column) && !columns[column].role ? &waits : &others;
        keys->at[keys->count++] = column;
    }
    for (size_t i = 0; i < others.count; i++) waits.at[waits.count++] = others.at[i];
    return waits;
}

static struct roles roles_of(const struct row *row) {
    struct roles roles;
    struct error error;
    if (!roles_parse(row->at[C_ROLES].text, &roles, &error)) roles.count = 0;
    return roles;
}

static struct table ranking_header(struct keys settings, const struct roles *roles,
                                   const struct view *view) {
    struct table table = {.expendable = "p99 wait,spread,CPU/op,longest,p99.9,fairness"};
    /* For condition variables, the time from signal to running is a main result. */
    if (row_has(view->all.at[0], C_PATTERN))
        table.expendable = "spread,longest,p99.9,CPU/op,fairness,p99 wait";
    for (const enum column *key = settings.at; key < settings.at + settings.count; key++)
        table_column(&table, columns[*key].flag ? columns[*key].flag : columns[*key].title, 'l');
    table_columns(&table, "threads,#", 'r');
    table_column(&table, "lock", 'l');
    table_columns(&table, view_counts_rounds(view) ? "rounds/s,spread" : "ops/s,spread", 'r');
    struct keys shown = shown_columns(roles->count);
    for (size_t i = 0; i < shown.count; i++) {
        enum column column = shown.at[i];
        const char *title = columns[column].ranking_title;
        unsigned role = columns[column].role;
        table_column(&table, role ? text("%s %s", roles->at[role - 1].name, title) : title, 'r');
    }
    table_column(&table, "notes", 'l');
    return table;
}

static const char *remark_on(struct rankings *rankings, struct ranked_cell entry,
                             struct line *line) {
    struct group cell = entry.cell;
    const struct row *worst = cell_worst(cell);
    unsigned set = notes_without_bounds(cell_notes(cell));
    if (status_is_failure(row_status(worst))) line->tone = TONE_BAD;
    if (row_status(worst) != STATUS_OK) return worst->at[C_STATUS].text;
    rankings->notes |= set;
    struct words remarks = {0};
    if (row_is_floor(worst)) words_add(&remarks, "no lock: the floor");
    if (view_is_broken(rankings->view, worst)) words_add(&remarks, "failed elsewhere");
    if (row_has(worst, C_HAZARD))
        words_add(&remarks, rankings->is_brief ? "not advised"
                                               : text("not advised: %s", worst->at[C_HAZARD].text));
    if (entry.best_rank < entry.worst_rank) words_add(&remarks, "undecided");
    if (set) words_add(&remarks, notes_text(set));
    return words_join(remarks, "; ");
}

static void add_figures(struct rankings *rankings, struct ranked_cell entry, unsigned roles,
                        struct line *line) {
    struct spread rate = cell_spread(entry.cell, C_OPS_PER_S);
    bool has_spread = entry.cell.count > 1 && rate.value > 0;
    rankings->has_spread |= has_spread;
    LINE_ADD(line, entry.cell.at[0]->at[C_LOCK].text, show_spread(rate, C_OPS_PER_S),
             has_spread ? text("±%.0f%%", 50 * (rate.high - rate.low) / rate.value) : "-");
    struct keys shown = shown_columns(roles);
    for (size_t i = 0; i < shown.count; i++) {
        enum column column = shown.at[i];
        struct spread spread = cell_spread(entry.cell, column);
        rankings->has_bound |= spread.lower_bound;
        words_add(&line->cells, show_spread(spread, column));
    }
    words_add(&line->cells, remark_on(rankings, entry, line));
}

static const char *show_rank(struct ranked_cell entry) {
    if (entry.best_rank < entry.worst_rank)
        return text("%zu-%zu?", entry.best_rank, entry.worst_rank);
    return entry.best_rank ? text("%zu", entry.best_rank) : "";
}

static void add_thread_count(struct rankings *rankings, struct group rows, unsigned roles,
                             struct table *table) {
    struct ranked_cells order = rank_cells(rankings->view, rows);
    for (size_t i = 0; i < order.count && i < rankings->most_locks; i++) {
        struct line *line = table_line(table);
        line->starts_group = i == 0;
        for (size_t key = 0; key < rankings->settings.count; key++)
            LINE_ADD(line, i == 0 ? row_show(rows.at[0], rankings->settings.at[key]) : "");
        LINE_ADD(line, i == 0 ? row_show(rows.at[0], C_THREADS) : "", show_rank(order.at[i]));
        add_figures(rankings, order.at[i], roles, line);
    }
}

static const char *heading_of(const struct view *view, const struct row *row) {
    static const char *const by_goal[] = {[GOAL_THROUGHPUT] = "",
                                          [GOAL_LATENCY] = " by p99.9 wait",
                                          [GOAL_CPU] = " by CPU per operation",
                                          [GOAL_BALANCED] = " by balance"};
    return text("%s%s", row->kind == ROW_SIMULATED ? "Ranking (simulated)" : "Ranking",
                by_goal[view_goal(view, row)]);
}

static void add_panel(struct document *document, struct rankings *rankings, struct group panel,
                      bool all_threads) {
    struct roles roles = roles_of(panel.at[0]);
    struct groups counts = featured_threads(panel, all_threads ? MAX_THREADS : MOST_THREAD_COUNTS);
    struct table table = ranking_header(rankings->settings, &roles, rankings->view);
    size_t rows = 0;
    for (size_t i = 0; i < counts.count; i++) {
        add_thread_count(rankings, counts.at[i], roles.count, &table);
        rows += counts.at[i].count;
    }
    rankings->hides_threads |= rows < panel.count;
    const char *title =
        settings_in_words(panel.at[0], keys_without(rankings->view->varying, C_THREADS));
    const char *heading = heading_of(rankings->view, panel.at[0]);
    document_add(document, HEADING, *title ? text("%s: %s", heading, title) : heading);
    document_add_table(document, table);
}

static const char *cell_in_brief(struct group cell) {
    if (cell.count == 0) return "-";
    const struct row *worst = cell_worst(cell);
    if (row_status(worst) != STATUS_OK) return worst->at[C_STATUS].text;
    return show_measure(cell_value(cell, C_OPS_PER_S), UNIT_RATE);
}

static void compare_runs(struct table *table, struct group rows, const char *setting,
                         struct groups runs) {
    struct groups locks = group_by(rows, keys_just(C_LOCK));
    for (size_t i = 0; i < locks.count; i++) {
        struct line *line = table_line(table);
        line->starts_group = i == 0;
        LINE_ADD(line, i == 0 ? setting : "", locks.at[i].at[0]->at[C_LOCK].text);
        for (size_t run = 0; run < runs.count; run++)
            words_add(&line->cells, cell_in_brief(group_where(locks.at[i], C_RUN,
                                                              runs.at[run].at[0]->at[C_RUN])));
    }
}

static void add_side_by_side(struct document *document, const struct view *view, bool all_threads) {
    struct groups runs = group_by(view->all, keys_just(C_RUN));
    if (runs.count < 2) return;
    struct keys keys = keys_without(keys_without(view->varying, C_RUN), C_THREADS);
    struct groups settings = group_by(view->all, keys);
    struct table table = {0};
    table_columns(&table, "setting,lock", 'l');
    for (size_t i = 0; i < runs.count; i++)
        table_column(&table, runs.at[i].at[0]->at[C_RUN].text, 'r');
    keys.at[keys.count++] = C_THREADS;
    for (size_t i = 0; i < settings.count && (all_threads || i < MOST_PANELS); i++) {
        struct groups counts = featured_threads(settings.at[i], all_threads ? MAX_THREADS : 3);
        for (size_t j = 0; j < counts.count; j++)
            compare_runs(&table, counts.at[j], settings_in_words(counts.at[j].at[0], keys), runs);
    }
    document_add(document, HEADING,
                 view_heading(view, "Runs side by side, in operations per second"));
    document_add_table(document, table);
}

/* Adds one item for each lock and status, whichever thread counts the tables show. */
void add_failures(struct document *document, const struct view *view) {
    struct group unscored = {0};
    struct words items = {0};
    for (size_t i = 0; i < view->all.count; i++)
        if (row_status(view->all.at[i]) != STATUS_OK) group_add(&unscored, view->all.at[i]);
    struct groups kinds = group_by(unscored, (struct keys){{C_RUN, C_LOCK, C_STATUS}, 3});
    for (size_t i = 0; i < kinds.count; i++) {
        const struct row *row = kinds.at[i].at[0];
        const char *where = settings_in_words(row, view->varying);
        words_add(&items, text("%s: %s in %s%s%s: %s", row->at[C_LOCK].text, row->at[C_STATUS].text,
                               text_counted(kinds.at[i].count, "trial"),
                               *where ? ", first at " : "", where, row_show(row, C_NOTES)));
    }
    document_add_list(document, "Without a score", items);
}

static void add_legend(struct document *document, const struct rankings *rankings, size_t hidden) {
    struct words items = {0};
    if (rankings->has_spread)
        words_add(&items,
                  "Figures are medians over the passes, and the spread is half their range. Only "
                  "locks that tie share a rank. An undecided one shows the ranks that it may have; "
                  "more --reps can decide it.");
    if (rankings->has_bound)
        words_add(&items, "≥: waits outlasted the window, so the true figure is larger.");
    for (enum note note = 0; note < NOTES; note++)
        if (rankings->notes & 1U << note)
            words_add(&items, text("%s: %s.", notes[note].word, notes[note].meaning));
    if (rankings->hides_threads || hidden)
        words_add(&items, text("Some %s are left out; 'lockbench report --all' shows them.",
                               hidden ? "settings" : "thread counts"));
    document_add_list(document, "Reading the tables", items);
}

void add_rankings(struct document *document, const struct view *view, bool all_threads) {
    struct rankings rankings = {.view = view, .most_locks = SIZE_MAX};
    size_t count = 0;
    for (; count < view->panels.count && (all_threads || count < MOST_PANELS); count++)
        add_panel(document, &rankings, view->panels.at[count], all_threads);
    add_side_by_side(document, view, all_threads);
    add_failures(document, view);
    add_legend(document, &rankings, view->panels.count - count);
}

/* It would rather show fewer locks than leave out the CPU count or the most threads. */
void add_brief_ranking(struct document *document, const struct view *view, size_t most_rows) {
    size_t panels = view->panels.count < most_rows / 2 ? view->panels.count : most_rows / 2;
    size_t locks = group_by(view->all, keys_just(C_LOCK)).count, rows = most_rows / panels;
    size_t counts = (size_t)fmin(MOST_THREAD_COUNTS,
                                 fmax(rows < 4 ? 1 : 2, floor((double)rows / (double)locks)));
    struct rankings rankings = {view, .settings = keys_without(view->varying, C_THREADS),
                                .is_brief = true};
    struct roles roles = roles_of(view->all.at[0]);
    struct table table = ranking_header(rankings.settings, &roles, view);
    for (size_t panel = 0; panel < panels; panel++) {
        struct groups featured = featured_threads(view->panels.at[panel], counts);
        rankings.most_locks = rows / featured.count;
        for (size_t i = 0; i < featured.count; i++)
            add_thread_count(&rankings, featured.at[i], roles.count, &table);
    }
    size_t shown = table.count - 1;
    document_add(
        document, HEADING,
        text("%s%s", heading_of(view, view->all.at[0]),
             shown < view->cell_count
                 ? text(": %zu of %zu cells; 'lockbench report' has more", shown, view->cell_count)
                 : ""));
    document_add_table(document, table);
}

static json_t *rank_json(size_t rank) {
    return json_figure(rank ? (double)rank : NAN);
}

json_t *rankings_json(const struct view *view) {
    json_t *rankings = json_array();
    struct groups settings = group_by(view->all, keys_of(OF_SETTING));
    for (const struct group *rows = settings.at; rows < settings.at + settings.count; rows++) {
        struct ranked_cells order = rank_cells(view, *rows);
        json_t *locks = json_array();
        for (const struct ranked_cell *entry = order.at; entry < order.at + order.count; entry++) {
            const struct row *row = entry->cell.at[0];
            json_array_append_new(locks, json_pack("{ss so so sb}", "lock", row->at[C_LOCK].text,
                                                   "best_rank", rank_json(entry->best_rank),
                                                   "worst_rank", rank_json(entry->worst_rank),
                                                   "may_be_advised", view_may_advise(view, row)));
        }
        json_array_append_new(rankings,
                              json_pack("{ss? so ss so}", "run_id", rows->at[0]->at[C_RUN_ID].text,
                                        "settings", json_columns(rows->at[0], OF_SETTING), "goal",
                                        goal_names[view_goal(view, rows->at[0])], "locks", locks));
    }
    return rankings;
}
