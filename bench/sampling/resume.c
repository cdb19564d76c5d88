/* Finds the file of an interrupted sweep, and checks that it is the same sweep. */
#include "sampling/resume.h"

#include "system/files.h"
#include "system/memory.h"

#include <glob.h>
#include <string.h>

/* The names hold the date, so glob sorts them from oldest to newest. */
const char *newest_file_with_plan(const char *hash) {
    const char *path = NULL;
    glob_t found = {0};
    glob("results/run-*.csv", 0, NULL, &found);
    for (size_t i = found.gl_pathc; !path && i-- > 0;) {
        char *content = file_text_or_empty(found.gl_pathv[i]);
        if (strstr(content, hash)) path = text("%s", found.gl_pathv[i]);
        pool_free(content);
    }
    globfree(&found);
    return path;
}

static bool check_same_run(const struct row *first, const struct row *now, struct keys given,
                           struct error *error) {
    for (enum column column = 0; column < COLUMNS; column++) {
        bool must_match =
            columns[column].kind == OF_MACHINE || keys_without(given, column).count < given.count;
        if (must_match && value_compare(column, first->at[column], now->at[column]) != 0)
            return fail(error, "its %s is %s, and now it is %s", columns[column].name,
                        row_show(first, column), row_show(now, column));
    }
    if (!row_says(first, C_PLAN_HASH, now->at[C_PLAN_HASH].text))
        return fail(error, "it has another plan: the flags, a plug-in's source, headers or "
                           "libraries, the compiler or "
                           "the usable CPUs differ");
    if (!row_has(first, C_SEED) || !row_has(first, C_WORK_STEP) ||
        !(first->at[C_PLAN_PASSES].number <= (double)MAX_REPS))
        return fail(error, "its seed, calibration or number of passes is damaged");
    return true;
}

/* The calibration can change between passes, so the sweep goes on with the latest one. */
bool run_take_over(struct run *run, const struct results *earlier, struct keys given,
                   struct error *error) {
    const struct row *first = earlier->rows.at[0],
                     *last = earlier->rows.at[earlier->rows.count - 1];
    if (earlier->runs > 1) return fail(error, "it holds more than one run");
    if (!check_same_run(first, &run->common, given, error)) return false;
    for (enum column column = 0; column < COLUMNS; column++)
        if (columns[column].kind == OF_RUN) run->common.at[column] = first->at[column];
    if (row_has(last, C_WORK_STEP)) run->common.at[C_WORK_STEP] = last->at[C_WORK_STEP];
    if (row_has(last, C_PAUSE)) run->common.at[C_PAUSE] = last->at[C_PAUSE];
    return true;
}
