/* Makes a result file that was interrupted ready for more rows. */
#pragma once
#include "record/reader.h"
#include "record/writer.h"

/* This says how a result file ends, which decides what must happen before a row is appended. */
struct file_end {
    size_t kept_size;        /* This covers all but a last row that was cut short. */
    bool has_open_remark;    /* The last line is no row, and lacks its line end. */
    bool has_other_header;   /* The last header is not the one that we write. */
    bool has_closing_remark; /* The last whole line is no row. */
};

/* This changes nothing in the file, and the next one does. */
bool results_read_for_appending(struct results *results, const char *path, struct file_end *end,
                                struct error *error);
bool writer_prepare_for_rows(struct writer *writer, struct file_end end, struct error *error);
