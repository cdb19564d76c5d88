/* This is what a chart and each of its pages show, before any of it is laid out. */
#pragma once
#include "output/plot/axis.h"
#include "output/plot/page.h"

enum { LOCKS_PER_PAGE = 8 };
enum mark {
    MARK_NONE,
    MARK_LOWER_BOUND,   /* The true value is larger. */
    MARK_X_LOWER_BOUND, /* The true x is larger. */
    MARK_ZERO,
    MARK_FAILED,
};

struct point {
    double x, value, low, high;
    enum mark mark;
};

struct series {
    ARRAY_OF(struct point);
};

/* This holds what all pictures of one sweep share, and the pages that are drawn so far. */
struct sweep_plot {
    const struct plot_request *request;
    const struct view *view; /* It is the view of the picked rows. */
    struct words locks; /* A lock's place here gives it its colour and shape in every figure. */
    struct figures figures;
};

struct chart {
    const char *name, *title;
    enum column x, y;
    const char *x_title, *y_title; /* NULL stands for the column's title. */
    /* These label x = 1, 2 and so on. It is NULL when x is the column's value. */
    const char *const *x_labels;
    struct groups panels;
    struct keys panel_keys;
    const char *footnote, *note; /* They mean the same as in struct captions. */
    /* Adds the points for one cell. */
    void (*add_points)(const struct chart *chart, struct group cell, struct series *series);
};

struct chart_page {
    const struct sweep_plot *plot;
    const struct chart *chart;
    struct groups panels;
    struct series *series; /* They are ordered by panel, then by lock. */
    /* These bound the positive values, and are NaN when there are none. */
    double least, most;
    size_t first_lock, end_lock;
};

static inline const struct series *series_of(const struct chart_page *page, size_t panel,
                                             size_t lock) {
    return &page->series[panel * page->plot->locks.count + lock];
}

/* Says whether x is a measure, as in throughput against wait, so that each lock has a single
 * point. */
static inline bool chart_is_scatter(const struct chart *chart) {
    return !chart->x_labels && columns[chart->x].kind == OF_MEASURE;
}
