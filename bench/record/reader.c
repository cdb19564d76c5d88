/* Tells a result file from a profile by its header, and turns its records into rows or sites. */
#include "record/reader.h"

#include "record/site_waits.h"
#include "record/table.h"
#include "system/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

struct reader {
    struct results *results;
    const char *name;
    struct table_reader table;
    size_t title_line;       /* This stray line is allowed only if a header follows it. */
    const struct row *above; /* This is the file's latest row, or NULL. */
    /* These are the first rows of the runs in this file. */
    size_t run_rows[MAX_RUNS], runs;
    struct row empty;
};

const struct row *results_add(struct results *results, const struct row *row) {
    struct row *kept = pool_alloc(1, sizeof *kept);
    *kept = *row;
    kept->at[C_TAIL] = row->at[row_tail_column(row)];
    ARRAY_ADD(&results->rows, kept);
    return kept;
}

static bool read_header(struct reader *reader, const struct record *record, struct error *error) {
    struct results *results = reader->results;
    bool is_profile = header_has_column(record, site_columns[S_ACQUISITIONS].name) &&
                      !header_has_column(record, columns[C_WORKLOAD].name);
    if (is_profile ? results->rows.count || results->paths.count > 1 : results->is_profile)
        return fail(error, "a profile cannot be combined with other files; give it alone");
    results->is_profile = is_profile;
    reader->title_line = 0;
    return table_read_header(&reader->table, is_profile ? &PROFILE_LAYOUT : &RESULTS_LAYOUT, record,
                             error);
}

/* A profile is written at once, so a row that is cut short is an error. */
static bool read_site(struct reader *reader, const struct record *record, struct error *error) {
    struct profile *profile = &reader->results->profile;
    const union value *first = profile->count ? profile->at[0].at : NULL;
    struct site site = site_empty();
    if (filled_fields(record, 0) == 1 && !record->unended) return true; /* It is a remark. */
    if (!table_read_row(&reader->table, record, first, site.at, error)) return false;
    if (site.at[S_CONTENDED].number > site.at[S_ACQUISITIONS].number)
        return fail(error, "more acquisitions are contended than there are");
    if (first && site.at[S_ELAPSED].number != first[S_ELAPSED].number)
        return fail(error, "the row is from another run than the first; a profile holds one run");
    if (!site_waits_are_sound(&site, error)) return false;
    ARRAY_ADD(profile, site);
    return true;
}

static bool read_row(struct reader *reader, const struct record *record, struct row *row,
                     struct error *error) {
    *row = reader->empty;
    if (!table_read_row(&reader->table, record, reader->above ? reader->above->at : NULL, row->at,
                        error))
        return false;
    row->kind = row_kind_as_stored(row);
    if (row_status(row) != STATUS_OK)
        row_fail(row, row_status(row), row->at[C_NOTES].text);
    else if (!row_has(row, C_OPS_PER_S) && row->kind != ROW_EXPLORED)
        return fail(error, "the status is ok, but column ops_per_s is empty");
    return true;
}

/* One stage of a measured `choose` runs on another machine. */
static bool same_run(const struct row *a, const struct row *b) {
    static const enum column identity[] = {C_RUN_ID, C_CPU_MODEL, C_KERNEL, C_LIBC, C_VERSION};
    if (row_in_stage(a, STAGE_SIMULATION) || row_in_stage(b, STAGE_SIMULATION))
        return a->at[C_RUN_ID].text == b->at[C_RUN_ID].text;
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

/* Without a line end the last field may have lost digits. It is trusted only when it is not ours,
 * or when it is constant within a run and equal to the one above. */
static bool last_row_is_whole(struct reader *reader, const struct record *record) {
    const struct table_reader *table = &reader->table;
    if (record->cut || record->count < table->fields) return false;
    if (record->count > table->needed_fields) return true;
    enum column last = (enum column)table->column_of[record->count - 1];
    struct row row;
    struct error ignored;
    if (!read_row(reader, record, &row, &ignored)) return false;
    if (last == C_FORMAT || last == C_STATUS) return true;
    bool same_in_run = columns[last].kind & (OF_RUN | OF_MACHINE) || last == C_SIMULATED_MACHINE;
    return same_in_run && reader->above &&
           value_compare(last, row.at[last], reader->above->at[last]) == 0;
}

static bool read_record(const struct record *record, void *context, struct error *error) {
    struct reader *reader = context;
    struct results *results = reader->results;
    if (record->header) return read_header(reader, record, error);
    if (results->is_profile) return read_site(reader, record, error);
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
    if (results->rows.count == MAX_ROWS)
        return fail(error, "more rows than the limit, %d", MAX_ROWS);
    struct row row;
    if (!read_row(reader, record, &row, error) || !name_run(reader, &row, error)) return false;
    reader->above = results_add(results, &row);
    return true;
}

bool results_read_stream(struct results *results, FILE *in, const char *name, struct error *error) {
    struct reader reader = {.results = results, .name = name, .empty = row_empty()};
    results->dropped_at = 0;
    words_add(&results->paths, name);
    bool ok = records_read(in, read_record, &reader, error);
    table_close(&reader.table);
    if (ok && reader.title_line)
        words_add(&results->warnings,
                  text("%s: line %zu: ignored, as it is not a row", name, reader.title_line));
    if (!ok) return fail_in(error, "%s", name);
    if (results->is_profile && results->profile.count == 0)
        return fail(error, "%s holds no lock site: the program took no lock that could be seen",
                    name);
    profile_sort(&results->profile);
    return true;
}

bool results_read(struct results *results, const char *path, struct error *error) {
    if (strcmp(path, "-") == 0) return results_read_stream(results, stdin, "stdin", error);
    FILE *in = fopen(path, "rbe");
    if (!in) return fail(error, "cannot read %s: %s", path, strerror(errno));
    struct stat status;
    results->can_be_reread = fstat(fileno(in), &status) == 0 && S_ISREG(status.st_mode);
    if (results->can_be_reread && status.st_size > MAX_FILE_BYTES) {
        fclose(in);
        return fail(error, "%s: the file is larger than the limit, 1 GiB", path);
    }
    bool ok = results_read_stream(results, in, path, error);
    fclose(in);
    return ok;
}
