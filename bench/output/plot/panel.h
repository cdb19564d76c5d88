/* Lays out one panel of a chart on one scale: its axes, and the points that go into it. */
#pragma once
#include "output/plot/chart_content.h"

struct panel {
    const struct chart_page *content;
    size_t index; /* This is its place among the page's panels. */
    double font;
    enum plot_spread spread;
    struct axis x, y;
    /* Under the values, each of these locks has a strip for the cells that have no place on the
     * scale. The strips are `font` high. */
    size_t strip_locks[LOCKS_PER_PAGE], strips;
};

/* Returns the marks that the locks in colour have on this page, with bit 1 << mark for each. */
unsigned marks_on_page(const struct chart_page *content);
/* Finds the locks that need a strip. */
void panel_find_strips(struct panel *panel);
/* These make the axes for a panel of this size in pixels. `y.logarithmic` must be set. */
void panel_set_height(struct panel *panel, double height);
void panel_set_width(struct panel *panel, double width);
/* Returns the middle of a strip, in pixels above the panel's lower edge. */
double panel_strip_pixel(const struct panel *panel, size_t strip);
/* Writes one block of data for each lock. */
void put_panel_points(FILE *out, const struct panel *panel);
