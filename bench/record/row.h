/* A row is one trial: a value for each column. Before it is measured, the same row holds only the
 * settings, and stands for its cell. */
#pragma once
#include "record/columns.h"

/* A quota is renewed this often, as a container's is by default. */
enum { QUOTA_PERIOD_NS = 100000000 };

/* This says where a row's figures come from. */
enum row_kind {
    ROW_MEASURED,  /* It is a trial of a workload on real threads. */
    ROW_SIMULATED, /* It is such a trial, predicted for another machine. */
    ROW_EXPLORED,  /* It is a schedule of `explore`, counted in steps. */
    ROW_PROGRAM,   /* It is a run of the user's own program. */
};

/* Empty is NaN for a number and NULL for a text. */
union value {
    double number;
    const char *text;
};

struct row {
    enum row_kind kind;
    union value at[COLUMNS];
};

/* A group is any set of rows: a run, a panel of a table or plot, or a cell. */
struct group {
    ARRAY_OF(const struct row *);
};

union value value_empty(const struct column_info *column);
bool value_is_empty(const struct column_info *column, union value value);

/* In a new row, every value is empty. */
struct row row_empty(void);
/* Returns an empty row, apart from the name that this kind has in the `workload` column. */
struct row row_of_kind(enum row_kind kind);
/* Returns the kind that a row's columns stand for in a file. */
enum row_kind row_kind_as_stored(const struct row *row);
bool row_has(const struct row *row, enum column column);
/* Its operations are then rounds of all threads. */
bool row_is_of_barrier(const struct row *row);
/* Returns the CPUs' worth of time that --quota allows, or NaN for no limit. */
double row_quota(const struct row *row);
/* Returns the share of the time for which that lets all threads run, if none ever sleeps. */
double row_running_share(const struct row *row);
bool row_says(const struct row *row, enum column column, const char *word);
bool row_in_stage(const struct row *row, enum stage stage);
enum status row_status(const struct row *row);
bool status_is_failure(enum status status);
/* Empties the measures: a row that is not ok has no score. */
void row_fail(struct row *row, enum status status, const char *why);
/* Returns the value as people read it. */
const char *row_show(const struct row *row, enum column column);

/* Empty sorts first. */
int value_compare(enum column column, union value a, union value b);

/* Returns the row's notes, as a set. */
unsigned row_notes(const struct row *row);
/* Returns the column that C_TAIL comes from in this row. */
enum column row_tail_column(const struct row *row);
/* Says whether this column is a wait of which the row has only a lower bound. */
bool row_is_lower_bound(const struct row *row, enum column column);
