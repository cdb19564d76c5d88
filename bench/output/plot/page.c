/* Lays out the captions of a page, and writes labels at exact places on it. */
#include "output/plot/page.h"

#include <math.h>

/* A page this tall fits a paper, with its caption. */
static const double TALLEST_PAGE = 8.5 * (double)PIXELS_PER_INCH;
/* Captions take at most this share of a page whose height is given. */
static const double MOST_CAPTION_SHARE = 0.27;
static const double PRINT_DOTS_PER_INCH = 300;

void captions_take_simulation_notice(struct captions *captions, struct group rows) {
    const char *notice = simulation_notice(rows);
    if (!notice) return;
    words_add(&captions->cautions, notice);
    words_add(&captions->brief_cautions, simulation_notice_in_brief(rows));
}

void captions_take_cautions(struct captions *captions, const struct view *view) {
    struct words hazards = {0};
    captions_take_simulation_notice(captions, view->all);
    captions->cautions = view_cautions(view);
    if (view->short_cells)
        words_add(&captions->brief_cautions, "Some windows were too short for fairness and waits.");
    if (view_doubts(view).count) words_add(&captions->brief_cautions, "Some cells were disturbed.");
    for (size_t i = 0; i < view->all.count; i++)
        if (row_has(view->all.at[i], C_HAZARD))
            words_add_once(&hazards, view->all.at[i]->at[C_LOCK].text);
    if (hazards.count)
        words_add(&captions->brief_cautions, text("Has a hazard: %s.", words_in_prose(hazards, 4)));
}

double page_font(const struct plot_request *request) {
    return request->width > 0 ? fmax(10, fmin(13, floor(request->width / 60))) : 13;
}

const char *place_on_screen(struct place place) {
    return text("screen across(%.1f), %s(%.1f)", place.x, place.y < 0 ? "up" : "down",
                fabs(place.y));
}

void put_label(struct page *page, const char *string, struct place place, const char *options) {
    if (page->request->as_text) return;
    fputs("set label ", page->buffer.out);
    put_string(page->buffer.out, string);
    fprintf(page->buffer.out, " at %s front %s\n", place_on_screen(place), options);
}

static double line_offset(const struct page *page, size_t line, size_t lines) {
    return ((double)line - (double)(lines - 1) / 2) * page->line;
}

void put_lines(struct page *page, struct words lines, struct place place, const char *options) {
    for (size_t i = 0; i < lines.count; i++)
        put_label(page, lines.at[i],
                  (struct place){place.x, place.y + line_offset(page, i, lines.count)}, options);
}

void put_rotated_lines(struct page *page, struct words lines, struct place place,
                       const char *options) {
    for (size_t i = 0; i < lines.count; i++)
        put_label(page, lines.at[i],
                  (struct place){place.x + line_offset(page, i, lines.count), place.y},
                  text("%s rotate by 90", options));
}

void put_margins(struct page *page, double left, double right, double top, double bottom) {
    if (page->request->as_text) return;
    fprintf(page->buffer.out,
            "set lmargin at screen across(%.1f)\nset rmargin at screen across(%.1f)\n"
            "set tmargin at screen down(%.1f)\nset bmargin at screen down(%.1f)\n",
            left, right, top, bottom);
}

static struct words paragraph(const struct page *page, const char *string, double font) {
    return text_wrapped(string, font, page->width - 2 * page->margin);
}

static void add_above(struct page *page, const char *string, double font, const char *colour) {
    struct words lines = paragraph(page, string, font);
    double line = font * page->line / page->font;
    for (size_t i = 0; i < lines.count; i++) {
        put_label(page, lines.at[i], (struct place){page->margin, page->top + line / 2},
                  text("font \",%g\" textcolor rgb %s", font, colour));
        page->top += line;
    }
}

static void add_below(struct page *page, const char *string, double font) {
    struct words lines = paragraph(page, string, font);
    double height = (double)lines.count * page->line;
    put_lines(page, lines, (struct place){page->margin, -(page->bottom + height / 2)},
              text("font \",%g\" textcolor rgb GREY", font));
    page->bottom += height;
}

static bool has_room_for_all(const struct page *page, const struct captions *captions) {
    if (page->request->no_titles) return false;
    if (page->request->height == 0) return true;
    const char *texts[] = {captions->title, captions->subtitle, captions->footnote, captions->note};
    size_t lines = 0;
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        lines += paragraph(page, texts[i], page->font).count;
    for (size_t i = 0; i < captions->cautions.count; i++)
        lines += paragraph(page, captions->cautions.at[i], page->font).count;
    return (double)lines * page->line <= MOST_CAPTION_SHARE * page->request->height;
}

static void put_captions(struct page *page, const struct captions *captions) {
    bool in_full = has_room_for_all(page, captions), is_sized = page->request->width > 0;
    double small = fmax(10, page->font - 1);
    struct words below = {0};
    if (!page->request->no_titles)
        add_above(page, captions->title, page->font + (is_sized ? 1 : 3), "\"black\"");
    if (in_full) add_above(page, captions->subtitle, small, "GREY");
    for (size_t i = 0; in_full && i < captions->cautions.count; i++)
        add_above(page, captions->cautions.at[i], small, "RED");
    if (!in_full) add_above(page, words_join(captions->brief_cautions, " "), small, "RED");
    if (in_full && captions->footnote) words_add(&below, captions->footnote);
    if (captions->note && *captions->note) words_add(&below, captions->note);
    add_below(page, words_join(below, " "), small);
    if (page->top > page->margin) page->top += page->margin / 2;
    if (below.count) page->bottom += page->margin / 2;
}

static void put_captions_as_text(FILE *out, const struct captions *captions, bool no_titles) {
    struct words lines = no_titles ? captions->brief_cautions : captions->cautions;
    if (captions->note && *captions->note) words_add(&lines, captions->note);
    put_string_variable(out, "TITLE", no_titles ? "" : captions->title);
    for (size_t i = 0; i < lines.count; i++) {
        fputs("print ", out);
        put_string(out, lines.at[i]);
        fputc('\n', out);
    }
}

void page_open(struct page *page, const struct plot_request *request, double own_width,
               const struct captions *captions) {
    bool is_sized = request->width > 0;
    *page = (struct page){request, captions->title, .width = is_sized ? request->width : own_width,
                          .margin = is_sized ? 3 : 14, .font = page_font(request)};
    page->line = page->font * (is_sized ? 1.25 : 1.4);
    page->top = page->bottom = page->margin;
    text_buffer_open(&page->buffer);
    if (request->as_text) {
        put_captions_as_text(page->buffer.out, captions, request->no_titles);
        return;
    }
    fprintf(page->buffer.out, "MARK_SIZE = %.2f\n", is_sized ? page->font / 15 : 1);
    put_captions(page, captions);
}

double page_room(const struct page *page) {
    if (page->request->width == 0) return INFINITY;
    double height = page->request->height > 0 ? page->request->height : TALLEST_PAGE;
    return height - page->top - page->bottom;
}

struct figure page_close(struct page *page, const char *name, const char *script,
                         double drawing_height) {
    const struct plot_request *request = page->request;
    double needed = page->top + drawing_height + page->bottom;
    return (struct figure){
        .name = name,
        .caption = page->title,
        .prelude = text_buffer_close(&page->buffer),
        .script = script,
        .width = page->width,
        .height = request->height > 0 ? request->height : ceil(needed),
        .font = page->font,
        .png_zoom = request->width > 0 ? PRINT_DOTS_PER_INCH / (double)PIXELS_PER_INCH : 2,
        .overflows = request->height > 0 && needed > request->height + 0.01};
}
