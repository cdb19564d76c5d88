/* Matches a header's fields with columns, and checks every value against its column. */
#include "record/table.h"

#include "record/numbers.h"
#include "record/writer.h"
#include "system/memory.h"

#include <math.h>
#include <search.h>
#include <string.h>

bool header_has_column(const struct record *header, const char *name) {
    for (size_t i = 0; i < header->count; i++)
        if (same_name(text_trimmed(header->fields[i]), name)) return true;
    return false;
}

bool table_read_header(struct table_reader *table, const struct file_layout *layout,
                       const struct record *header, struct error *error) {
    *table = (struct table_reader){layout, .fields = header->count, .texts = table->texts};
    for (size_t i = 0; i < header->count; i++) table->column_of[i] = layout->count;
    for (size_t column = 0; column < layout->count; column++) {
        const struct column_info *info = &layout->columns[column];
        bool seen = false;
        for (size_t i = 0; i < header->count; i++) {
            if (!same_name(text_trimmed(header->fields[i]), info->name)) continue;
            if (seen) return fail(error, "there are two columns '%s'", info->name);
            seen = true;
            table->column_of[i] = column;
            if (i >= table->needed_fields) table->needed_fields = i + 1;
        }
        if ((info->required || info->in_every_header) && !seen)
            return fail(error, "not a lockbench %s: it has no column '%s'", layout->name,
                        info->name);
    }
    return true;
}

/* Returns NULL for a field that is not ours. */
static const struct column_info *column_at(const struct table_reader *table, size_t field) {
    size_t column = table->column_of[field];
    return column < table->layout->count ? &table->layout->columns[column] : NULL;
}

static int by_text(const void *a, const void *b) {
    return strcmp(a, b);
}

static bool read_choice(const char *const *choices, const char *field, union value *value,
                        struct error *error) {
    for (const char *const *choice = choices; *choice; choice++) {
        if (!same_name(*choice, field)) continue;
        value->text = *choice;
        return true;
    }
    return fail(error, "'%s' is not one of %s", field, words_join(words_of(choices), ", "));
}

/* `value` comes in as the one above it, which it mostly equals. */
static bool read_text(struct table_reader *table, const struct column_info *column, char *field,
                      union value *value, struct error *error) {
    if (*field == '\'' && looks_like_formula(field)) field++;
    if (column->any_case) text_lower(field);
    if (value->text && strcmp(value->text, field) == 0) return true;
    if (column->choices) return read_choice(column->choices, field, value, error);
    const char **known = tfind(field, &table->texts, by_text);
    if (!known && !text_is_utf8(field))
        return fail(error, "the text is not UTF-8; from a spreadsheet, save it as \"CSV UTF-8\"");
    if (!known) known = tsearch(text("%s", field), &table->texts, by_text);
    if (!known) out_of_memory();
    value->text = *known;
    return true;
}

static bool read_quantity(char mark, struct range range, const char *field, double *value,
                          struct error *error) {
    enum number_result result = read_number(field, mark, value);
    if (result == NUMBER_AMBIGUOUS)
        return fail(error,
                    "'%s' could be a fraction or thousands, and no other value tells; "
                    "save the file without thousands separators",
                    field);
    if (result == NUMBER_BAD && decimal_mark_of(field) && decimal_mark_of(field) != mark)
        return fail(error, "'%s' does not fit the file's decimal mark, '%c'", field, mark);
    if (result == NUMBER_BAD) return fail(error, "'%s' is not a number", field);
    if (*value < 0) return fail(error, "'%s' is negative", field);
    if (range.unit == UNIT_COUNT && *value != floor(*value))
        return fail(error, "'%s' is not a whole number", field);
    if (range.max == 0) range.max = 1e18;
    return check_range(*value, range, error);
}

/* Commas between fields make the point the default. Elsewhere only the values can tell. */
static char decimal_mark(struct table_reader *table, const struct record *record) {
    for (size_t i = 0; !table->mark && i < table->needed_fields; i++)
        if (column_at(table, i) && !holds_text(column_at(table, i)))
            table->mark = decimal_mark_of(record->fields[i]);
    if (!table->mark && record->delimiter == ',') return '.';
    return table->mark;
}

/* This is checked first, because a newer format may spell the other columns differently. */
static bool check_format(const struct table_reader *table, const struct record *record, char mark,
                         bool has_rows, struct error *error) {
    const struct file_layout *layout = table->layout;
    for (size_t i = 0; i < table->needed_fields; i++) {
        double format = 0;
        if (table->column_of[i] != layout->format_column ||
            read_number(record->fields[i], mark, &format) != NUMBER_OK || format <= layout->format)
            continue;
        return fail(error,
                    "format %g is newer than this lockbench, which reads format %d; upgrade it%s",
                    format, layout->format,
                    has_rows ? ", or check this row and remove it if it holds totals" : "");
    }
    return true;
}

/* R writes NA for an empty field. */
static bool is_empty(const struct column_info *column, const char *field) {
    return !*field || (*field == 'N' && column != &columns[C_LOCK] && strcmp(field, "NA") == 0);
}

size_t filled_fields(const struct record *record, size_t from) {
    size_t filled = 0;
    for (size_t i = from; i < record->count; i++) filled += *record->fields[i] != '\0';
    return filled;
}

bool table_read_row(struct table_reader *table, const struct record *record,
                    const union value *above, union value *values, struct error *error) {
    const struct file_layout *layout = table->layout;
    if (record->cut || record->count < table->needed_fields || filled_fields(record, table->fields))
        return fail(error, "the row has %zu fields and the header %zu", record->count,
                    table->fields);
    char mark = decimal_mark(table, record);
    if (!check_format(table, record, mark, above != NULL, error)) return false;
    for (size_t i = 0; i < table->needed_fields; i++) {
        if (table->column_of[i] >= layout->count) continue;
        const struct column_info *column = &layout->columns[table->column_of[i]];
        char *field = record->fields[i];
        if (column->any_case || !holds_text(column)) field = text_trimmed(field);
        if (is_empty(column, field)) continue;
        union value *value = &values[table->column_of[i]];
        if (above) *value = above[table->column_of[i]];
        bool ok = holds_text(column)
                      ? read_text(table, column, field, value, error)
                      : read_quantity(mark, column->range, field, &value->number, error);
        if (!ok) return fail_in(error, "column %s", column->name);
    }
    for (size_t i = 0; i < layout->count; i++)
        if (layout->columns[i].required && value_is_empty(&layout->columns[i], values[i]))
            return fail(error, "column %s is empty", layout->columns[i].name);
    return true;
}

static void keep_text(void *unused) {}

void table_close(struct table_reader *table) {
    tdestroy(table->texts, keep_text);
}
