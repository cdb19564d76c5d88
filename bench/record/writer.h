/* Writes a result file, a whole row at a time, so that it is valid whenever the program ends. */
#pragma once
#include "record/row.h"

#include <stdio.h>
#include <sys/types.h>

enum writer_mode { WRITE_NEW, WRITE_REPLACE, WRITE_APPEND };

struct writer {
    const char *path; /* "-" stands for stdout. */
    int fd;
    bool regular; /* It is a file, and not a pipe or a device. */
};

/* Opens the file, locks it against a second lockbench, and writes the header if it is empty. */
bool writer_open(struct writer *writer, const char *path, enum writer_mode mode,
                 struct error *error);
bool writer_add(struct writer *writer, const struct row *row, struct error *error);
/* Appends text as it is, such as a second header. */
bool writer_add_text(struct writer *writer, const char *string, struct error *error);
/* Cuts the file to `size` bytes, to drop a row that was left unfinished. */
bool writer_cut(struct writer *writer, off_t size, struct error *error);
bool writer_close(struct writer *writer, struct error *error);

/* Returns the header line, with its line end. */
const char *header_line(const struct file_layout *layout);
/* Writes one CSV field. A text that a spreadsheet would run as a formula gets an apostrophe in
 * front. */
void put_csv_text(FILE *out, const char *string);
void put_csv_number(FILE *out, double number);
void put_csv_value(FILE *out, const struct column_info *column, union value value);
void put_csv_row(FILE *out, const struct file_layout *layout, const union value *values);
/* Gives the row the values that a reader will find. */
void row_round_as_stored(struct row *row);
/* Says whether a text needs that apostrophe. */
bool looks_like_formula(const char *string);
