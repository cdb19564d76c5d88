/* Lays out the rows of a row chart on as many pages as they need. */
#include "output/plot/row_chart.h"

#include "output/plot/axis.h"

#include <math.h>

enum { MOST_ROWS_PER_PAGE = 24, LEAST_PLOT_WIDTH = 420 };

/* The widths are the same on all pages of a chart. */
struct row_layout {
    const struct row_chart *chart;
    const struct plot_request *request;
    double font, names_width, remarks_width;
};

static struct row_layout layout_of(const struct row_chart *chart,
                                   const struct plot_request *request) {
    struct row_layout layout = {chart, request, page_font(request)};
    double width = request->width > 0 ? request->width : 1200;
    for (size_t i = 0; i < chart->count; i++) {
        struct words name = text_wrapped(chart->at[i].name, layout.font, 0.36 * width);
        struct words remark = text_wrapped(chart->at[i].remark, layout.font, 0.24 * width);
        layout.names_width = fmax(layout.names_width, widest_pixels(name, layout.font));
        layout.remarks_width = fmax(layout.remarks_width, widest_pixels(remark, layout.font));
    }
    return layout;
}

static double row_height(const struct row_layout *layout, const struct page *page, size_t row) {
    const struct chart_row *own = &layout->chart->at[row];
    double name = (double)text_wrapped(own->name, page->font, layout->names_width).count;
    double remark = (double)text_wrapped(own->remark, page->font, layout->remarks_width).count;
    return (fmax(1, fmax(name, remark)) + 0.5) * page->line;
}

/* It reaches equally far above and below 1, as a factor. */
static struct axis ratio_axis(const struct row_chart *chart, const struct plot_request *request) {
    double reach = 2 * log1p(chart->threshold);
    for (size_t i = 0; i < chart->count; i++) {
        double ends[] = {chart->at[i].value, chart->at[i].low, chart->at[i].high};
        for (size_t end = 0; end < (request->spread == SPREAD_NONE ? 1U : 3U); end++)
            if (isfinite(log(ends[end]))) reach = fmax(reach, 1.1 * fabs(log(ends[end])));
    }
    reach = exp(fmax(0.01, fmin(reach, 50)));
    bool logarithmic =
        request->scale == SCALE_LOG || (request->scale == SCALE_AUTOMATIC && reach > 2);
    return (struct axis){logarithmic, 1 / reach, reach};
}

static struct axis bar_axis(const struct row_chart *chart, const struct plot_request *request) {
    double most = 1, least = 1;
    for (size_t i = 0; i < chart->count; i++) {
        most = fmax(most, chart->at[i].value);
        if (chart->at[i].value > 0) least = fmin(least, chart->at[i].value);
    }
    if (request->scale == SCALE_LOG) return (struct axis){true, least / 2, 1.3 * most};
    return (struct axis){false, 0, 1.05 * most};
}

static struct axis put_x_axis(struct page *page, const struct row_chart *chart, double length) {
    struct axis x =
        chart->of_ratios ? ratio_axis(chart, page->request) : bar_axis(chart, page->request);
    x.length = length;
    struct axis round = x;
    axis_offer_round_tics(&round, UNIT_REAL, page->font);
    if (chart->of_ratios) axis_offer_tic(&x, (struct tic){1, "1"}, page->font);
    for (size_t i = 0; i < round.count; i++) axis_offer_tic(&x, round.at[i], page->font);
    fprintf(page->buffer.out, "%s\nLOGARITHMIC = %d\nX_MIN = %e\n", axis_commands(&x, 'x'),
            x.logarithmic, x.min);
    return x;
}

static double within(const struct axis *x, double value) {
    return isnan(value) ? NAN : fmax(x->min, fmin(x->max, value));
}

/* scripts/plot/rows.gp knows the verdicts by these numbers. */
static const int verdict_in_script[] = {[VERDICT_INCONCLUSIVE] = 0,
                                        [VERDICT_PASSED] = 1,
                                        [VERDICT_IMPROVED] = 2,
                                        [VERDICT_REGRESSED] = 3,
                                        [VERDICT_LEFT_OUT] = 4};

static void put_row_data(FILE *out, const struct chart_row *row, const struct axis *x, double y) {
    put_datum(out, y);
    put_datum(out, within(x, row->value));
    put_datum(out, within(x, row->low));
    put_datum(out, within(x, row->high));
    bool low_is_open = row->low < x->min;
    bool high_is_open = row->high > x->max;
    fprintf(out, " %d %d %d\n", verdict_in_script[row->verdict], low_is_open, high_is_open);
}

/* Writes the rows from `first` to `end`, spread evenly over `height`. Their y is in pixels from the
 * top of the drawing. */
static void put_rows(struct page *page, const struct row_layout *layout, size_t first, size_t end,
                     double height) {
    const struct row_chart *chart = layout->chart;
    double left = page->margin + layout->names_width + 0.6 * page->font;
    double right = page->width - page->margin - layout->remarks_width - 0.6 * page->font;
    struct axis x = put_x_axis(page, chart, right - left);
    struct text_buffer data;
    double needed = 0, y = 0;
    for (size_t i = first; i < end; i++) needed += row_height(layout, page, i);
    text_buffer_open(&data);
    for (size_t i = first; i < end; i++) {
        const struct chart_row *row = &chart->at[i];
        double own = row_height(layout, page, i) * height / needed, middle = y + own / 2;
        if (page->request->as_text)
            middle = ((double)(i - first) + 0.5) * height / (double)(end - first);
        put_lines(page, text_wrapped(row->name, page->font, layout->names_width),
                  (struct place){left - 0.6 * page->font, page->top + middle}, "right");
        put_lines(page, text_wrapped(row->remark, page->font, layout->remarks_width),
                  (struct place){right + 0.6 * page->font, page->top + middle}, "");
        put_row_data(data.out, row, &x, middle);
        y += own;
    }
    put_margins(page, left, right, page->top, page->top + height);
    fprintf(page->buffer.out,
            "set yrange [%.1f:0]\nHALF_BAR = %.1f\n"
            "# y, value, low, high, verdict, whether low is open, whether high is open\n"
            "$rows << END\n%sEND\n",
            height, 0.45 * page->font, text_buffer_close(&data));
    struct words label = text_wrapped(chart->x_label, page->font, page->width - 2 * page->margin);
    double half = widest_pixels(label, page->font) / 2 + page->margin;
    put_lines(page, label,
              (struct place){fmax(half, fmin((left + right) / 2, page->width - half)),
                             page->top + height + (1.7 + (double)label.count / 2) * page->line},
              "center");
}

static void put_text_variables(FILE *out, const struct row_chart *chart, size_t first, size_t end,
                               double height) {
    struct words names = {0}, remarks = {0};
    double name_letters = 0, remark_letters = 0;
    for (size_t i = first; i < end; i++) {
        words_add(&names, chart->at[i].name);
        words_add(&remarks, chart->at[i].remark);
        name_letters = fmax(name_letters, (double)text_width(chart->at[i].name));
        remark_letters = fmax(remark_letters, (double)text_width(chart->at[i].remark));
    }
    put_string_array(out, "ROW_NAME", names);
    put_string_array(out, "REMARK", remarks);
    put_string_variable(out, "X_LABEL", chart->x_label);
    fprintf(out, "NAME_LETTERS = %.0f\nREMARK_LETTERS = %.0f\nROW_HEIGHT = %.3f\n",
            fmin(name_letters, 200), remark_letters, height / (double)(end - first));
}

/* Draws as many rows from `first` on as fit, and moves `first` past them. */
static struct figure draw_page(const struct row_layout *layout, size_t *first) {
    static const char *const spreads[] = {[SPREAD_AUTOMATIC] = "bars",
                                          [SPREAD_BANDS] = "bands",
                                          [SPREAD_BARS] = "bars",
                                          [SPREAD_NONE] = "none"};
    const struct row_chart *chart = layout->chart;
    const struct plot_request *request = layout->request;
    struct captions captions = chart->captions;
    if (chart->of_ratios && request->spread != SPREAD_NONE)
        captions.footnote =
            text("%s are the intervals. %s", request->spread == SPREAD_BANDS ? "Bands" : "Bars",
                 captions.footnote);
    struct page page;
    page_open(&page, request,
              fmax(DEFAULT_PAGE_WIDTH,
                   layout->names_width + layout->remarks_width + (double)LEAST_PLOT_WIDTH),
              &captions);
    size_t label_lines =
        text_wrapped(chart->x_label, page.font, page.width - 2 * page.margin).count;
    double below = (1.8 + (double)label_lines) * page.line, room = page_room(&page) - below;
    double height = row_height(layout, &page, *first);
    size_t end = *first + 1;
    while (end < chart->count && end - *first < MOST_ROWS_PER_PAGE &&
           height + row_height(layout, &page, end) <= room)
        height += row_height(layout, &page, end++);
    height = fmax(height, request->height > 0 ? room : 3 * page.line);
    put_rows(&page, layout, *first, end, height);
    if (request->as_text) put_text_variables(page.buffer.out, chart, *first, end, height);
    fprintf(page.buffer.out, "OF_RATIOS = %d\nTHRESHOLD = %e\nSPREAD = \"%s\"\n", chart->of_ratios,
            chart->threshold, spreads[request->spread]);
    *first = end;
    struct figure figure = page_close(&page, chart->name, "rows.gp", height + below);
    figure.has_scale = true;
    figure.has_spread = chart->of_ratios && !(request->as_text && request->spread == SPREAD_BANDS);
    return figure;
}

void row_chart_draw(const struct row_chart *chart, const struct plot_request *request,
                    struct figures *figures) {
    struct row_layout layout = layout_of(chart, request);
    for (size_t first = 0; first < chart->count;) {
        struct figure figure = draw_page(&layout, &first);
        figures_add(figures, figure, figures->count);
    }
}
