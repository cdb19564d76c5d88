/* Narrows and shortens a document until it fits a screen. */
#include "output/screen.h"

#include <string.h>

enum { FEWEST_ROWS = 8, NARROWEST_WRAP = 16, WIDEST_NOTE = 24 };

size_t document_lines(const struct document *document) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    write_terminal(document, buffer.out);
    return words_split(text_buffer_close(&buffer), '\n').count - 1;
}

/* Returns the screen column at which the table's last column starts. */
static size_t last_column_start(const struct table *table) {
    size_t start = 2;
    for (size_t column = 0; column + 1 < table->at[0].cells.count; column++)
        start += table_column_width(table, column) + 2;
    return start;
}

static void drop_expendable_columns(struct table *table) {
    struct words titles = words_split(table->expendable ? table->expendable : "", ',');
    for (size_t i = 0; i < titles.count; i++) {
        struct words header = table->at[0].cells;
        size_t last = table_column_width(table, header.count - 1), column = header.count;
        if (last_column_start(table) + (last < WIDEST_NOTE ? last : WIDEST_NOTE) <= TERMINAL_WIDTH)
            return;
        while (column > 0 && strcmp(header.at[column - 1], titles.at[i]) != 0) column--;
        if (column > 0) table_drop_column(table, column - 1);
    }
}

static void wrap_last_column(struct table *table) {
    size_t start = last_column_start(table), last = table->at[0].cells.count - 1;
    if (table->alignment[last] != 'l' || start + NARROWEST_WRAP > TERMINAL_WIDTH) return;
    for (struct line *line = table->at; line < table->at + table->count; line++) {
        struct words pieces = wrapped_lines(line->cells.at[last], TERMINAL_WIDTH - start);
        line->cells.at[last] = pieces.at[0];
        for (size_t i = 1; i < pieces.count; i++)
            words_add(&line->more, text("%*s%s", (int)start, "", pieces.at[i]));
    }
}

static struct table *longest_table(struct document *document) {
    struct table *longest = NULL;
    for (struct block *block = document->at; block < document->at + document->count; block++)
        if (block->kind == TABLE && (!longest || block->table.count > longest->count))
            longest = &block->table;
    return longest;
}

/* Returns how many rows it took out, to save `lines` lines. */
static size_t drop_rows(struct table *table, size_t lines) {
    size_t dropped = 0, saved = 0;
    for (enum tone most = TONE_PLAIN; most <= TONE_BAD; most++)
        for (size_t i = table->count - 1; i > 1 && saved < lines && table->count > FEWEST_ROWS;
             i--) {
            bool heads_others =
                i + 1 < table->count && *table->at[i].cells.at[0] && !*table->at[i + 1].cells.at[0];
            if (table->at[i].tone > most || heads_others) continue;
            saved += 1 + table->at[i].more.count;
            memmove(table->at + i, table->at + i + 1, (--table->count - i) * sizeof *table->at);
            dropped++;
        }
    return dropped;
}

/* Takes the last item off the longest list, which keeps at least its first. */
static bool drop_item(struct document *document) {
    size_t last = 0, longest = 1;
    for (size_t i = 0, length = 0; i < document->count; i++) {
        length = document->at[i].kind == ITEM ? length + 1 : 0;
        if (length <= longest) continue;
        longest = length;
        last = i;
    }
    if (last == 0) return false;
    memmove(document->at + last, document->at + last + 1,
            (--document->count - last) * sizeof *document->at);
    return true;
}

void document_fit_screen(struct document *document) {
    enum { MOST_LINES = SCREEN_LINES - 2 }; /* The other two say what is left out. */
    for (struct block *block = document->at; block < document->at + document->count; block++) {
        if (block->kind != TABLE) continue;
        drop_expendable_columns(&block->table);
        wrap_last_column(&block->table);
        for (size_t i = 0; i < block->table.count; i++) block->table.at[i].starts_group = false;
    }
    size_t lines = document_lines(document), rows = 0, items = 0;
    if (lines <= SCREEN_LINES) return;
    struct table *table = longest_table(document);
    if (table) rows = drop_rows(table, lines - MOST_LINES);
    while (document_lines(document) > MOST_LINES && drop_item(document)) items++;
    struct words parts = {0};
    if (rows) words_add(&parts, text_counted(rows, "more row"));
    if (items) words_add(&parts, text_counted(items, "more remark"));
    if (parts.count)
        document_add(document, PARAGRAPH, text("--all shows %s.", words_in_prose(parts, 2)));
}
