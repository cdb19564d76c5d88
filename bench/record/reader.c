/* Turns the records of a result file into rows, and checks every value against the column table. */
#include "record/reader.h"

#include "record/command.h"
#include "record/numbers.h"
#include "record/records.h"
#include "record/writer.h"
#include "system/memory.h"

#include <errno.h>
#include <math.h>
#include <search.h>
#include <string.h>
#include <sys/stat.h>

struct reader {
    struct results *results;
    const char *name;
    enum column column_of[MAX_FIELDS]; /* A field that is not ours has COLUMNS. */
    /* The header has `fields` fields, and a row needs those up to the last of ours. */
    size_t fields, needed_fields;
    char mark;         /* This is the decimal mark, once a value has proved it. */
    size_t title_line; /* This stray line is allowed only if a header follows it. */
    size_t first_row;
    /* These are the first rows of the runs in this file. */
    size_t run_rows[MAX_RUNS], runs;
    /* A digest is slow on purpose, so each is computed once. */
    struct {
        const char *stored, *shown;
    } commands[MAX_RUNS];
    size_t command_count;
    struct row empty;
    void *texts; /* This tsearch tree stores each distinct text once. */
};

const struct row *results_add(struct results *results, const struct row *row) {
    struct row *kept = pool_alloc(1, sizeof *kept);
    *kept = *row;
    kept->at[C_TAIL] = row->at[row_tail_column(row)];
    ARRAY_ADD(&results->rows, kept);
    return kept;
}

static const struct row *previous_row(const struct reader *reader) {
    const struct results *results = reader->results;
    return results->rows.count > reader->first_row ? results->rows.at[results->rows.count - 1]
                                                   : &reader->empty;
}

static bool read_header(struct reader *reader, const struct record *record, struct error *error) {
    bool seen[COLUMNS + 1] = {false};
    reader->fields = record->count;
    reader->mark = 0;
    reader->title_line = 0;
    for (size_t i = 0; i < record->count; i++) {
        enum column column = column_named(text_trimmed(record->fields[i]));
        reader->column_of[i] = column;
        if (column == COLUMNS) continue;
        if (seen[column]) return fail(error, "there are two columns '%s'", columns[column].name);
        seen[column] = true;
        reader->needed_fields = i + 1;
    }
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if ((columns[column].required || columns[column].in_every_header) && !seen[column])
            return fail(error, "not a lockbench result file: it has no column '%s'",
                        columns[column].name);
    }
    return true;
}

static int by_text(const void *a, const void *b) {
    return strcmp(a, b);
}

static bool read_choice(enum column column, const char *field, union value *value,
                        struct error *error) {
    for (const char *const *choice = columns[column].choices; *choice; choice++) {
        if (!same_name(*choice, field)) continue;
        value->text = *choice;
        return true;
    }
    return fail(error, "'%s' is not one of %s", field,
                words_join(words_of(columns[column].choices), ", "));
}

static bool read_text(struct reader *reader, enum column column, char *field, union value *value,
                      struct error *error) {
    if (*field == '\'' && looks_like_formula(field)) field++;
    if (column == C_WORKLOAD || column == C_PLACEMENT) text_lower(field);
    *value = previous_row(reader)->at[column];
    if (value->text && strcmp(value->text, field) == 0) return true;
    if (columns[column].choices) return read_choice(column, field, value, error);
    const char **known = tfind(field, &reader->texts, by_text);
    if (!known && !text_is_utf8(field))
        return fail(error, "the text is not UTF-8; from a spreadsheet, save it as \"CSV UTF-8\"");
    if (!known) known = tsearch(text("%s", field), &reader->texts, by_text);
    if (!known) out_of_memory();
    value->text = *known;
    return true;
}

static bool read_quantity(char mark, enum column column, const char *field, double *value,
                          struct error *error) {
    struct range range = columns[column].range;
    enum number_result result = read_number(field, mark, value);
    if (result == NUMBER_AMBIGUOUS)
        return fail(error,
                    "'%s' could be a fraction or thousands, and no other value tells; "
                    "save the file without thousands separators",
                    field);
    if (result == NUMBER_BAD && decimal_mark_of(field) && decimal_mark_of(field) != mark)
        return fail(error, "'%s' does not fit the file's decimal mark, '%c'", field, mark);
    if (result == NUMBER_BAD) return fail(error, "'%s' is not a finite number", field);
    if (*value < 0) return fail(error, "'%s' is negative", field);
    if (range.unit == UNIT_COUNT && *value != floor(*value))
        return fail(error, "'%s' is not a whole number", field);
    if (range.max == 0) range.max = 1e18;
    return check_range(*value, range, error);
}

static bool is_number_field(const struct reader *reader, size_t field) {
    return reader->column_of[field] != COLUMNS && !column_is_text(reader->column_of[field]);
}

/* Commas between fields make the point the default. Elsewhere only the values can tell. */
static char decimal_mark(struct reader *reader, const struct record *record) {
    for (size_t i = 0; !reader->mark && i < reader->needed_fields; i++)
        if (is_number_field(reader, i)) reader->mark = decimal_mark_of(record->fields[i]);
    if (!reader->mark && record->delimiter == ',') return '.';
    return reader->mark;
}

/* This is checked first, because a newer format may spell the other columns differently. */
static bool check_format(const struct reader *reader, const struct record *record, char mark,
                         struct error *error) {
    size_t field = 0;
    while (reader->column_of[field] != C_FORMAT) field++;
    double format = 0;
    if (read_number(record->fields[field], mark, &format) != NUMBER_OK || format <= FORMAT_VERSION)
        return true;
    return fail(error, "format %g is newer than this lockbench, which reads format %d; upgrade it",
                format, FORMAT_VERSION);
}

static bool check_complete(struct row *row, struct error *error) {
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (columns[column].required && !row_has(row, column))
            return fail(error, "column %s is empty", columns[column].name);
    row->kind = row_kind_as_stored(row);
    /* A file from before this column had no neighbours, and its cells must match those of newer
     * files. */
    bool is_workload = row->kind == ROW_MEASURED || row->kind == ROW_SIMULATED;
    if (is_workload && !row_has(row, C_NEIGHBOURS)) row->at[C_NEIGHBOURS].number = 0;
    if (row_status(row) != STATUS_OK)
        row_fail(row, row_status(row), row->at[C_NOTES].text);
    else if (!row_has(row, C_OPS_PER_S) && row->kind != ROW_EXPLORED)
        return fail(error, "the status is ok, but column ops_per_s is empty");
    return true;
}

/* R writes NA for an empty field. */
static bool is_empty(enum column column, const char *field) {
    return !*field || (*field == 'N' && column != C_LOCK && strcmp(field, "NA") == 0);
}

static bool read_fields(struct reader *reader, const struct record *record, struct row *row,
                        struct error *error) {
    char mark = decimal_mark(reader, record);
    if (!check_format(reader, record, mark, error)) return false;
    for (size_t i = 0; i < reader->needed_fields; i++) {
        enum column column = reader->column_of[i];
        char *field = record->fields[i];
        if (column == COLUMNS || is_empty(column, field)) continue;
        union value *value = &row->at[column];
        bool ok = column_is_text(column)
                      ? read_text(reader, column, field, value, error)
                      : read_quantity(mark, column, field, &value->number, error);
        if (!ok) return fail_in(error, "column %s", columns[column].name);
    }
    return check_complete(row, error);
}

static bool same_run(const struct row *a, const struct row *b) {
    static const enum column identity[] = {C_RUN_ID, C_CPU_MODEL, C_KERNEL, C_LIBC, C_VERSION};
    for (size_t i = 0; i < sizeof identity / sizeof *identity; i++)
        if (a->at[identity[i]].text != b->at[identity[i]].text) return false;
    return true;
}

static bool name_run(struct reader *reader, struct row *row, struct error *error) {
    struct results *results = reader->results;
    for (size_t i = reader->runs; i-- > 0;) {
        const struct row *first = results->rows.at[reader->run_rows[i]];
        row->at[C_RUN] = first->at[C_RUN];
        if (same_run(first, row)) return true;
    }
    if (results->runs == MAX_RUNS) return fail(error, "more runs than the limit, %d", MAX_RUNS);
    reader->run_rows[reader->runs++] = results->rows.count;
    row->at[C_RUN].text = text("%zu: %s", ++results->runs, text_printable(basename(reader->name)));
    return true;
}

static bool hide_arguments(struct reader *reader, struct row *row, struct error *error) {
    const char *stored = row->at[C_COMMAND].text;
    if (!stored || reader->results->keeps_arguments || row_says(row, C_COMMAND_RECORDED, "yes"))
        return true;
    size_t i = 0;
    while (i < reader->command_count && strcmp(reader->commands[i].stored, stored) != 0) i++;
    if (i == MAX_RUNS) return fail(error, "more commands than the limit, %d", MAX_RUNS);
    if (i == reader->command_count) {
        reader->commands[reader->command_count++].stored = stored;
        reader->commands[i].shown = command_without_arguments(stored);
    }
    row->at[C_COMMAND].text = reader->commands[i].shown;
    return true;
}

/* Without a line end the last field may have lost digits. It is trusted only when it is not ours,
 * or when it is constant within a run and equal to the one above. */
static bool last_row_is_whole(struct reader *reader, const struct record *record) {
    if (record->cut || record->count < reader->fields) return false;
    if (record->count > reader->needed_fields) return true;
    enum column last = reader->column_of[record->count - 1];
    struct row row = reader->empty;
    struct error ignored;
    if (!read_fields(reader, record, &row, &ignored)) return false;
    if (last == C_FORMAT || last == C_STATUS) return true;
    bool same_in_run = columns[last].kind & (OF_RUN | OF_MACHINE) || last == C_SIMULATED_MACHINE;
    const struct row *above = previous_row(reader);
    return same_in_run && above != &reader->empty &&
           value_compare(last, row.at[last], above->at[last]) == 0;
}

static size_t filled_fields(const struct record *record, size_t from) {
    size_t filled = 0;
    for (size_t i = from; i < record->count; i++) filled += *record->fields[i] != '\0';
    return filled;
}

static bool read_record(const struct record *record, void *context, struct error *error) {
    struct reader *reader = context;
    struct results *results = reader->results;
    if (record->header) return read_header(reader, record, error);
    if (record->unended && !last_row_is_whole(reader, record)) {
        results->dropped_at = record->offset;
        words_add(&results->warnings,
                  text("%s: line %zu: dropped the last row, which is cut short or lacks its line "
                       "end",
                       reader->name, record->line));
        return true;
    }
    if (filled_fields(record, 0) == 1) {
        if (!reader->title_line) reader->title_line = record->line;
        return true;
    }
    if (reader->title_line)
        return fail(error, "line %zu, above it, is neither a row nor a title over a header",
                    reader->title_line);
    if (record->count < reader->needed_fields || filled_fields(record, reader->fields) > 0)
        return fail(error, "the row has %zu fields and the header %zu", record->count,
                    reader->fields);
    if (results->rows.count == MAX_ROWS)
        return fail(error, "more rows than the limit, %d", MAX_ROWS);
    struct row row = reader->empty;
    if (!read_fields(reader, record, &row, error) || !name_run(reader, &row, error) ||
        !hide_arguments(reader, &row, error))
        return false;
    results_add(results, &row);
    return true;
}

static void keep_text(void *unused) {}

bool results_read_stream(struct results *results, FILE *in, const char *name, struct error *error) {
    struct reader reader = {
        .results = results, .name = name, .first_row = results->rows.count, .empty = row_empty()};
    results->dropped_at = 0;
    words_add(&results->paths, name);
    bool ok = records_read(in, read_record, &reader, error);
    tdestroy(reader.texts, keep_text);
    if (ok && reader.title_line)
        words_add(&results->warnings,
                  text("%s: line %zu: ignored, as it is not a row", name, reader.title_line));
    if (!ok) return fail_in(error, "%s", name);
    return true;
}

bool results_read(struct results *results, const char *path, struct error *error) {
    if (strcmp(path, "-") == 0) return results_read_stream(results, stdin, "stdin", error);
    FILE *in = fopen(path, "rbe");
    if (!in) return fail(error, "cannot read %s: %s", path, strerror(errno));
    struct stat status;
    if (fstat(fileno(in), &status) == 0 && status.st_size > MAX_FILE_BYTES) {
        fclose(in);
        return fail(error, "%s: the file is larger than the limit, 1 GiB", path);
    }
    bool ok = results_read_stream(results, in, path, error);
    fclose(in);
    return ok;
}
