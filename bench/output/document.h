/* A document is a report before it has a format. Every string in it is plain text; each format
 * escapes it. */
#pragma once
#include "system/text.h"

enum { TERMINAL_WIDTH = 100 };

/* Each is more urgent than those before it. */
enum tone { TONE_PLAIN, TONE_GOOD, TONE_DOUBTFUL, TONE_BAD };

struct line {
    struct words cells;
    enum tone tone;
    bool starts_group;
    struct words more; /* A terminal shows these lines under it, as the rest of its last cell. */
};

/* The first line is the header. Columns in which no line has a value are left out. */
struct table {
    ARRAY_OF(struct line);
    const char *alignment; /* It has an 'l' or an 'r' for each column. */
    /* These titles, which commas separate, are those to leave out in turn where space is short. */
    const char *expendable;
};

enum block_kind { TITLE, HEADING, PARAGRAPH, ITEM, COMMAND, TABLE, FIGURE };

struct block {
    enum block_kind kind;
    const char *text; /* For a figure, this is the caption. */
    struct table table;
    const char *svg;
    bool folded;     /* The figure opens on a click. */
    bool is_verdict; /* Markdown starts with it, since a CI summary is read from the top. */
};

struct document {
    ARRAY_OF(struct block);
};

void table_column(struct table *table, const char *title, char alignment);
/* Adds a column for each of the titles, which commas separate. */
void table_columns(struct table *table, const char *titles, char alignment);
void table_drop_column(struct table *table, size_t column);
/* Returns its width on a terminal. */
size_t table_column_width(const struct table *table, size_t column);
/* The line is valid until the next is added. */
struct line *table_line(struct table *table);
/* Adds cells to a line. None may be NULL. */
#define LINE_ADD(line, ...)                                                                        \
    words_add_all(&(line)->cells, words_of((const char *[]){__VA_ARGS__, NULL}))

struct block *document_add(struct document *document, enum block_kind kind, const char *string);
void document_add_table(struct document *document, struct table table);
/* Adds a heading and a list, or nothing when there are no items. */
void document_add_list(struct document *document, const char *heading, struct words items);

/* Breaks a text between words. There is always at least one line. */
struct words wrapped_lines(const char *string, size_t width);
/* Writes such lines, with `first` ahead of the first and `later` ahead of the others. */
void put_wrapped(FILE *out, const char *string, const char *first, const char *later);
void write_terminal(const struct document *document, FILE *out);
void write_markdown(const struct document *document, FILE *out);
void write_html(const struct document *document, FILE *out);
/* Writes a string as the content of an HTML or XML element or attribute. */
void put_markup_text(FILE *out, const char *string);
