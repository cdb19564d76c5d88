/* Collects a chart's points, and cuts the chart into pages that fit the size asked for. */
#include "output/plot/chart.h"

#include "output/plot/chart_page.h"
#include "system/memory.h"

#include <math.h>

enum { PANELS_PER_PAGE = 3, MOST_PANELS = 24, LEAST_PANEL_WIDTH = 210 };

void series_add(struct series *series, double x, struct group cell, enum column column) {
    if (isnan(x)) return;
    struct spread spread = cell_spread(cell, column);
    struct point point = {x, spread.value, spread.low, spread.high};
    if (spread.lower_bound) point.mark = MARK_LOWER_BOUND;
    if (spread.value == 0) point.mark = MARK_ZERO;
    if (status_is_failure(row_status(cell_worst(cell)))) point.mark = MARK_FAILED;
    ARRAY_ADD(series, point);
}

/* Returns whether there is anything to draw. */
static bool collect_points(struct chart_page *page) {
    struct words locks = page->plot->locks;
    bool has_points = false;
    page->series = pool_alloc(page->panels.count * locks.count, sizeof *page->series);
    page->least = page->most = NAN;
    for (size_t i = 0; i < page->panels.count * locks.count; i++) {
        union value label = {.text = locks.at[i % locks.count]};
        struct groups cells =
            cells_of(group_where(page->panels.at[i / locks.count], C_LOCK, label));
        struct series *series = &page->series[i];
        for (size_t j = 0; j < cells.count; j++)
            page->chart->add_points(page->chart, cells.at[j], series);
        for (size_t j = 0; j < series->count; j++) {
            struct point point = series->at[j];
            has_points |= !isnan(point.value) || point.mark == MARK_FAILED;
            if (point.high > 0) page->most = fmax(page->most, point.high);
            if (point.high > 0) page->least = fmin(page->least, point.high);
            if (point.value > 0) page->least = fmin(page->least, point.value);
            if (point.low > 0) page->least = fmin(page->least, point.low);
        }
    }
    return has_points;
}

static size_t panels_per_page(const struct sweep_plot *plot, size_t panels) {
    if (plot->request->as_text) return 1;
    size_t most = PANELS_PER_PAGE, runs = group_by(plot->view->all, keys_just(C_RUN)).count;
    if (plot->request->width > 0)
        most = (size_t)fmax(
            1, fmin(PANELS_PER_PAGE, plot->request->width / (double)LEAST_PANEL_WIDTH));
    if (most > 2 && panels % 2 == 0 && (panels % 3 != 0 || runs == 2)) return 2;
    return most;
}

struct chart_pages {
    ARRAY_OF(struct chart_page);
};

static struct figures draw_pages(struct chart_pages pages, size_t locks, size_t locks_per_page) {
    struct figures figures = {0};
    for (size_t i = 0; i < pages.count; i++) {
        struct chart_page page = pages.at[i];
        for (; page.first_lock < locks; page.first_lock = page.end_lock) {
            page.end_lock = page.first_lock + locks_per_page;
            if (page.end_lock > locks) page.end_lock = locks;
            figures_add(&figures, chart_page_draw(&page), figures.count);
        }
    }
    return figures;
}

void chart_draw(struct sweep_plot *plot, const struct chart *chart) {
    size_t panels = chart->panels.count < MOST_PANELS ? chart->panels.count : MOST_PANELS;
    size_t per_page = panels_per_page(plot, chart->panels.count);
    struct chart_pages pages = {0};
    for (size_t first = 0; first < panels; first += per_page) {
        size_t count = panels - first < per_page ? panels - first : per_page;
        struct chart_page page = {plot, chart, {chart->panels.at + first, count}};
        if (collect_points(&page)) ARRAY_ADD(&pages, page);
    }
    /* Fewer locks make a lower legend, which leaves more of a small page to the panels. */
    struct figures figures = draw_pages(pages, plot->locks.count, LOCKS_PER_PAGE);
    for (size_t locks = LOCKS_PER_PAGE - 1; locks > 0 && figures_overflow(figures); locks--)
        figures = draw_pages(pages, plot->locks.count, locks);
    if (figures.count && panels < chart->panels.count)
        figures.at[0].warning = text("the plots of %s show only the first %zu of %zu panels",
                                     chart->title, panels, chart->panels.count);
    for (size_t i = 0; i < figures.count; i++) ARRAY_ADD(&plot->figures, figures.at[i]);
}
