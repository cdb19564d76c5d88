/* Builds a document from blocks, and drops the empty columns of its tables. */
#include "output/document.h"

#include "system/memory.h"

#include <string.h>

struct line *table_line(struct table *table) {
    ARRAY_ADD(table, (struct line){0});
    return &table->at[table->count - 1];
}

void table_column(struct table *table, const char *title, char alignment) {
    if (table->count == 0) table_line(table);
    words_add(&table->at[0].cells, title);
    table->alignment = text("%s%c", table->alignment ? table->alignment : "", alignment);
}

void table_columns(struct table *table, const char *titles, char alignment) {
    struct words split = words_split(titles, ',');
    for (size_t i = 0; i < split.count; i++) table_column(table, split.at[i], alignment);
}

struct block *document_add(struct document *document, enum block_kind kind, const char *string) {
    ARRAY_ADD(document, (struct block){.kind = kind, .text = string});
    return &document->at[document->count - 1];
}

void document_add_list(struct document *document, const char *heading, struct words items) {
    if (items.count) document_add(document, HEADING, heading);
    for (size_t i = 0; i < items.count; i++) document_add(document, ITEM, items.at[i]);
}

static bool column_has_value(const struct table *table, size_t column) {
    for (size_t i = 1; i < table->count; i++) {
        const char *cell = table->at[i].cells.at[column];
        if (*cell && strcmp(cell, "-") != 0) return true;
    }
    return false;
}

void table_drop_column(struct table *table, size_t column) {
    for (struct line *line = table->at; line < table->at + table->count; line++) {
        const char **cell = line->cells.at + column;
        memmove(cell, cell + 1, (--line->cells.count - column) * sizeof *cell);
    }
    table->alignment = text("%.*s%s", (int)column, table->alignment, table->alignment + column + 1);
}

void document_add_table(struct document *document, struct table table) {
    if (table.count < 2) return;
    for (size_t column = strlen(table.alignment); column-- > 0;)
        if (!column_has_value(&table, column)) table_drop_column(&table, column);
    document_add(document, TABLE, NULL)->table = table;
}
