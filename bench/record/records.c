/* Feeds a stream to libcsv line by line, and recognises the header and its delimiter. */
#include "record/records.h"

#include "system/memory.h"

#include <csv.h>
#include <ctype.h>
#include <errno.h>
#include <string.h>

enum { MAX_TITLE_LINES = 50 };
static const char BYTE_ORDER_MARK[] = "\xef\xbb\xbf";

struct splitter {
    FILE *in;
    struct csv_parser parser;
    struct record record;
    record_handler *handle;
    void *context;
    struct error *error;
    bool failed, in_record;
    size_t line, offset, used;
    size_t start, end; /* These bound the unread part of `input`. */
    char input[4 * MAX_ROW_BYTES + 1];
    char store[MAX_ROW_BYTES + MAX_FIELDS];
};

static void on_field(void *field, size_t length, void *argument) {
    struct splitter *s = argument;
    if (s->failed) return;
    if (length > MAX_FIELD_BYTES) {
        fail(s->error, "a field is longer than the limit, %d bytes", MAX_FIELD_BYTES);
        s->failed = true;
    } else if (s->record.count == MAX_FIELDS || s->used + length >= sizeof s->store) {
        fail(s->error, "the row is past the limits, %d fields and %d bytes", MAX_FIELDS,
             MAX_ROW_BYTES);
        s->failed = true;
    } else {
        char *copy = s->store + s->used;
        s->record.fields[s->record.count++] = copy;
        if (length) memcpy(copy, field, length);
        copy[length] = '\0';
        s->used += length + 1;
    }
}

static void on_record(int terminator, void *argument) {
    struct splitter *s = argument;
    bool blank = s->used == s->record.count;
    if (!s->failed && !blank) s->failed = !s->handle(&s->record, s->context, s->error);
    s->record.count = s->used = 0;
    s->in_record = false;
}

static size_t line_length(const struct splitter *s) {
    const char *line = s->input + s->start;
    size_t length = strcspn(line, "\r\n");
    if (line[length] == '\r') length++;
    if (line[length] == '\n') length++;
    return length;
}

/* Lines end in LF, CRLF or CR. Returns the next one's length, and 0 at the end or at a NUL byte. */
static size_t next_line(struct splitter *s) {
    if (s->end - s->start <= MAX_ROW_BYTES + 1 && !feof(s->in)) {
        s->end -= s->start;
        memmove(s->input, s->input + s->start, s->end);
        s->start = 0;
        s->end += fread(s->input + s->end, 1, sizeof s->input - 1 - s->end, s->in);
        s->input[s->end] = '\0';
    }
    return line_length(s);
}

/* Returns the delimiter that follows or precedes the column `name` in this line, or 0. */
static char delimiter_around(const char *line, const char *name) {
    for (const char *at = strcasestr(line, name); at; at = strcasestr(at + 1, name)) {
        const char *before = at, *after = at + strlen(name);
        while (before > line && strchr("\" ", before[-1])) before--;
        after += strspn(after, "\" ");
        bool opens = before == line || strchr(",;\t", before[-1]);
        if (opens && *after && strchr(",;\t", *after)) return *after;
        if (opens && before > line && strchr("\r\n", *after)) return before[-1];
    }
    return 0;
}

/* Column names have a letter after an underscore, which few rows of values do. */
static bool may_be_header(const char *line, size_t length) {
    const char *at = memchr(line, '_', length);
    while (at) {
        at++;
        if (isalpha((unsigned char)*at)) return true;
        at = memchr(at, '_', length - (size_t)(at - line));
    }
    return false;
}

/* The header of a result file or a profile names at least two of these; no row of values does. */
static char header_delimiter(char *line, size_t length) {
    static const char *const names[] = {"ops_per_s",   "run_id",         "workload",   "cs_ns",
                                        "wait_p99_ns", "thread_time_ns", "cpu_time_ns"};
    if (!may_be_header(line, length)) return 0;
    char next = line[length], delimiter = 0;
    int found = 0;
    line[length] = '\0';
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        char around = delimiter_around(line, names[i]);
        found += around != 0;
        if (around) delimiter = around;
    }
    line[length] = next;
    return (char)(found >= 2 ? delimiter : 0);
}

static bool begin_record(struct splitter *s, char **line, size_t *length) {
    s->record.line = s->line;
    s->record.offset = s->offset;
    if (strncmp(*line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        *line += strlen(BYTE_ORDER_MARK);
        *length -= strlen(BYTE_ORDER_MARK);
    }
    char delimiter = header_delimiter(*line, *length);
    s->record.header = delimiter != 0;
    if (delimiter) {
        s->record.delimiter = delimiter;
        csv_set_delim(&s->parser, (unsigned char)delimiter);
    }
    s->in_record = s->record.delimiter && strspn(*line, " \t\r\n") < *length;
    return s->in_record;
}

static bool feed_line(struct splitter *s, char *line, size_t length) {
    if (!s->in_record && !begin_record(s, &line, &length)) return true;
    if (s->offset + length - s->record.offset > MAX_ROW_BYTES)
        return fail(s->error, "the row is longer than the limit, %d bytes; is a quote left open?",
                    MAX_ROW_BYTES);
    if (csv_parse(&s->parser, line, length, on_field, on_record, s) != length && !s->failed)
        return fail(s->error, "a quote stands in the middle of a field");
    return !s->failed;
}

/* libcsv refuses to finish inside quotes. That is a cut row if the quote opened on the last line.
 */
static bool finish(struct splitter *s) {
    if (!s->in_record) return true;
    s->record.unended = true;
    if (csv_fini(&s->parser, on_field, on_record, s) == 0) return !s->failed;
    if (s->record.line != s->line) return fail(s->error, "a quote is never closed");
    s->record.cut = true;
    return !s->failed && s->handle(&s->record, s->context, s->error);
}

static bool split(struct splitter *s) {
    for (size_t length = next_line(s); length > 0; length = next_line(s)) {
        s->line++;
        if (!s->record.delimiter && (s->line > MAX_TITLE_LINES || length > MAX_ROW_BYTES)) break;
        if (s->offset + length > MAX_FILE_BYTES)
            return fail(s->error, "the file is larger than the limit, 1 GiB");
        if (!feed_line(s, s->input + s->start, length))
            return fail_in(s->error, "line %zu", s->record.line);
        s->start += length;
        s->offset += length;
    }
    if (ferror(s->in)) return fail(s->error, "%s", strerror(errno));
    if (s->start < s->end && s->input[s->start] == '\0')
        return fail(s->error, "it holds NUL bytes, so it is not UTF-8 text; from a spreadsheet, "
                              "save it as \"CSV UTF-8\"");
    if (s->offset == 0 && s->end == 0) return fail(s->error, "the file is empty");
    if (!s->record.delimiter)
        return fail(s->error, "not a lockbench result file: no header with its columns (lock, "
                              "workload, threads, ops_per_s) or a profile's (site, acquisitions), "
                              "separated by commas, semicolons or tabs");
    if (!finish(s)) return fail_in(s->error, "line %zu", s->record.line);
    return true;
}

bool records_read(FILE *in, record_handler *handle, void *context, struct error *error) {
    struct splitter *s = pool_alloc(1, sizeof *s);
    s->in = in;
    s->handle = handle;
    s->context = context;
    s->error = error;
    csv_init(&s->parser, CSV_STRICT | CSV_STRICT_FINI);
    bool ok = split(s);
    csv_free(&s->parser);
    pool_free(s);
    return ok;
}
