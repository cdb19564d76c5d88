/* Declares the columns of a result file, and all that the program knows about each. The columns
 * themselves are listed in columns.def. No code may depend on a column's spelling or on its place
 * there. */
#pragma once
#include "record/notes.h"
#include "system/units.h"

enum { FORMAT_VERSION = 1, MAX_THREADS = 4096, MAX_ROLES = 4, MAX_REPS = 1000 };

enum column {
#define COLUMN(id, ...) id,
#include "record/columns.def"
#undef COLUMN
    FILE_COLUMNS,
    /* These two are not in the file. A row gets them when it is added to the results. */
    C_RUN = FILE_COLUMNS, /* It names the row's file and run. */
    /* It is the p99.9 wait, or the longest where there are too few waits for that. */
    C_TAIL,
    COLUMNS,
    /* A member that names a column holds this when it is left out. No member refers to `format`. */
    NO_COLUMN = C_FORMAT,
};

enum status { STATUS_OK, STATUS_VIOLATION, STATUS_STALLED, STATUS_CRASHED, STATUS_UNSUPPORTED };
/* A stage is the part that a trial plays in `choose` or in a gate. A sweep's trials have none. */
enum stage { STAGE_HEAT, STAGE_VERIFICATION, STAGE_FINAL, STAGE_LONG, STAGE_SIMULATION };
enum gate_side { SIDE_BASE, SIDE_NEW };
/* Each of the first three goals is also a measure by which locks are ranked. */
enum goal { GOAL_THROUGHPUT, GOAL_LATENCY, GOAL_CPU, GOAL_BALANCED };

enum column_kind {
    OF_RUN = 1 << 0,       /* It is a fact about the whole run. */
    OF_CONTENDER = 1 << 1, /* It says who was measured. */
    OF_SETTING = 1 << 2,   /* The user chose or swept it. */
    OF_DERIVED = 1 << 3,   /* It follows from the other settings, unless it was given. */
    OF_TRIAL = 1 << 4,
    OF_MEASURE = 1 << 5,
    OF_MACHINE = 1 << 6,
};

struct column_info {
    const char *name;
    const char *title; /* Tables and axes show this. */
    enum column_kind kind;
    /* Without a range, the column holds text. A maximum of 0 means no limit. */
    struct range range;
    const char *const *choices; /* It may hold only these texts. NULL ends the list. */
    bool required;              /* Every row has a value. */
    bool in_every_header;       /* Every file has the column, though a row may leave it empty. */
    bool any_case;              /* Its text is read as lower case. */
    bool describes_machine;     /* Two runs that differ in it get a warning when compared. */

    /* These members apply to settings. */
    /* These are the option that sweeps it, and another spelling of that. */
    const char *flag, *other_flag;
    const char *help;
    /* This value changes nothing, and older files are taken to have it. */
    const char *neutral;
    bool every_workload; /* Otherwise it applies to the workloads that list it. */
    bool per_cpu;        /* It may be given as "4x", four for each CPU. */
    bool has_commas;     /* One value holds commas, so it cannot be a list. */
    enum column needs;   /* It does nothing unless that setting is given too. */
    /* A value with a percent sign goes into that column, and this one follows from it. */
    enum column as_share;

    /* These members apply to measures. */
    int better; /* It can be gated on: +1 when more is better, -1 when less is. */
    /* This says which quantile a wait is. The longest has 1, and the mean 0. */
    double quantile;
    enum note bound_note;      /* It is a wait, and this note makes it a lower bound. */
    unsigned role;             /* It counts only the threads of this role, from 1. */
    enum column for_all_roles; /* That column has the same measure over all threads. */
    const char *ranking_title; /* The ranking tables show it, under this title. */
};

/* This describes one kind of CSV file. */
struct file_layout {
    const char *name;
    const struct column_info *columns;
    size_t count, format_column;
    int format; /* This is the newest that can be read. */
};

extern const struct column_info columns[COLUMNS];
extern const struct file_layout RESULTS_LAYOUT;
extern const char *const status_names[], *const stage_names[], *const goal_names[],
                                                                   *const side_names[];
/* The `windows` column is empty for the usual two. With the first of these, one window gives both
 * rates and waits. With the second, both are shorter than usual, and fairness covers the two. */
extern const char WINDOWS_MERGED[], WINDOWS_BRIEF[];
extern const char INTERFACE_EXECUTE[], INTERFACE_OPTIMISTIC[];

static inline bool holds_text(const struct column_info *column) {
    return column->range.unit == UNIT_TEXT;
}

/* Returns COLUMNS when there is none of that name. */
enum column column_named(const char *name);
bool column_is_text(enum column column);
bool column_is_wait(enum column column);
/* A cell's value is then the largest of its trials, where for other measures it is the median. */
bool column_is_longest(enum column column);
/* Returns the column that holds `measure` for one role, counted from 0. */
enum column role_column(unsigned role, enum column measure);
