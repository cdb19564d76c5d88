/* Reads a command's result files, and keeps its output from destroying them or being mixed with
 * other text. */
#include "cli/files.h"

#include "contenders/contender.h"
#include "contenders/older_files.h"
#include "contenders/plugin.h"
#include "system/files.h"
#include "system/streams.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool goes_to_file(const struct invocation *invocation) {
    return invocation->given[O_OUTPUT] && strcmp(invocation->given[O_OUTPUT], "-") != 0;
}

static bool writes_rows(const struct invocation *invocation) {
    return invocation->command != REPORT && invocation->command != COMPARE;
}

static bool is_same_as_input(const char *output, const char *input) {
    struct stat status;
    if (stat(output, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    if (strcmp(input, "-") == 0) return path_is_stream(output, STDIN_FILENO);
    return paths_are_one_file(output, input);
}

/* Returns the words of the command line that may name a file to read. A contender names one after
 * its label and before its parameters. */
static struct words possible_inputs(const struct invocation *invocation) {
    struct words inputs = invocation->operands;
    for (enum option_id option = 0; option < OPTIONS; option++) {
        const char *given = invocation->given[option], *argument = option_info(option).argument;
        if (!given || !argument || option == O_OUTPUT) continue;
        if (strstr(argument, "FILE")) words_add(&inputs, given);
        if (option != O_LOCKS) continue;
        struct words locks = words_split(given, ',');
        for (size_t i = 0; i < locks.count; i++) words_add(&inputs, locks.at[i]);
    }
    return inputs;
}

static bool check_output_is_no_input(const struct invocation *invocation, struct error *error) {
    const char *output = invocation->given[O_OUTPUT];
    struct words inputs = possible_inputs(invocation);
    for (size_t i = 0; i < inputs.count; i++) {
        struct contender_words contender;
        struct error not_a_contender;
        bool same = is_same_as_input(output, inputs.at[i]);
        if (!same && contender_split(inputs.at[i], &contender, &not_a_contender))
            same = is_plugin_path(contender.name) && is_same_as_input(output, contender.name);
        if (same)
            return fail(error, "--output=%s would overwrite the input %s; choose another file",
                        output, inputs.at[i]);
    }
    return true;
}

bool output_prepare(struct invocation *invocation, struct error *error) {
    const char *output = invocation->given[O_OUTPUT];
    if (!goes_to_file(invocation) || paths_are_one_file(output, "/dev/null")) return true;
    if (!check_output_is_no_input(invocation, error)) return false;
    bool is_stdout = path_is_stream(output, STDOUT_FILENO);
    bool is_stderr = path_is_stream(output, STDERR_FILENO);
    if (is_stdout && is_stderr && !isatty(STDOUT_FILENO) && writes_rows(invocation))
        return fail(error,
                    "--output=%s is both stdout and stderr, so messages would be mixed with the "
                    "rows; send one of them elsewhere",
                    output);
    if (is_stderr && !is_stdout && !streams_exchange(error)) return false;
    if (is_stdout || is_stderr) invocation->given[O_OUTPUT] = "-";
    return true;
}

bool read_files(const struct invocation *invocation, struct words paths, struct results *results,
                struct error *error) {
    for (size_t i = 0; i < paths.count; i++) {
        size_t before = results->rows.count;
        if (stream_is_regular_file(STDOUT_FILENO) && path_is_stream(paths.at[i], STDOUT_FILENO))
            return fail(error, "%s is both an input and where stdout goes", paths.at[i]);
        bool is_read = results_read(results, paths.at[i], error);
        if (results->is_profile && invocation->command != REPORT && invocation->command != PLOT)
            return fail(error, "%s is a profile, and holds no trials", paths.at[i]);
        if (!is_read) return false;
        if (results->rows.count == before && !results->is_profile)
            return fail(error, "%s holds no %strial", paths.at[i],
                        results->dropped_at ? "whole " : "");
    }
    return bring_up_to_date(results, invocation->given[O_RECORD_COMMAND], error);
}

/* A `choose` is compared and replayed without the further simulations of its finalists. */
static struct group without_simulation_stage(struct group rows) {
    struct group others = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (!row_in_stage(rows.at[i], STAGE_SIMULATION)) group_add(&others, rows.at[i]);
    return others.count ? others : rows;
}

bool read_one_run(const struct invocation *invocation, const char *path, struct results *results,
                  struct group *rows, struct error *error) {
    if (!read_files(invocation, (struct words){&path, 1}, results, error)) return false;
    *rows = without_simulation_stage(results_group(results));
    if (results->runs != 1)
        return fail(error, "%s holds %zu runs, and this command needs one; split it by run_id",
                    path, results->runs);
    return true;
}

static bool holds_trials(const char *path) {
    struct results results = {0};
    struct error error;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    results_read(&results, path, &error);
    return results.rows.count > 0 || results.is_profile;
}

bool save_report(const struct invocation *invocation, const char *report, struct error *error) {
    const char *path = invocation->given[O_OUTPUT];
    if (!invocation->given[O_FORCE] && holds_trials(path))
        return fail(error, "%s is a result file; --force replaces it with the report", path);
    return file_write(path, report, strlen(report), error);
}
