/* Builds the column table from columns.def, and answers questions about columns. */
#include "record/columns.h"

#include <stdlib.h>

const char *const status_names[] = {[STATUS_OK] = "ok",
                                    [STATUS_VIOLATION] = "violation",
                                    [STATUS_STALLED] = "stalled",
                                    [STATUS_CRASHED] = "crashed",
                                    [STATUS_UNSUPPORTED] = "unsupported",
                                    NULL};
static const char *const layouts[] = {"apart", "same", NULL};
static const char *const patterns[] = {"queue", "broadcast", NULL};
static const char *const lengths[] = {"fixed", "uniform", "exponential", "profile", NULL};
const char *const stage_names[] = {
    [STAGE_HEAT] = "heat", [STAGE_VERIFICATION] = "verification", [STAGE_FINAL] = "final",
    [STAGE_LONG] = "long", [STAGE_SIMULATION] = "simulation",     NULL};
const char *const goal_names[] = {[GOAL_THROUGHPUT] = "throughput",
                                  [GOAL_LATENCY] = "latency",
                                  [GOAL_CPU] = "cpu",
                                  [GOAL_BALANCED] = "balanced",
                                  NULL};
const char WINDOWS_MERGED[] = "merged", WINDOWS_BRIEF[] = "brief";
static const char *const window_names[] = {WINDOWS_MERGED, WINDOWS_BRIEF, NULL};
const char INTERFACE_EXECUTE[] = "execute", INTERFACE_OPTIMISTIC[] = "optimistic";
static const char *const interfaces[] = {INTERFACE_EXECUTE, INTERFACE_OPTIMISTIC, NULL};
static const char *const answers[] = {"no", "yes", NULL};
const char *const side_names[] = {[SIDE_BASE] = "base", [SIDE_NEW] = "new", NULL};

const struct column_info columns[COLUMNS] = {
#define COLUMN(id, ...) [id] = {__VA_ARGS__},
#include "record/columns.def"
#undef COLUMN
    [C_RUN] = {"run", "run", OF_SETTING},
    [C_TAIL] = {"tail_wait_ns",
                "tail wait",
                OF_MEASURE,
                {UNIT_TIME},
                .better = -1,
                .bound_note = NOTE_OPEN_P999},
};

const struct file_layout RESULTS_LAYOUT = {"result file", columns, FILE_COLUMNS, C_FORMAT,
                                           FORMAT_VERSION};

bool column_is_text(enum column column) {
    return holds_text(&columns[column]);
}

enum column column_named(const char *name) {
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (same_name(columns[column].name, name)) return column;
    return COLUMNS;
}

bool column_is_wait(enum column column) {
    return columns[column].bound_note != 0;
}

bool column_is_longest(enum column column) {
    return columns[column].quantile == 1;
}

enum column role_column(unsigned role, enum column measure) {
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (columns[column].role == role + 1 && columns[column].for_all_roles == measure)
            return column;
    abort();
}
