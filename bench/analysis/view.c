/* Works out what all reports and plots need to know about a set of rows: which settings vary, which
 * locks are broken, and which cells to distrust. */
#include "analysis/view.h"

#include "system/memory.h"

#include <math.h>
#include <string.h>

static const struct keys RUN_AND_LABEL = {{C_RUN, C_LOCK}, 2};

static const char *summary_of(struct group all) {
    const struct row *row = all.at[0];
    const char *shared = shared_settings_in_words(all), *machine = "";
    if (row->kind != ROW_SIMULATED && row_has(row, C_CPUS) &&
        keys_varying((struct keys){{C_CPUS, C_CPU_MODEL}, 2}, all).count == 0)
        machine = text(" on %s (%s)", text_counted((size_t)row->at[C_CPUS].number, "CPU"),
                       row_show(row, C_CPU_MODEL));
    return text("%s, %s%s%s%s.", text_counted(group_by(all, keys_just(C_LOCK)).count, "contender"),
                text_counted(all.count, "trial"), machine, *shared ? "; " : "", shared);
}

/* Few operations and overload are the lock's own doing, and no fault of the measurement. A short
 * window leaves figures out, and casts no doubt on the rest. */
static void count_doubted_cells(struct view *view) {
    struct groups cells = cells_of(view->all);
    view->cell_count = cells.count;
    for (size_t i = 0; i < cells.count; i++) {
        if (row_status(cell_worst(cells.at[i])) != STATUS_OK) continue;
        unsigned set = notes_without_bounds(cell_notes(cells.at[i]));
        view->short_cells += (set & 1U << NOTE_SHORT_WINDOW) != 0;
        set &= ~(1U << NOTE_FEW_OPS | 1U << NOTE_OVERLOAD | 1U << NOTE_SHORT_WINDOW);
        for (enum note note = 0; note < NOTES; note++)
            if (set & 1U << note) view->doubted_cells[note]++;
    }
}

/* A rate that follows from a load changes with the other settings, and is no setting of its own. */
static bool rates_follow_from_loads(struct group all) {
    for (size_t i = 0; i < all.count; i++)
        if (row_has(all.at[i], C_RATE) && !row_has(all.at[i], C_LOAD)) return false;
    return true;
}

static struct words find_hazards(struct group all) {
    struct words hazards = {0};
    struct groups locks = group_by(all, (struct keys){{C_LOCK, C_HAZARD}, 2});
    for (size_t i = 0; i < locks.count; i++) {
        const struct row *row = locks.at[i].at[0];
        if (row_has(row, C_HAZARD))
            words_add(&hazards, text("%s is never advised: it %s.", row->at[C_LOCK].text,
                                     row->at[C_HAZARD].text));
    }
    return hazards;
}

struct view view_of(struct group all) {
    struct keys keys = keys_without(keys_of(OF_SETTING), C_RUN);
    keys.at[keys.count++] = C_RUN;
    if (rates_follow_from_loads(all)) keys = keys_without(keys, C_RATE);
    struct view view = {.all = all, .varying = keys_varying(keys, all), .summary = summary_of(all)};
    struct group failed = {0};
    view.curve_keys = keys_without(view.varying, C_THREADS);
    view.panels = group_by(all, view.curve_keys);
    view.curve_keys.at[view.curve_keys.count++] = C_LOCK;
    view.curve_keys.at[view.curve_keys.count++] = C_THREADS;
    view.curve_points = group_by(all, view.curve_keys);
    for (size_t i = 0; i < all.count; i++)
        if (status_is_failure(row_status(all.at[i]))) group_add(&failed, all.at[i]);
    view.broken = group_by(failed, RUN_AND_LABEL);
    view.hazards = find_hazards(all);
    count_doubted_cells(&view);
    return view;
}

bool view_may_advise(const struct view *view, const struct row *row) {
    return !row_is_floor(row) && !row_has(row, C_HAZARD) && !view_is_broken(view, row);
}

enum goal goal_named(const char *name) {
    enum goal goal = 0;
    while (goal < GOAL_BALANCED && !same_name(goal_names[goal], name)) goal++;
    return goal;
}

enum goal view_goal(const struct view *view, const struct row *row) {
    if (view->has_goal) return view->goal;
    if (row_has(row, C_GOAL)) return goal_named(row->at[C_GOAL].text);
    return row_has(row, C_RATE) ? GOAL_LATENCY : GOAL_THROUGHPUT;
}

const char *view_short_windows(const struct view *view) {
    if (view->short_cells == 0) return NULL;
    return text("In %zu of the %s, %s.", view->short_cells, text_counted(view->cell_count, "cell"),
                notes[NOTE_SHORT_WINDOW].meaning);
}

void view_forget_doubts(struct view *view, unsigned set) {
    for (enum note note = 0; note < NOTES; note++)
        if (set & 1U << note) view->doubted_cells[note] = 0;
}

struct words view_doubts(const struct view *view) {
    struct words doubts = {0};
    for (enum note note = 0; note < NOTES; note++)
        if (view->doubted_cells[note])
            words_add(&doubts, text("Distrust %zu of the %s (%s): %s.", view->doubted_cells[note],
                                    text_counted(view->cell_count, "cell"), notes[note].word,
                                    notes[note].meaning));
    return doubts;
}

struct words view_cautions(const struct view *view) {
    struct words cautions = {0}, doubts = {0};
    const char *notice = simulation_notice(view->all);
    if (notice) words_add(&cautions, notice);
    if (view->short_cells) words_add(&cautions, view_short_windows(view));
    for (enum note note = 0; note < NOTES; note++)
        if (view->doubted_cells[note])
            words_add(&doubts, text("%s in %zu", notes[note].word, view->doubted_cells[note]));
    if (doubts.count)
        words_add(&cautions,
                  text("Distrust some of the %s, which were disturbed: %s. The report explains "
                       "these notes.",
                       text_counted(view->cell_count, "cell"), words_join(doubts, ", ")));
    if (view->hazards.count) words_add(&cautions, words_join(view->hazards, " "));
    return cautions;
}

const char *view_heading(const struct view *view, const char *heading) {
    size_t simulated = 0;
    for (size_t i = 0; i < view->panels.count; i++)
        simulated += view->panels.at[i].at[0]->kind == ROW_SIMULATED;
    if (simulated == 0) return heading;
    return text("%s (%ssimulated)", heading, simulated < view->panels.count ? "partly " : "");
}

bool view_is_broken(const struct view *view, const struct row *row) {
    return groups_find(view->broken, RUN_AND_LABEL, row) != NULL;
}

const char *settings_in_words(const struct row *row, struct keys keys) {
    struct words parts = {0};
    for (size_t i = 0; i < keys.count; i++) {
        enum column column = keys.at[i];
        if (!row_has(row, column)) continue;
        words_add(&parts, column == C_THREADS
                              ? text_counted((size_t)row->at[column].number, "thread")
                              : text("%s %s", columns[column].title, row_show(row, column)));
    }
    return words_join(parts, ", ");
}

const char *shared_settings_in_words(struct group all) {
    struct keys keys = keys_without(keys_of(OF_SETTING), C_RUN), shared = {.count = 0};
    struct keys varying = keys_varying(keys, all);
    for (size_t i = 0; i < varying.count; i++) keys = keys_without(keys, varying.at[i]);
    for (size_t i = 0; i < keys.count; i++)
        if (!setting_is_neutral(all.at[0], keys.at[i])) shared.at[shared.count++] = keys.at[i];
    return settings_in_words(all.at[0], shared);
}

static double threads_of(const struct group *group) {
    return group->at[0]->at[C_THREADS].number;
}

static size_t nearest(struct groups counts, double threads) {
    size_t best = 0;
    for (size_t i = 1; i < counts.count; i++)
        if (fabs(log(threads_of(&counts.at[i]) / threads)) <
            fabs(log(threads_of(&counts.at[best]) / threads)))
            best = i;
    return best;
}

struct groups featured_threads(struct group group, size_t most) {
    struct groups counts = group_by(group, keys_just(C_THREADS));
    if (counts.count <= most) return counts;
    double cpus = fmax(1, group.at[0]->at[C_CPUS].number);
    double preferred[] = {MAX_THREADS, cpus,     1,        2 * cpus, cpus + 1, cpus / 2,
                          4 * cpus,    cpus / 4, 8 * cpus, 2,        16 * cpus};
    bool *chosen = pool_alloc(counts.count, sizeof *chosen);
    for (size_t i = 0, taken = 0; taken < most && i < sizeof preferred / sizeof *preferred; i++) {
        size_t index = nearest(counts, preferred[i]);
        taken += !chosen[index];
        chosen[index] = true;
    }
    size_t kept = 0;
    for (size_t i = 0; i < counts.count; i++)
        if (chosen[i]) counts.at[kept++] = counts.at[i];
    counts.count = kept;
    return counts;
}

const char *show_spread(struct spread spread, enum column column) {
    const char *shown = show_measure(spread.value, columns[column].range.unit);
    return spread.lower_bound ? text("≥ %s", shown) : shown;
}

bool view_counts_rounds(const struct view *view) {
    for (size_t i = 0; i < view->all.count; i++)
        if (!row_is_of_barrier(view->all.at[i])) return false;
    return true;
}
