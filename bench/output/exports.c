/* Writes the cells of a run as CSV, as JSON, or in Go's benchmark format. */
#include "output/exports.h"

#include "analysis/view.h"
#include "record/notes.h"
#include "record/writer.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const unsigned OF_CELL = OF_CONTENDER | OF_SETTING | OF_DERIVED | OF_MACHINE | OF_MEASURE;

/* Returns the cell as a single row. A lower bound in any figure shows in its notes. */
static struct row summary_row(struct group cell) {
    struct row row = *cell_worst(cell);
    if (row_status(&row) != STATUS_OK) return row;
    unsigned set = cell_notes(cell);
    for (enum column column = 0; column < FILE_COLUMNS; column++) {
        if (columns[column].kind != OF_MEASURE) continue;
        struct spread spread = cell_spread(cell, column);
        row.at[column].number = spread.value;
        if (spread.lower_bound) set |= 1U << columns[column].bound_note;
    }
    row.at[C_NOTES].text = notes_text(set);
    return row;
}

static bool is_summarised(enum column column) {
    return columns[column].kind & OF_CELL || column == C_RUN_ID || column == C_STATUS ||
           column == C_NOTES;
}

void write_cells_csv(struct group all, FILE *out) {
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (is_summarised(column)) fprintf(out, "%s,", columns[column].name);
    fputs("trials,ops_per_s_min,ops_per_s_max\n", out);
    struct groups cells = cells_of(all);
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        struct row row = summary_row(*cell);
        struct spread rate = cell_spread(*cell, C_OPS_PER_S);
        for (enum column column = 0; column < FILE_COLUMNS; column++) {
            if (!is_summarised(column)) continue;
            put_csv_value(out, &columns[column], row.at[column]);
            fputc(',', out);
        }
        fprintf(out, "%zu,", cell->count);
        put_csv_number(out, rate.low);
        fputc(',', out);
        put_csv_number(out, rate.high);
        fputc('\n', out);
    }
}

json_t *json_figure(double number) {
    if (!isfinite(number)) return json_null();
    return number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                            : json_real(number);
}

json_t *json_columns(const struct row *row, unsigned kinds) {
    json_t *object = json_object();
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (columns[column].kind & kinds && row_has(row, column))
            json_object_set_new(object, columns[column].name,
                                column_is_text(column) ? json_string(row->at[column].text)
                                                       : json_figure(row->at[column].number));
    return object;
}

json_t *json_words(struct words words) {
    json_t *array = json_array();
    for (size_t i = 0; i < words.count; i++)
        json_array_append_new(array, json_string(text_printable(words.at[i])));
    return array;
}

void put_json(json_t *value, size_t flags, FILE *out) {
    json_dumpf(value, out, flags | JSON_REAL_PRECISION(9));
    json_decref(value);
}

/* It writes cell by cell, since a tree of them all would take many times the memory of the rows. */
void write_cells_json(json_t *findings, struct group all, struct words warnings, FILE *out) {
    struct groups cells = cells_of(all);
    fputc('{', out);
    put_json(findings, JSON_EMBED, out);
    fputs(",\n", out);
    fputs("\"warnings\": ", out);
    put_json(json_words(warnings), 0, out);
    const char *notice = simulation_notice(all);
    if (notice) {
        fputs(", \"simulated\": ", out);
        put_json(json_string(text_printable(notice)), JSON_ENCODE_ANY, out);
    }
    fputs(", \"cells\": [", out);
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        struct row row = summary_row(*cell);
        struct spread rate = cell_spread(*cell, C_OPS_PER_S);
        json_t *object = json_columns(&row, OF_CELL);
        json_object_update_new(
            object, json_pack("{ss? ss ss? sI so so}", "run_id", row.at[C_RUN_ID].text, "status",
                              row.at[C_STATUS].text, "notes", row.at[C_NOTES].text, "trials",
                              (json_int_t)cell->count, "ops_per_s_min", json_figure(rate.low),
                              "ops_per_s_max", json_figure(rate.high)));
        fputs(cell == cells.at ? "\n" : ",\n", out);
        put_json(object, 0, out);
    }
    fputs("\n]}\n", out);
}

/* Spaces end a name, and slashes and equals signs structure it. */
static void put_name_part(FILE *out, const char *string) {
    for (const unsigned char *at = (const unsigned char *)string; *at; at++) {
        if (isalnum(*at) || strchr("_.+-:,", *at))
            fputc(*at, out);
        else
            fprintf(out, "%%%02X", *at);
    }
}

/* A name holds every setting that matters, not just those that vary, so it is the same in any run.
 */
static void put_benchmark_name(FILE *out, const struct row *row) {
    fputs("BenchmarkLock/lock=", out);
    put_name_part(out, row->at[C_LOCK].text);
    struct keys keys = keys_without(keys_of(OF_SETTING), C_RUN);
    for (size_t i = 0; i < keys.count; i++) {
        enum column column = keys.at[i];
        if (setting_is_neutral(row, column)) continue;
        fprintf(out, "/%s=", columns[column].name);
        if (column_is_text(column))
            put_name_part(out, row->at[column].text);
        else
            put_csv_number(out, row->at[column].number);
    }
}

/* A window without operations is written as one operation, so that it is not lost. */
static void put_benchmark(FILE *out, const struct row *row, enum status status) {
    double rate = row->at[C_OPS_PER_S].number,
           ns_per_op = rate == 0 ? row->at[C_ELAPSED].number : 1e9 / rate;
    bool scored = status == STATUS_OK && !isnan(ns_per_op);
    if (!scored) fputs(status_is_failure(status) ? "--- FAIL: " : "--- SKIP: ", out);
    put_benchmark_name(out, row);
    if (scored) fprintf(out, "\t%.0f\t%.3f ns/op", fmax(1, row->at[C_OPS].number), ns_per_op);
    if (scored && row_has(row, C_CPU_PER_OP))
        fprintf(out, "\t%.3f cpu-ns/op", row->at[C_CPU_PER_OP].number);
    static const struct {
        enum column column;
        const char *unit;
    } waits[] = {
        {C_WAIT_P99, "p99-wait-ns"}, {C_WAIT_P999, "p99.9-wait-ns"}, {C_WAIT_MAX, "max-wait-ns"}};
    for (size_t i = 0; scored && i < sizeof waits / sizeof *waits; i++)
        if (row_has(row, waits[i].column) && !row_is_lower_bound(row, waits[i].column))
            fprintf(out, "\t%.0f %s", row->at[waits[i].column].number, waits[i].unit);
    fputc('\n', out);
}

void write_gobench(struct group all, FILE *out) {
    struct groups runs = group_by(all, keys_just(C_RUN));
    for (const struct group *run = runs.at; run < runs.at + runs.count; run++) {
        fprintf(out, "goos: linux\npkg: lockbench\ncpu: %s\n",
                text_printable(row_show(run->at[0], C_CPU_MODEL)));
        const char *notice = simulation_notice(*run);
        if (notice) fprintf(out, "simulated: %s\n", text_printable(notice));
        if (runs.count > 1) fprintf(out, "run: %s\n", run->at[0]->at[C_RUN].text);
        struct groups cells = cells_of(*run);
        for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
            enum status status = row_status(cell_worst(*cell));
            for (size_t i = 0; i < cell->count; i++) put_benchmark(out, cell->at[i], status);
        }
    }
}
