/* Decides which charts a sweep gets, and what stands on their axes. */
#include "output/plot/figures.h"

#include "analysis/advice.h"
#include "output/plot/winners.h"
#include "record/roles.h"
#include "system/memory.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static const char MEDIANS[] = "Points are medians.";

struct scored {
    const char *label;
    double score;
};

static int by_score(const void *a, const void *b) {
    const struct scored *first = a, *second = b;
    return (first->score < second->score) - (first->score > second->score);
}

/* A few locks go by name, so that they look the same in any run; of many, the fastest come first.
 */
static struct words order_locks(struct group all) {
    struct groups locks = group_by(all, keys_just(C_LOCK));
    struct scored *order = pool_alloc(locks.count, sizeof *order);
    for (size_t i = 0; i < locks.count; i++) {
        order[i].label = locks.at[i].at[0]->at[C_LOCK].text;
        for (size_t j = 0; j < locks.at[i].count; j++)
            order[i].score +=
                log(fmax(1, locks.at[i].at[j]->at[C_OPS_PER_S].number)) / (double)locks.at[i].count;
    }
    if (locks.count > LOCKS_PER_PAGE) qsort(order, locks.count, sizeof *order, by_score);
    struct words labels = {0};
    for (size_t i = 0; i < locks.count; i++) words_add(&labels, order[i].label);
    return labels;
}

static void add_setting_point(const struct chart *chart, struct group cell, struct series *series) {
    series_add(series, cell.at[0]->at[chart->x].number, cell, chart->y);
}

static void add_tradeoff_point(const struct chart *chart, struct group cell,
                               struct series *series) {
    series_add(series, cell_value(cell, chart->x), cell, chart->y);
    if (series->count && cell_spread(cell, chart->x).lower_bound)
        series->at[series->count - 1].mark = MARK_X_LOWER_BOUND;
}

static void add_percentile_points(const struct chart *chart, struct group cell,
                                  struct series *series) {
    static const enum column waits[] = {C_WAIT_P50, C_WAIT_P90, C_WAIT_P99, C_WAIT_P999,
                                        C_WAIT_MAX};
    for (unsigned i = 0; i < sizeof waits / sizeof *waits; i++)
        series_add(series, i + 1, cell, waits[i]);
}

/* Where the threads are not on the axis, only a few thread counts get panels, unless the user
 * picked them. */
static void draw(struct sweep_plot *plot, struct chart chart, size_t thread_counts) {
    struct group rows = plot->view->all;
    struct keys others = keys_without(keys_without(plot->view->varying, chart.x), C_THREADS);
    if (chart.x != C_THREADS) {
        struct groups counts =
            featured_threads(rows, plot->request->picks_threads ? SIZE_MAX : thread_counts);
        chart.panel_keys = keys_varying(keys_just(C_THREADS), rows);
        rows = (struct group){0};
        for (size_t i = 0; i < counts.count; i++)
            for (size_t j = 0; j < counts.at[i].count; j++) group_add(&rows, counts.at[i].at[j]);
    }
    for (size_t i = 0; i < others.count; i++)
        chart.panel_keys.at[chart.panel_keys.count++] = others.at[i];
    chart.panels = group_by(rows, chart.panel_keys);
    chart_draw(plot, &chart);
}

/* The label must do without the picture's title. */
static const char *y_title_of(const struct view *view, enum column y, const char *measure) {
    if (y == C_OPS_PER_S)
        return view_counts_rounds(view) ? "rounds per second" : "operations per second";
    if (y == C_NEIGHBOUR_SHARE) return "neighbours' progress (1 is as if alone)";
    if (y == C_JAIN) return "fairness (Jain's index; 1 is equal)";
    return columns[y].range.unit == UNIT_RATE ? text("%s, per second", measure) : measure;
}

/* `measure` is NULL for the title of the column `y`. */
static void draw_against(struct sweep_plot *plot, const char *name, const char *measure,
                         enum column x, enum column y) {
    if (!measure) measure = columns[y].title;
    struct chart chart = {name,
                          text("%s against %s", measure, columns[x].title),
                          x,
                          y,
                          .y_title = y_title_of(plot->view, y, measure),
                          .footnote = MEDIANS,
                          .add_points = add_setting_point};
    if (y == C_STEPS) chart.note = "The threads are simulated, and steps are not time.";
    if (y == C_WAIT_P99 || y == C_WAIT_P999 || y == C_JAIN)
        chart.footnote = text("%s Too few operations give no point.", MEDIANS);
    if (y == C_TAIL)
        chart.footnote =
            text("%s The tail is p99.9, or the longest of under 2,000 waits.", MEDIANS);
    if (column_is_longest(y)) chart.footnote = "Points are the longest of all passes.";
    draw(plot, chart, 3);
}

static void draw_roles(struct sweep_plot *plot, enum column x) {
    struct group all = plot->view->all;
    struct roles roles;
    struct error error;
    if (keys_varying(keys_just(C_ROLES), all).count ||
        !roles_parse(all.at[0]->at[C_ROLES].text, &roles, &error))
        return;
    for (unsigned i = 0; i < roles.count; i++) {
        draw_against(plot, text("role%u-throughput", i + 1),
                     text("throughput of %s", roles.at[i].name), x, role_column(i, C_OPS_PER_S));
        draw_against(plot, text("role%u-wait", i + 1), text("longest wait of %s", roles.at[i].name),
                     x, role_column(i, C_WAIT_MAX));
    }
}

static void draw_waits(struct sweep_plot *plot) {
    static const char *const percentiles[] = {"p50", "p90", "p99", "p99.9", "longest", NULL};
    struct chart tradeoff = {"throughput-vs-wait",
                             "throughput against p99 wait",
                             C_WAIT_P99,
                             C_OPS_PER_S,
                             .y_title = y_title_of(plot->view, C_OPS_PER_S, NULL),
                             .footnote = "Up and left is better. A good p99 can hide a bad tail: "
                                         "see p99.9 and the longest wait too.",
                             .add_points = add_tradeoff_point};
    struct chart by_percentile = {
        "wait-percentiles", "wait by percentile", C_WAITS,
        C_WAIT_P50,         "percentile",         "wait",
        percentiles,        .footnote = MEDIANS,  .add_points = add_percentile_points};
    draw(plot, tradeoff, 2);
    tradeoff.name = "throughput-vs-p999";
    tradeoff.title = "throughput against p99.9 wait";
    tradeoff.x = C_WAIT_P999;
    tradeoff.footnote =
        "Up and left is better. A lock with too few waits for a p99.9 is not drawn.";
    draw(plot, tradeoff, 2);
    draw(plot, by_percentile, 2);
}

/* No quota at all has no place on an axis of quotas. */
static bool suits_axis(struct group rows, enum column column) {
    if (column == C_QUOTA) return group_where(rows, column, (union value){0}).count == 0;
    return !column_is_text(column);
}

/* Returns the numeric settings that vary, with the threads first. */
static struct keys axes_of(const struct view *view) {
    struct keys axes = keys_varying(keys_just(C_THREADS), view->all);
    for (size_t i = 0; i < view->varying.count; i++)
        if (view->varying.at[i] != C_THREADS && suits_axis(view->all, view->varying.at[i]))
            axes.at[axes.count++] = view->varying.at[i];
    return axes;
}

/* A lock that failed in a setting which is not shown must still never be advised. */
static struct view picked_view(const struct view *whole, const struct plot_request *request) {
    struct group rows = plot_shown_rows(request, whole->all);
    if (rows.count == whole->all.count) return *whole;
    struct view view = view_of(rows);
    view.broken = whole->broken;
    view.has_goal = whole->has_goal;
    view.goal = whole->goal;
    view.curve_points = whole->curve_points;
    view.curve_keys = whole->curve_keys;
    forget_harmless_doubts(&view);
    return view;
}

struct figures figures_of_sweep(const struct view *whole, const struct plot_request *request) {
    struct view view = picked_view(whole, request);
    struct sweep_plot plot = {request, &view, order_locks(view.all)};
    if (view.all.at[0]->kind == ROW_EXPLORED) {
        draw_against(&plot, "steps", NULL, C_THREADS, C_STEPS);
        return plot.figures;
    }
    struct keys axes = axes_of(&view), axes_in_file = axes_of(whole);
    enum column x = axes.count ? axes.at[0] : C_THREADS;
    draw_against(&plot, "throughput", NULL, x, C_OPS_PER_S);
    /* Picking one thread count does not take throughput-by-cs_ns away. */
    for (size_t i = 0; i < axes.count; i++)
        if (i > 0 || axes.at[i] != axes_in_file.at[0])
            draw_against(&plot, text("throughput-by-%s", columns[axes.at[i]].name), NULL,
                         axes.at[i], C_OPS_PER_S);
    if (!request->as_text) draw_winners(&plot, group_by(whole->all, keys_just(C_LOCK)).count);
    draw_against(&plot, "wait-p99", NULL, x, C_WAIT_P99);
    draw_against(&plot, "wait-p999", NULL, x, C_WAIT_P999);
    for (size_t i = 0; i < axes.count; i++)
        if (axes.at[i] == C_LOAD || axes.at[i] == C_RATE)
            draw_against(&plot, "tail-by-load", NULL, axes.at[i], C_TAIL);
    draw_against(&plot, "wait-longest", NULL, x, C_WAIT_MAX);
    draw_against(&plot, "fairness", NULL, x, C_JAIN);
    draw_against(&plot, "cpu", NULL, x, C_CPU_PER_OP);
    draw_against(&plot, "neighbour-share", "neighbours' progress", x, C_NEIGHBOUR_SHARE);
    draw_against(&plot, "vain-wakeups", "wake-ups in vain per operation", x, C_VAIN_WAKEUPS);
    draw_against(&plot, "transfers", NULL, x, C_TRANSFERS);
    draw_roles(&plot, x);
    draw_waits(&plot);
    return plot.figures;
}
