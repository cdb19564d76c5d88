/* Draws the shortfall of each lock in each condition of a `choose`. Picking locks or conditions
 * hides rows and columns, and changes no figure. */
#include "output/decision_report.h"
#include "output/plot/figures.h"

#include <math.h>

enum { MOST_LOCKS_PER_PAGE = 30, DEFAULT_CELL_WIDTH = 60 };
/* A cell holds ">999", and stands above two lines of a condition's name. */
static const double LEAST_CELL_WIDTH = 3.2; /* It is a multiple of the font's size. */
/* This multiple of the font's size fits "oversubscribed,". */
static const double LONG_WORD_WIDTH = 8.8;

struct places {
    ARRAY_OF(size_t);
};

struct heat_map {
    const struct choose_decision *decision;
    const struct plot_request *request;
    struct captions captions;
    struct places locks, conditions; /* These are the ones that are shown. */
    double names_width;
};

static const struct competitor *lock_in_place(const struct choose_decision *decision,
                                              size_t place) {
    size_t finalists = decision->finalists.count;
    return place < finalists ? &decision->finalists.at[place]
                             : &decision->dropped.at[place - finalists];
}

static const char *lock_name(const struct choose_decision *decision, size_t place) {
    const char *label = lock_in_place(decision, place)->row->at[C_LOCK].text;
    if (place >= decision->finalists.count) return text("%s *", label);
    if (words_have(decision->tied, label)) return text("%s (tied)", label);
    if (words_have(decision->undecided, label)) return text("%s (undecided)", label);
    return place == 0 && decision->choice ? text("%s (choice)", label) : label;
}

static struct captions captions_of(const struct heat_map *map) {
    const struct choose_decision *decision = map->decision;
    struct view view = view_of(decision->rows);
    size_t locks = decision->finalists.count + decision->dropped.count;
    struct words sentences = {0};
    words_add(&sentences, "Shortfall from the best finalist; 1 is best.");
    if (decision->is_by_simulation)
        words_add(&sentences, "A simulation of a large machine broke the tie for first place.");
    if (map->locks.at[map->locks.count - 1] >= decision->finalists.count)
        words_add(&sentences, "* Left in the heats, after few trials.");
    if (map->locks.count < locks || map->conditions.count < decision->course.conditions.count)
        words_add(&sentences,
                  text("Only a part is shown: the verdict is on all %zu ranked locks in all %s.",
                       locks, text_counted(decision->course.conditions.count, "condition")));
    struct captions captions = {decision_headline(decision), view.summary,
                                "Darker is worse, and a blank has no figure.",
                                .note = words_join(sentences, " ")};
    captions_take_cautions(&captions, &decision->finals);
    return captions;
}

/* Writes the names above the columns, rotated where the cells are narrow. Returns their height. */
static double put_condition_names(struct page *page, const struct heat_map *map,
                                  struct places conditions, double left, double cell_width) {
    bool rotated = cell_width < LONG_WORD_WIDTH * page->font;
    double wrap_at = rotated ? LONG_WORD_WIDTH * page->font : cell_width - 4, height = 0;
    for (size_t i = 0; rotated && i < conditions.count; i++) {
        const char *name = condition_name(&map->decision->course, conditions.at[i]);
        while ((double)text_wrapped(name, page->font, wrap_at).count * page->line > cell_width - 2)
            wrap_at += page->font;
    }
    for (size_t i = 0; i < conditions.count; i++) {
        struct words lines = text_wrapped(condition_name(&map->decision->course, conditions.at[i]),
                                          page->font, wrap_at);
        height = fmax(height, rotated ? widest_pixels(lines, page->font)
                                      : (double)lines.count * page->line);
    }
    for (size_t i = 0; i < conditions.count; i++) {
        struct words lines = text_wrapped(condition_name(&map->decision->course, conditions.at[i]),
                                          page->font, wrap_at);
        struct place place = {left + ((double)i + 0.5) * cell_width, page->top + height};
        if (rotated) {
            put_rotated_lines(page, lines, place, "left");
        } else {
            place.y -= (double)lines.count * page->line / 2;
            put_lines(page, lines, place, "center");
        }
    }
    return height + 0.4 * page->font;
}

static void put_text_variables(FILE *out, const struct heat_map *map, struct places locks,
                               struct places conditions) {
    struct words rows = {0}, names = {0};
    double letters = 0;
    for (size_t i = 0; i < locks.count; i++) {
        words_add(&rows, lock_name(map->decision, locks.at[i]));
        letters = fmax(letters, (double)text_width(rows.at[i]));
    }
    for (size_t i = 0; i < conditions.count; i++)
        words_add(&names, condition_name(&map->decision->course, conditions.at[i]));
    put_string_array(out, "ROW_NAME", rows);
    put_string_array(out, "COLUMN_NAME", names);
    fprintf(out, "NAME_LETTERS = %.0f\n", fmin(letters, 200));
}

static void put_shortfalls(FILE *out, const struct heat_map *map, struct places locks,
                           struct places conditions) {
    size_t finalists = 0;
    fputs("# column, row, shortfall\n$shortfalls << END\n", out);
    for (size_t row = 0; row < locks.count; row++) {
        finalists += locks.at[row] < map->decision->finalists.count;
        for (size_t i = 0; i < conditions.count; i++) {
            fprintf(out, "%zu %zu", i + 1, row + 1);
            put_datum(out, shortfall_in_condition(map->decision,
                                                  lock_in_place(map->decision, locks.at[row]),
                                                  conditions.at[i]));
            fputc('\n', out);
        }
    }
    fprintf(out, "END\nROWS = %zu\nCOLUMNS = %zu\nFINALISTS = %zu\nLOGARITHMIC = %d\n", locks.count,
            conditions.count, finalists, map->request->scale != SCALE_LINEAR);
    if (map->request->as_text) put_text_variables(out, map, locks, conditions);
}

static struct words name_lines(const struct heat_map *map, size_t place) {
    return text_wrapped(lock_name(map->decision, place), page_font(map->request), map->names_width);
}

/* Draws as many locks from `first` on as fit, and moves `first` past them. */
static struct figure draw_page(const struct heat_map *map, struct places conditions,
                               size_t *first) {
    struct page page;
    page_open(&page, map->request,
              fmax(DEFAULT_PAGE_WIDTH,
                   map->names_width + 40 + (double)DEFAULT_CELL_WIDTH * (double)conditions.count),
              &map->captions);
    double left = page.margin + map->names_width + 0.5 * page.font,
           right = page.width - page.margin;
    page.top += put_condition_names(&page, map, conditions, left,
                                    (right - left) / (double)conditions.count);
    struct places locks = {map->locks.at + *first, 0};
    double row_height = 0;
    while (*first + locks.count < map->locks.count && locks.count < MOST_LOCKS_PER_PAGE) {
        double own = ((double)name_lines(map, locks.at[locks.count]).count + 0.25) * page.line;
        if (locks.count && fmax(own, row_height) * (double)(locks.count + 1) > page_room(&page))
            break;
        row_height = fmax(own, row_height);
        locks.count++;
    }
    for (size_t i = 0; i < locks.count; i++)
        put_lines(&page, name_lines(map, locks.at[i]),
                  (struct place){left - 0.5 * page.font, page.top + ((double)i + 0.5) * row_height},
                  "right");
    double height = row_height * (double)locks.count;
    put_margins(&page, left, right, page.top, page.top + height);
    put_shortfalls(page.buffer.out, map, locks, conditions);
    *first += locks.count;
    struct figure figure = page_close(&page, "heat-map", "heat-map.gp", height);
    figure.has_scale = !map->request->as_text;
    return figure;
}

/* The pages get equally many columns, as far as that goes. */
static size_t conditions_per_page(const struct heat_map *map) {
    double font = page_font(map->request), count = (double)map->conditions.count;
    if (map->request->width == 0) return map->conditions.count;
    double room = map->request->width - map->names_width - 1.2 * font;
    double pages = ceil(count / fmax(1, floor(room / (LEAST_CELL_WIDTH * font))));
    return (size_t)ceil(count / pages);
}

/* A lock that left before it had run every condition would be a row of blanks. */
static bool is_shown(const struct plot_request *request, const struct competitor *lock) {
    const struct lock_record *record = lock->details;
    if (request->locks.count == 0) return record->fewest_passes > 0;
    return plot_shows_lock(request, lock->row->at[C_LOCK].text);
}

struct figures figures_of_decision(const struct choose_decision *decision,
                                   const struct plot_request *request) {
    struct figures figures = {0};
    struct heat_map map = {decision, request};
    double widest = request->width > 0 ? 0.48 * request->width : 400;
    size_t count =
        decision_has_finals(decision) ? decision->finalists.count + decision->dropped.count : 0;
    for (size_t place = 0; place < count; place++) {
        if (!is_shown(request, lock_in_place(decision, place))) continue;
        ARRAY_ADD(&map.locks, place);
        struct words lines = text_wrapped(lock_name(decision, place), page_font(request), widest);
        map.names_width = fmax(map.names_width, widest_pixels(lines, page_font(request)));
    }
    for (size_t i = 0; i < decision->course.conditions.count; i++)
        if (plot_shows_settings(request, decision->course.conditions.at[i].at[0]))
            ARRAY_ADD(&map.conditions, i);
    if (map.locks.count == 0 || map.conditions.count == 0) return figures;
    map.captions = captions_of(&map);
    size_t per_page = conditions_per_page(&map);
    for (size_t column = 0; column < map.conditions.count; column += per_page) {
        size_t left = map.conditions.count - column;
        struct places conditions = {map.conditions.at + column, left < per_page ? left : per_page};
        for (size_t first = 0; first < map.locks.count;) {
            struct figure figure = draw_page(&map, conditions, &first);
            if (figures.count == 0 && map.locks.count < request->locks.count)
                figure.warning = "the heat map leaves out the picked locks that choose did not "
                                 "rank; the report says why";
            figures_add(&figures, figure, figures.count);
        }
    }
    return figures;
}
