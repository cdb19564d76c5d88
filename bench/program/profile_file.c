/* Writes a profile as CSV, and reads it as lockbench wrote it or as a spreadsheet saved it again.
 */
#include "program/profile.h"
#include "record/command.h"
#include "record/numbers.h"
#include "record/records.h"
#include "record/writer.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

const struct site_column_info site_columns[SITE_COLUMNS] = {
    [S_SITE] = {"site", UNIT_TEXT, true},
    [S_KIND] = {"kind", UNIT_TEXT, true},
    [S_ACQUISITIONS] = {"acquisitions", UNIT_COUNT, true},
    [S_CONTENDED] = {"contended", UNIT_COUNT, true},
    [S_WAIT] = {"wait_ns", UNIT_TIME, true},
    [S_FAILED] = {"failed", UNIT_COUNT},
    [S_LOCKS] = {"locks", UNIT_COUNT},
    [S_EFFECTIVE_LOCKS] = {"effective_locks", UNIT_REAL},
    [S_THREADS] = {"threads", UNIT_COUNT},
    [S_READ_SHARE] = {"read_share", UNIT_SHARE},
    [S_WAIT_P50] = {"wait_p50_ns", UNIT_TIME},
    [S_WAIT_P90] = {"wait_p90_ns", UNIT_TIME},
    [S_WAIT_P99] = {"wait_p99_ns", UNIT_TIME},
    [S_WAIT_MAX] = {"wait_max_ns", UNIT_TIME},
    [S_HOLD_P50] = {"hold_p50_ns", UNIT_TIME},
    [S_HOLD_P90] = {"hold_p90_ns", UNIT_TIME},
    [S_HOLD_P99] = {"hold_p99_ns", UNIT_TIME},
    [S_GAP_P50] = {"gap_p50_ns", UNIT_TIME},
    [S_GAP_P90] = {"gap_p90_ns", UNIT_TIME},
    [S_GAP_P99] = {"gap_p99_ns", UNIT_TIME},
    [S_SWAPPABLE] = {"swappable", UNIT_TEXT},
    [S_ELAPSED] = {"elapsed_ns", UNIT_TIME, true},
    [S_THREAD_TIME] = {"thread_time_ns", UNIT_TIME, true},
    [S_CPU_TIME] = {"cpu_time_ns", UNIT_TIME, true},
    [S_ALL_THREADS] = {"all_threads", UNIT_COUNT},
    [S_PROCESSES] = {"processes", UNIT_COUNT},
    [S_UNRECORDED] = {"unrecorded", UNIT_COUNT},
    [S_FORMAT] = {"profile_format", UNIT_COUNT},
    [S_LINE] = {"line", UNIT_COUNT},
    [S_OFFSET] = {"offset", UNIT_TEXT},
    [S_HOLD_QUANTILES] = {"hold_quantiles_ns", UNIT_TEXT},
    [S_GAP_QUANTILES] = {"gap_quantiles_ns", UNIT_TEXT},
    [S_HELD_BY] = {"held_by", UNIT_TEXT},
    [S_FUNCTION] = {"function", UNIT_TEXT},
    [S_FILE] = {"file", UNIT_TEXT},
    [S_MODULE] = {"module", UNIT_TEXT},
    [S_COMMAND] = {"command", UNIT_TEXT},
    [S_RUN_ID] = {"run_id", UNIT_TEXT},
    [S_COMMAND_RECORDED] = {"command_recorded", UNIT_TEXT},
    [S_RETAKES] = {"retakes", UNIT_COUNT},
    [S_EXIT_CODE] = {"exit_code", UNIT_COUNT},
    [S_LEFT_RUNNING] = {"left_running", UNIT_TEXT},
    [S_UNSEEN] = {"unseen_programs", UNIT_TEXT},
    [S_LOOKS] = {"samples", UNIT_COUNT},
    [S_MOST_THREADS] = {"most_threads", UNIT_COUNT},
    [S_RUNNABLE] = {"runnable_ns", UNIT_TIME},
    [S_IDLE] = {"idle_ns", UNIT_TIME},
    [S_BLOCKED] = {"blocked_ns", UNIT_TIME},
    [S_SLEEPS] = {"sleeps", UNIT_COUNT},
    [S_PREEMPTIONS] = {"preemptions", UNIT_COUNT},
};

static bool is_text(enum site_column column) {
    return site_columns[column].unit == UNIT_TEXT;
}

struct site site_empty(void) {
    struct site site;
    for (enum site_column column = 0; column < SITE_COLUMNS; column++)
        site.at[column] = is_text(column) ? (union value){.text = NULL} : (union value){NAN};
    return site;
}

static int worst_first(const void *first, const void *second) {
    const union value *a = ((const struct site *)first)->at, *b = ((const struct site *)second)->at;
    enum site_column key = a[S_WAIT].number != b[S_WAIT].number ? S_WAIT : S_ACQUISITIONS;
    if (a[key].number != b[key].number) return a[key].number > b[key].number ? -1 : 1;
    return strcmp(a[S_SITE].text, b[S_SITE].text);
}

void profile_sort(struct profile *profile) {
    if (profile->count) qsort(profile->at, profile->count, sizeof *profile->at, worst_first);
}

void profile_hide_arguments(struct profile *profile) {
    const char *command = profile->at[0].at[S_COMMAND].text;
    const char *recorded = profile->at[0].at[S_COMMAND_RECORDED].text;
    if (recorded && same_name(recorded, "yes")) return;
    if (command) command = command_without_arguments(command);
    for (size_t i = 0; i < profile->count; i++) profile->at[i].at[S_COMMAND].text = command;
}

void profile_write(const struct profile *profile, FILE *out) {
    for (enum site_column column = 0; column < SITE_COLUMNS; column++)
        fprintf(out, "%s%c", site_columns[column].name, column + 1 < SITE_COLUMNS ? ',' : '\n');
    for (const struct site *site = profile->at; site < profile->at + profile->count; site++) {
        for (enum site_column column = 0; column < SITE_COLUMNS; column++) {
            if (is_text(column))
                put_csv_text(out, site->at[column].text);
            else
                put_csv_number(out, site->at[column].number);
            fputc(column + 1 < SITE_COLUMNS ? ',' : '\n', out);
        }
    }
}

struct profile_reader {
    struct profile *profile;                /* NULL when only the header is wanted */
    bool has_header;                        /* a profile's, and not a result file's */
    enum site_column column_of[MAX_FIELDS]; /* SITE_COLUMNS for a field that is not ours */
    size_t fields, needed_fields;           /* in the header, and up to the last of ours */
    char mark;                              /* the decimal mark, once a value has proved it */
};

static bool read_header(struct profile_reader *reader, const struct record *record,
                        struct error *error) {
    bool seen[SITE_COLUMNS] = {false};
    reader->fields = record->count;
    for (size_t i = 0; i < record->count; i++) {
        const char *name = text_trimmed(record->fields[i]);
        enum site_column column = 0;
        while (column < SITE_COLUMNS && !same_name(site_columns[column].name, name)) column++;
        reader->column_of[i] = column;
        if (column == SITE_COLUMNS) continue;
        if (column == S_ACQUISITIONS) reader->has_header = true;
        if (seen[column]) return fail(error, "there are two columns '%s'", name);
        seen[column] = true;
        reader->needed_fields = i + 1;
    }
    for (enum site_column column = 0; column < SITE_COLUMNS; column++)
        if (site_columns[column].required && !seen[column])
            return fail(error, "it has no column '%s'", site_columns[column].name);
    return true;
}

static bool read_value(enum site_column column, const char *field, char mark, union value *value,
                       struct error *error) {
    enum unit unit = site_columns[column].unit;
    if (unit == UNIT_TEXT) {
        if (!text_is_utf8(field))
            return fail(error, "the text is not UTF-8; save the file as \"CSV UTF-8\"");
        char *copy = text("%s", field + (*field == '\'' && looks_like_formula(field)));
        value->text = column == S_KIND || column == S_SWAPPABLE ? text_lower(copy) : copy;
        return true;
    }
    enum number_result result = read_number(field, mark, &value->number);
    if (result == NUMBER_AMBIGUOUS)
        return fail(error, "'%s' is ambiguous; save the file without thousands separators", field);
    if (result == NUMBER_BAD) return fail(error, "'%s' is not a number", field);
    if (unit == UNIT_COUNT && value->number != floor(value->number))
        return fail(error, "'%s' is not a whole number", field);
    return check_range(value->number, (struct range){unit, 0, unit == UNIT_SHARE ? 1 : 1e19},
                       error);
}

static bool check_site(const struct profile *profile, const struct site *site,
                       struct error *error) {
    const union value *at = site->at;
    if (at[S_FORMAT].number > PROFILE_FORMAT && profile->count)
        return fail(error, "its format differs from the first row's; remove it if it holds totals");
    if (at[S_FORMAT].number > PROFILE_FORMAT)
        return fail(error, "profile format %g is newer than this lockbench; upgrade it",
                    at[S_FORMAT].number);
    for (enum site_column column = 0; column < SITE_COLUMNS; column++)
        if (site_columns[column].required &&
            (is_text(column) ? !at[column].text : isnan(at[column].number)))
            return fail(error, "column %s is empty", site_columns[column].name);
    if (at[S_CONTENDED].number > at[S_ACQUISITIONS].number)
        return fail(error, "more acquisitions are contended than there are");
    if (profile->count && at[S_ELAPSED].number != profile->at[0].at[S_ELAPSED].number)
        return fail(error, "the row is from another run than the first; a profile holds one run");
    return true;
}

static bool read_site(struct profile_reader *reader, const struct record *record,
                      struct error *error) {
    for (size_t i = 0; !reader->mark && i < reader->needed_fields; i++)
        if (reader->column_of[i] != SITE_COLUMNS && !is_text(reader->column_of[i]))
            reader->mark = decimal_mark_of(record->fields[i]);
    char mark = reader->mark;
    if (!mark && record->delimiter == ',') mark = '.';
    struct site site = site_empty();
    for (size_t i = 0; i < reader->needed_fields; i++) {
        enum site_column column = reader->column_of[i];
        const char *field = text_trimmed(record->fields[i]);
        if (column == SITE_COLUMNS || !*field || strcmp(field, "NA") == 0) continue;
        if (!read_value(column, field, mark, &site.at[column], error))
            return fail_in(error, "column %s", site_columns[column].name);
    }
    if (!check_site(reader->profile, &site, error)) return false;
    ARRAY_ADD(reader->profile, site);
    return true;
}

static bool read_record(const struct record *record, void *context, struct error *error) {
    struct profile_reader *reader = context;
    if (record->header) return read_header(reader, record, error);
    if (!reader->profile) return fail(error, "only the header was wanted");
    size_t filled = 0, last_filled = 0;
    for (size_t i = 0; i < record->count; i++) {
        if (!*record->fields[i]) continue;
        filled++;
        last_filled = i;
    }
    if (filled == 1 && !record->unended) return true; /* a title or a remark */
    if (record->cut || record->count < reader->needed_fields || last_filled >= reader->fields)
        return fail(error, "the row has %zu fields and the header %zu", record->count,
                    reader->fields);
    return read_site(reader, record, error);
}

bool is_profile_file(const char *path) {
    struct stat status;
    if (strcmp(path, "-") == 0) path = "/proc/self/fd/0";
    FILE *in = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rbe") : NULL;
    if (!in) return false;
    struct profile_reader reader = {0};
    struct error ignored;
    records_read(in, read_record, &reader, &ignored);
    fclose(in);
    return reader.has_header;
}

bool profile_read(const char *path, struct profile *profile, struct error *error) {
    FILE *in = strcmp(path, "-") == 0 ? stdin : fopen(path, "rbe");
    if (!in) return fail(error, "cannot read %s: %s", path, strerror(errno));
    *profile = (struct profile){0};
    struct profile_reader reader = {profile};
    bool ok = records_read(in, read_record, &reader, error);
    if (in != stdin) fclose(in);
    if (!reader.has_header && (reader.fields || strstr(error->text, "result file")))
        return fail(error, "%s is not a profile; 'lockbench profile -- COMMAND' writes one", path);
    if (!ok) return fail_in(error, "%s", path);
    if (!profile->count)
        return fail(error, "%s holds no lock site: the program took no lock that could be seen",
                    path);
    profile_sort(profile);
    return true;
}
