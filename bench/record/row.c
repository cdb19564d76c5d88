/* Reads, compares and shows the values of a row. */
#include "record/row.h"

#include "system/text.h"

#include <math.h>
#include <string.h>

union value value_empty(const struct column_info *column) {
    return holds_text(column) ? (union value){.text = NULL} : (union value){NAN};
}

bool value_is_empty(const struct column_info *column, union value value) {
    return holds_text(column) ? value.text == NULL : isnan(value.number);
}

struct row row_empty(void) {
    struct row row = {.kind = ROW_MEASURED};
    for (enum column column = 0; column < COLUMNS; column++)
        row.at[column] = value_empty(&columns[column]);
    return row;
}

static const char *const workloads_of_kind[] = {
    [ROW_EXPLORED] = "explore", [ROW_PROGRAM] = "program"};

struct row row_of_kind(enum row_kind kind) {
    struct row row = row_empty();
    row.kind = kind;
    row.at[C_WORKLOAD].text = workloads_of_kind[kind];
    return row;
}

enum row_kind row_kind_as_stored(const struct row *row) {
    if (row_says(row, C_WORKLOAD, workloads_of_kind[ROW_EXPLORED])) return ROW_EXPLORED;
    if (row_says(row, C_WORKLOAD, workloads_of_kind[ROW_PROGRAM])) return ROW_PROGRAM;
    return row_has(row, C_SIMULATED_MACHINE) ? ROW_SIMULATED : ROW_MEASURED;
}

bool row_has(const struct row *row, enum column column) {
    return !value_is_empty(&columns[column], row->at[column]);
}

bool row_says(const struct row *row, enum column column, const char *word) {
    const char *own = row->at[column].text;
    return own && (own == word || strcmp(own, word) == 0);
}

bool row_in_stage(const struct row *row, enum stage stage) {
    return row_says(row, C_STAGE, stage_names[stage]);
}

enum status row_status(const struct row *row) {
    enum status status = STATUS_OK;
    while (status < STATUS_UNSUPPORTED && !row_says(row, C_STATUS, status_names[status])) status++;
    return status;
}

bool status_is_failure(enum status status) {
    return status != STATUS_OK && status != STATUS_UNSUPPORTED;
}

void row_fail(struct row *row, enum status status, const char *why) {
    row->at[C_STATUS].text = status_names[status];
    row->at[C_NOTES].text = why;
    for (enum column column = 0; column < COLUMNS; column++)
        if (columns[column].kind == OF_MEASURE) row->at[column].number = NAN;
}

const char *row_show(const struct row *row, enum column column) {
    if (!row_has(row, column)) return "-";
    if (column_is_text(column)) return row->at[column].text;
    return show_setting(row->at[column].number, columns[column].range.unit);
}

int value_compare(enum column column, union value a, union value b) {
    if (column_is_text(column)) {
        if (a.text == b.text) return 0;
        return strverscmp(a.text ? a.text : "", b.text ? b.text : "");
    }
    if (isnan(a.number) || isnan(b.number)) return !isnan(a.number) - !isnan(b.number);
    return (a.number > b.number) - (a.number < b.number);
}

unsigned row_notes(const struct row *row) {
    return notes_parse(row->at[C_NOTES].text);
}

enum column row_tail_column(const struct row *row) {
    if (row_has(row, C_WAIT_P999)) return C_WAIT_P999;
    return row_has(row, C_WAIT_MAX) ? C_WAIT_MAX : C_WAIT_P99;
}

bool row_is_lower_bound(const struct row *row, enum column column) {
    if (column == C_TAIL) column = row_tail_column(row);
    return column_is_wait(column) && row_notes(row) & 1U << columns[column].bound_note;
}

bool row_is_of_barrier(const struct row *row) {
    return row_says(row, C_WORKLOAD, "barrier");
}

double row_quota(const struct row *row) {
    return row->at[C_QUOTA].number > 0 ? row->at[C_QUOTA].number : (double)NAN;
}

double row_running_share(const struct row *row) {
    return fmin(1, row_quota(row) / fmin(row->at[C_THREADS].number, row->at[C_CPUS].number));
}
