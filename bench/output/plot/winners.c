/* Draws the winner map, which is the sweep's answer as a picture. It has a row for each setting,
 * and a box each for the threads that fit the CPUs and for those that do not. */
#include "output/plot/winners.h"
#include "analysis/advice.h"
#include "output/plot/legend.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS_PER_PAGE = 12, MOST_SETTINGS = 48, MOST_NAMES_IN_PRINT = 4 };

struct winner_map {
    const struct sweep_plot *plot;
    struct advices advices;
    struct words column_names;
    struct captions captions;
};

static size_t place_of(struct words words, const char *word) {
    size_t place = 0;
    while (place < words.count && strcmp(words.at[place], word) != 0) place++;
    return place;
}

static double box_width(const struct page *page, const struct winner_map *map) {
    return (page->width - 2 * page->margin) / (double)map->column_names.count;
}

static void add_wrapped(struct words *lines, const char *string, double font, double width) {
    struct words more = text_wrapped(string, font, width);
    for (size_t i = 0; i < more.count; i++) words_add(lines, more.at[i]);
}

/* The best lock's name comes first, and takes `name_lines` lines. */
static struct words box_lines(const struct page *page, const struct winner_map *map,
                              const struct choice *choice, size_t *name_lines) {
    double font = page->font, width = box_width(page, map) - 2.4 * font;
    size_t most = page->request->width > 0 ? MOST_NAMES_IN_PRINT : map->plot->locks.count;
    struct words lines = {0}, tied = {choice->tied.at + 1, choice->tied.count - 1};
    add_wrapped(&lines, choice->tied.at[0], font, width);
    *name_lines = lines.count;
    if (tied.count)
        add_wrapped(&lines, text("tie with %s", words_in_prose(tied, most)), font, width);
    if (choice->undecided.count)
        add_wrapped(&lines, text("undecided against %s", words_in_prose(choice->undecided, most)),
                    font, width);
    if (choice->doubts)
        add_wrapped(&lines, text("distrust: %s", notes_text(choice->doubts)), font, width);
    return lines;
}

static void put_box(struct page *page, const struct winner_map *map, const struct advice *advice,
                    double top, double height) {
    const struct choice *choice = &advice->choice;
    size_t name_lines = 0, lock = place_of(map->plot->locks, choice->tied.at[0]);
    struct words lines = box_lines(page, map, choice, &name_lines);
    double width = box_width(page, map), left = page->margin;
    if (advice->crowded && map->column_names.count > 1) left += width;
    fprintf(page->buffer.out, "set object rectangle from %s to %s noclip back fillcolor rgb %s\n",
            place_on_screen((struct place){left + 1, top}),
            place_on_screen((struct place){left + width - 1, top + height}),
            choice->tied.count + choice->undecided.count > 1
                ? text("tint(colour(%zu), 0.9) fillstyle solid noborder", lock + 1)
                : text("tint(colour(%zu), 0.7) fillstyle solid border rgb \"black\"", lock + 1));
    put_lock_symbol(page, lock, (struct place){left + page->font, top + 0.8 * page->line});
    for (size_t i = 0; i < lines.count; i++)
        put_label(page, lines.at[i],
                  (struct place){left + 1.9 * page->font, top + ((double)i + 0.8) * page->line},
                  i < name_lines ? "" : "textcolor rgb GREY");
}

/* Draws the row that starts with the advice `*next` at `*y`, and moves both on. Returns false, and
 * draws nothing, if it would end below `limit`. */
static bool put_row(struct page *page, const struct winner_map *map, size_t *next, double *y,
                    double limit) {
    const struct view *view = map->plot->view;
    size_t panel = map->advices.at[*next].panel, end = *next, name_lines = 0;
    struct words heading = text_wrapped(
        settings_in_words(view->panels.at[panel].at[0], keys_without(view->varying, C_THREADS)),
        page->font, page->width - 2 * page->margin);
    double heading_height = (double)heading.count * page->line, lines = 0;
    for (; end < map->advices.count && map->advices.at[end].panel == panel; end++)
        lines = fmax(lines,
                     (double)box_lines(page, map, &map->advices.at[end].choice, &name_lines).count);
    double top = *y + 0.4 * page->line, height = (lines + 0.6) * page->line;
    if (top + heading_height + height > limit) return false;
    put_lines(page, heading, (struct place){page->margin, top + heading_height / 2 - 1}, "");
    for (size_t i = *next; i < end; i++)
        put_box(page, map, &map->advices.at[i], top + heading_height, height);
    *next = end;
    *y = top + heading_height + height;
    return true;
}

static struct words column_names(struct advices advices) {
    struct words names = {0};
    for (int crowded = 0; crowded <= 1; crowded++) {
        struct words spans = {0};
        for (size_t i = 0; i < advices.count; i++)
            if (advices.at[i].crowded == crowded)
                words_add_once(&spans, advice_threads_in_words(&advices.at[i]));
        if (spans.count) words_add(&names, text("threads: %s", words_join(spans, " or ")));
    }
    return names;
}

static struct figure draw_page(const struct winner_map *map, size_t *next) {
    struct page page;
    page_open(&page, map->plot->request, DEFAULT_PAGE_WIDTH, &map->captions);
    double width = box_width(&page, map), y = page.top, limit = page.top + page_room(&page);
    for (size_t i = 0; i < map->column_names.count; i++) {
        struct words lines = text_wrapped(map->column_names.at[i], page.font, width - page.font);
        double height = (double)lines.count * page.line;
        put_lines(&page, lines,
                  (struct place){page.margin + ((double)i + 0.5) * width, page.top + height / 2},
                  "center");
        y = fmax(y, page.top + height);
    }
    for (size_t rows = 0; rows < MOST_ROWS_PER_PAGE && *next < map->advices.count; rows++)
        if (!put_row(&page, map, next, &y, rows ? limit : INFINITY)) break;
    return page_close(&page, "winners", "winners.gp", y - page.top);
}

/* The map of picked rows is no longer the report's answer, and always says so. */
static struct captions captions_of(const struct sweep_plot *plot, struct advices advices,
                                   size_t locks_in_file) {
    const char *goal = goal_in_words(advices.at[0].choice.goal, advices.at[0].rows.at[0]);
    struct captions captions = {goal, plot->view->summary,
                                "A box has a frame where no other lock may be as good."};
    struct words sentences = {0};
    if (plot->request->no_titles) words_add(&sentences, text("%s.", goal));
    if (plot->locks.count < locks_in_file)
        words_add(&sentences,
                  text("Only among %zu picked locks of %zu.", plot->locks.count, locks_in_file));
    if (plot->request->picks_threads) words_add(&sentences, "Only at the picked thread counts.");
    if (plot->locks.count == locks_in_file && !plot->request->picks_threads)
        captions.footnote = text("This is the report's answer. %s", captions.footnote);
    captions.note = words_join(sentences, " ");
    captions_take_cautions(&captions, plot->view);
    return captions;
}

void draw_winners(struct sweep_plot *plot, size_t locks_in_file) {
    if (plot->locks.count < 2) return;
    struct winner_map map = {plot, advise(plot->view, MOST_SETTINGS)};
    if (map.advices.count == 0) return;
    map.column_names = column_names(map.advices);
    map.captions = captions_of(plot, map.advices, locks_in_file);
    for (size_t next = 0, page = 0; next < map.advices.count; page++) {
        struct figure figure = draw_page(&map, &next);
        if (page == 0 && plot->view->panels.count > MOST_SETTINGS)
            figure.warning = text("the winner map shows only the first %d of %zu settings",
                                  MOST_SETTINGS, plot->view->panels.count);
        figures_add(&plot->figures, figure, page);
    }
}
