/* Writes a document as aligned text, in colour on a terminal. */
#include "output/document.h"
#include "system/memory.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { WIDEST_ALIGNED = 60 };

static const char *const BOLD = "\033[1m", *const RESET = "\033[0m";
static const char *const tone_colours[] = {[TONE_PLAIN] = "",
                                           [TONE_GOOD] = "\033[32m",
                                           [TONE_DOUBTFUL] = "\033[33m",
                                           [TONE_BAD] = "\033[31m"};

struct words wrapped_lines(const char *string, size_t width) {
    struct words lines = {0};
    size_t used = 0;
    for (char *rest = text("%s", text_printable(string)); rest;) {
        char *word = strsep(&rest, " ");
        bool continues = used && used + text_width(word) <= width;
        used = (continues ? used : 0) + text_width(word) + 1;
        if (continues)
            word[-1] = ' ';
        else
            words_add(&lines, word);
    }
    return lines;
}

void put_wrapped(FILE *out, const char *string, const char *first, const char *later) {
    size_t indent = strlen(later) < WIDEST_ALIGNED ? strlen(later) : WIDEST_ALIGNED;
    struct words lines = wrapped_lines(string, TERMINAL_WIDTH - indent);
    for (size_t i = 0; i < lines.count; i++) fprintf(out, "%s%s\n", i ? later : first, lines.at[i]);
}

size_t table_column_width(const struct table *table, size_t column) {
    size_t widest = 0;
    for (const struct line *line = table->at; line < table->at + table->count; line++) {
        size_t width = text_width(line->cells.at[column]);
        if (width > WIDEST_ALIGNED && column + 1 < line->cells.count) continue;
        if (width > widest) widest = width;
    }
    return widest;
}

/* Spaces are written only before a cell that has text, so that no line ends in them. */
static void put_line(FILE *out, const struct table *table, struct words cells,
                     const size_t *widths) {
    int pending_spaces = 2;
    for (size_t i = 0; i < cells.count; i++) {
        const char *cell = text_printable(cells.at[i]);
        size_t width = text_width(cell);
        int gap = width < widths[i] ? (int)(widths[i] - width) : 0;
        bool right = table->alignment[i] == 'r';
        if (right) pending_spaces += gap;
        if (*cell) {
            fprintf(out, "%*s%s", pending_spaces, "", cell);
            pending_spaces = 0;
        }
        if (!right) pending_spaces += gap;
        pending_spaces += 2;
    }
}

static void put_table(FILE *out, const struct table *table, bool colour) {
    size_t *widths = pool_alloc(table->at[0].cells.count, sizeof *widths);
    for (size_t i = 0; i < table->at[0].cells.count; i++) widths[i] = table_column_width(table, i);
    for (size_t i = 0; i < table->count; i++) {
        const struct line *line = &table->at[i];
        if (line->starts_group && i > 1 && !line[-1].starts_group) fputc('\n', out);
        if (colour) fputs(i == 0 ? BOLD : tone_colours[line->tone], out);
        put_line(out, table, line->cells, widths);
        for (size_t n = 0; n < line->more.count; n++) fprintf(out, "\n%s", line->more.at[n]);
        fprintf(out, "%s\n", colour ? RESET : "");
    }
}

static bool is_heading(const struct block *block) {
    return block->kind == TITLE || block->kind == HEADING;
}

void write_terminal(const struct document *document, FILE *out) {
    const char *no_colour = getenv("NO_COLOR");
    bool colour = isatty(fileno(out)) && !(no_colour && *no_colour);
    for (size_t i = 0; i < document->count; i++) {
        const struct block *block = &document->at[i];
        bool attached = i == 0 || is_heading(&block[-1]) || block->kind == COMMAND ||
                        (block->kind == ITEM && block[-1].kind != TABLE);
        if (i > 0 && (is_heading(block) || !attached)) fputc('\n', out);
        switch (block->kind) {
        case TITLE:
        case HEADING:
            fprintf(out, "%s%s%s\n", colour ? BOLD : "", text_printable(block->text),
                    colour ? RESET : "");
            break;
        case PARAGRAPH: put_wrapped(out, block->text, "", ""); break;
        case ITEM: put_wrapped(out, block->text, "  - ", "    "); break;
        case COMMAND: fprintf(out, "  %s\n", text_printable(block->text)); break;
        case TABLE: put_table(out, &block->table, colour); break;
        case FIGURE: break;
        }
    }
}
