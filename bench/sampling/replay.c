/* Rebuilds the cells of a file's rows, with the plug-ins that the user named. */
#include "sampling/replay.h"

#include "analysis/comparison.h"
#include "contenders/plugin.h"
#include "contenders/source_hash.h"
#include "sweep/windows.h"
#include "system/memory.h"

#include <stdlib.h>
#include <string.h>

/* Otherwise both sides of a recorded regression could run the same code, and pass. */
static bool stands_for_one_source(struct replay *replay, const struct lock_entry *plugin,
                                  const struct row *row) {
    size_t index = 0;
    while (replay->plugins.at[index] != plugin) index++;
    if (!replay->sources[index]) replay->sources[index] = row->at[C_SOURCE_HASH].text;
    return !replay->sources[index] || row_says(row, C_SOURCE_HASH, replay->sources[index]);
}

/* The file never causes a load: it only picks among the user's plug-ins, by content, then by path,
 * then by a file name that only one of them has. */
static bool match_plugin(struct replay *replay, const struct row *row, const char *path,
                         struct lock_entries *found, struct error *error) {
    enum { SAME_NAME = 1, SAME_PATH = 2, SAME_SOURCE = 4, SAME_BUILD = 8 };
    const struct lock_entry *match = NULL;
    int best = 0, rivals = 0;
    for (size_t i = 0; i < replay->plugins.count; i++) {
        const struct lock_entry *plugin = replay->plugins.at[i];
        enum source_match content = source_hash_match(row->at[C_SOURCE_HASH].text, plugin->hash);
        int score = SAME_BUILD * (content == SOURCE_SAME) +
                    SAME_SOURCE * (content != SOURCE_DIFFERS) +
                    SAME_PATH * (strcmp(plugin->name, path) == 0) +
                    SAME_NAME * (strcmp(basename(plugin->name), basename(path)) == 0);
        if (score == best) rivals++;
        if (score > best) {
            match = plugin;
            best = score;
            rivals = 0;
        }
    }
    if (!match || (best == SAME_NAME && rivals))
        return fail(error,
                    "it names the plug-in %s, and a result file is never trusted to load code; "
                    "if you trust that plug-in, add --locks=%s",
                    path, text_for_shell(path));
    if (!stands_for_one_source(replay, match, row))
        return fail(error,
                    "it holds two versions of %s, and only one was named; add the other to --locks",
                    basename(path));
    if (best < SAME_SOURCE)
        words_add_once(&replay->remarks,
                       text("%s is not the source that was measured as %s", match->name, path));
    else if (best < SAME_BUILD)
        words_add_once(
            &replay->remarks,
            text("%s was measured with other system headers, libraries or further sources",
                 match->name));
    lock_entries_add(found, match);
    return true;
}

static bool find_contender(struct replay *replay, const struct row *row, struct cell *cell,
                           struct error *error) {
    struct contender_words words;
    struct contenders contenders = {0};
    struct lock_entries found = {0};
    if (!row_has(row, C_CONTENDER)) return fail(error, "column contender is empty");
    if (!contender_split(row->at[C_CONTENDER].text, &words, error)) return false;
    if (is_plugin_path(words.name)) {
        if (!match_plugin(replay, row, words.name, &found, error)) return false;
    } else if (!registry_find(words.name, cell->workload, &found, error)) {
        return false;
    }
    for (size_t i = 0; i < found.count; i++)
        if (!lock_entry_suits(found.at[i], cell->workload, error) ||
            !contenders_expand(&contenders, found.at[i], words, error))
            return false;
    if (contenders.count != 1)
        return fail(error, "'%s' is not one contender", row->at[C_CONTENDER].text);
    contenders.at[0].label = row->at[C_LOCK].text;
    cell->contender = &contenders.at[0];
    return true;
}

static bool copy_settings(const struct row *row, struct cell *cell, struct error *error) {
    static const enum column always[] = {C_GATE_SIDE, C_CONDITION, C_STAGE, C_WINDOWS};
    cell->row = row_empty();
    for (enum column column = 0; column < FILE_COLUMNS; column++)
        if (columns[column].every_workload) cell->row.at[column] = row->at[column];
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        cell->row.at[always[i]] = row->at[always[i]];
    if (row_has(row, C_VERIFIED)) cell->row.at[C_VERIFIED].text = "the run that was replayed";
    for (const struct workload_setting *setting = cell->workload->settings; setting->column;
         setting++) {
        enum column column = setting->column;
        cell->row.at[column] = row->at[column];
        if (setting->initial && !row_has(row, column))
            return fail(error, "column %s is empty", columns[column].name);
    }
    if (row_has(row, C_WINDOW) && row_has(row, C_SEED)) return true;
    return fail(error, "column window_ns or seed is empty");
}

/* A row holds only the hash of its profile, so the user names the file again. */
static bool find_profile(const struct replay *replay, struct cell *cell, struct error *error) {
    if (!row_has(&cell->row, C_PROFILE_HASH)) {
        if (!replay->profile) return true;
        return fail(error, "it was not measured with a profile, so leave --profile out");
    }
    cell->profile = replay->profile;
    if (cell->profile && row_says(&cell->row, C_PROFILE_HASH, cell->profile->hash)) return true;
    return fail(error, "it was measured with %s profile; name that one with --profile and --site",
                cell->profile ? "another" : "a");
}

static bool rebuild_cell(struct replay *replay, const struct row *row, struct cell *cell,
                         struct error *error) {
    if (row->kind == ROW_EXPLORED)
        return fail(error, "it comes from explore; run explore with its locks, threads and seed");
    if (row->kind == ROW_SIMULATED)
        return fail(error, "it is simulated; run %s with its machine, flags and seed",
                    row_has(row, C_CONDITION) ? "choose" : "simulate");
    if (row->kind == ROW_PROGRAM)
        return fail(error, "it comes from swap, and a result file is never trusted to run a "
                           "command; run swap yourself");
    if (!workload_find(row->at[C_WORKLOAD].text, &cell->workload, error) ||
        !copy_settings(row, cell, error) || !find_profile(replay, cell, error) ||
        !find_contender(replay, row, cell, error) ||
        !cell_complete(cell, replay->run->machine.cpus, error))
        return false;
    cell_set_windows(cell, row->at[C_WINDOW].number,
                     row->at[row_has(row, C_WAIT_WINDOW) ? C_WAIT_WINDOW : C_WINDOW].number);
    struct row now = run_row(replay->run, &cell->row);
    struct words differences = machine_differences(row, &now);
    for (size_t i = 0; i < differences.count; i++)
        words_add_once(&replay->remarks,
                       text("this machine or build differs; %s", differences.at[i]));
    return true;
}

static bool rebuild(struct replay *replay, struct group rows, struct error *error) {
    struct plan *plan = &replay->plan;
    struct groups cells = cells_of(rows);
    struct keys keys = keys_of(OF_SETTING | OF_CONTENDER | OF_DERIVED);
    if (cells.count > MAX_CELLS) return fail(error, "more cells than the limit, %d", MAX_CELLS);
    *plan = (struct plan){pool_alloc(cells.count, sizeof(struct cell)), cells.count};
    for (size_t i = 0; i < cells.count; i++) {
        plan->cells[i].placement = i > 0 ? plan->cells[i - 1].placement : NULL;
        if (!rebuild_cell(replay, cells.at[i].at[0], &plan->cells[i], error)) return false;
    }
    for (size_t i = 0; i < rows.count; i++) {
        double rep = rows.at[i]->at[C_REP].number;
        if (!(rep <= (double)MAX_REPS))
            return fail(error, "column rep is empty or past the limit, %d", MAX_REPS);
        const struct cell *cell = &plan->cells[groups_find(cells, keys, rows.at[i]) - cells.at];
        bool starts_pass = i > 0 && rep != rows.at[i - 1]->at[C_REP].number;
        ARRAY_ADD(&replay->trials, (struct planned_trial){cell, (unsigned)rep, NULL, starts_pass});
    }
    return true;
}

static int by_address(const void *a, const void *b) {
    uintptr_t first = (uintptr_t) * (const struct row *const *)a;
    uintptr_t second = (uintptr_t) * (const struct row *const *)b;
    return (first > second) - (first < second);
}

/* `rows` is sorted by cell and has no exact repeats; the file has the order of the trials. */
static struct group in_file_order(const struct results *file, struct group rows) {
    struct group ordered = {0};
    size_t size = sizeof(const struct row *);
    qsort(rows.at, rows.count, size, by_address);
    for (size_t i = 0; i < file->rows.count; i++)
        if (!row_in_stage(file->rows.at[i], STAGE_VERIFICATION) &&
            bsearch(&file->rows.at[i], rows.at, rows.count, size, by_address))
            group_add(&ordered, file->rows.at[i]);
    return ordered;
}

bool replay_plan(struct replay *replay, const struct results *file, struct group rows,
                 struct error *error) {
    static const enum column inherited[] = {C_SEED,        C_PLAN_CELLS,     C_PLAN_PASSES,
                                            C_GATE_METRIC, C_GATE_THRESHOLD, C_GOAL};
    replay->sources = pool_alloc(replay->plugins.count, sizeof *replay->sources);
    if (!rebuild(replay, in_file_order(file, rows), error)) return false;
    for (size_t i = 0; i < sizeof inherited / sizeof *inherited; i++)
        replay->run->common.at[inherited[i]] = rows.at[0]->at[inherited[i]];
    replay->run->common.at[C_PLAN_HASH].text = plan_hash(replay->plan);
    return true;
}
