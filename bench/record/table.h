/* Turns CSV records into values, for any table of columns: that of a result file or a profile's.
 * It takes them as lockbench wrote them, or as a spreadsheet saved them again. */
#pragma once
#include "record/records.h"
#include "record/row.h"

/* Start from all zero. */
struct table_reader {
    const struct file_layout *layout;
    size_t column_of[MAX_FIELDS]; /* A field that is not ours has the layout's count. */
    /* The header has `fields` fields, and a row needs those up to the last of ours. */
    size_t fields, needed_fields;
    char mark;   /* This is the decimal mark, once a value has proved it. */
    void *texts; /* This tsearch tree stores each distinct text once. */
};

bool header_has_column(const struct record *header, const char *name);
bool table_read_header(struct table_reader *table, const struct file_layout *layout,
                       const struct record *header, struct error *error);
/* Returns how many of the record's fields, from that one on, are not empty. */
size_t filled_fields(const struct record *record, size_t from);
/* Fills in `values`, which start empty. `above` are those of the row before, or NULL. */
bool table_read_row(struct table_reader *table, const struct record *record,
                    const union value *above, union value *values, struct error *error);
/* The texts that were read stay valid. */
void table_close(struct table_reader *table);
