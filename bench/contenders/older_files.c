/* Fills in what older files lack, from the workloads and the registry of locks. */
#include "contenders/older_files.h"

#include "contenders/registry.h"
#include "record/command.h"

#include <stdlib.h>
#include <string.h>

static void fill_in_neutral(struct row *row, enum column column) {
    const char *neutral = columns[column].neutral;
    if (!neutral || row_has(row, column)) return;
    row->at[column] = column_is_text(column) ? (union value){.text = neutral}
                                             : (union value){strtod(neutral, NULL)};
}

/* A run from before a setting existed had the value that changes nothing. */
static void fill_in_settings(struct row *row) {
    const struct workload *workload = NULL;
    struct error unknown;
    if (row->kind != ROW_MEASURED && row->kind != ROW_SIMULATED) return;
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (columns[column].every_workload) fill_in_neutral(row, column);
    if (!workload_find(row->at[C_WORKLOAD].text, &workload, &unknown)) return;
    for (const struct workload_setting *setting = workload->settings; setting->column; setting++) {
        enum column needs = columns[setting->column].needs;
        if (setting->initial || (needs != NO_COLUMN && row_has(row, needs)))
            fill_in_neutral(row, setting->column);
    }
}

static void describe_builtin_lock(struct row *row) {
    const char *spelling = row->at[row_has(row, C_CONTENDER) ? C_CONTENDER : C_LOCK].text;
    if (row_has(row, C_SOURCE_HASH) || row->kind == ROW_EXPLORED) return;
    char name[128];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(spelling, ":"), spelling);
    const struct lock_entry *entry = registry_builtin(name);
    if (entry) lock_entry_describe(entry, row);
}

/* A digest is slow on purpose, so each is computed once. */
struct digests {
    struct words stored, shown;
};

static bool hide_arguments(struct digests *digests, union value *command, union value recorded,
                           struct error *error) {
    if (!command->text || (recorded.text && same_name(recorded.text, "yes"))) return true;
    size_t i = 0;
    while (i < digests->stored.count && strcmp(digests->stored.at[i], command->text) != 0) i++;
    if (i == MAX_RUNS) return fail(error, "more commands than the limit, %d", MAX_RUNS);
    if (i == digests->stored.count) {
        words_add(&digests->stored, command->text);
        words_add(&digests->shown, command_without_arguments(command->text));
    }
    command->text = digests->shown.at[i];
    return true;
}

bool bring_up_to_date(struct results *results, bool keeps_arguments, struct error *error) {
    struct digests digests = {0};
    for (size_t i = 0; i < results->rows.count; i++) {
        struct row *row = (struct row *)results->rows.at[i];
        fill_in_settings(row);
        describe_builtin_lock(row);
        if (keeps_arguments) continue;
        if (!hide_arguments(&digests, &row->at[C_COMMAND], row->at[C_COMMAND_RECORDED], error) ||
            !hide_arguments(&digests, &row->at[C_CLIENT], row->at[C_COMMAND_RECORDED], error))
            return false;
    }
    for (size_t i = 0; i < results->profile.count && !keeps_arguments; i++) {
        union value *at = results->profile.at[i].at;
        if (!hide_arguments(&digests, &at[S_COMMAND], at[S_COMMAND_RECORDED], error) ||
            !hide_arguments(&digests, &at[S_CLIENT], at[S_COMMAND_RECORDED], error))
            return false;
    }
    return true;
}
