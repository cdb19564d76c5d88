/* What must hold of our readers for any input: it is refused with a cause, or read into values
 * within their limits that the rest of the program can use. */
#pragma once
#include "analysis/gate_verdicts.h"
#include "cli/lists.h"
#include "contenders/older_files.h"
#include "contenders/plugin.h"
#include "output/decision_report.h"
#include "output/exports.h"
#include "output/plot/figures.h"
#include "output/profile_report.h"
#include "output/report.h"
#include "output/sections.h"
#include "output/verdicts.h"
#include "program/profile_replay.h"
#include "record/machine_file.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static inline bool list_is_sound(const char *list) {
    static const enum column kinds[] = {C_THREADS, C_CS, C_READS};
    for (size_t kind = 0; kind < sizeof kinds / sizeof *kinds; kind++) {
        struct range range = columns[kinds[kind]].range;
        struct values values;
        struct error error = {""};
        if (!parse_list(list, range, 2, &values, &error)) {
            if (!*error.text) return false;
            continue;
        }
        if (values.count == 0) return false;
        for (size_t i = 0; i < values.count; i++)
            if (!check_range(values.at[i].number, range, &error) ||
                (i > 0 && values.at[i].number <= values.at[i - 1].number))
                return false;
    }
    return true;
}

/* The spelling that a row records gives the same contender again. Plug-ins are only parsed. */
static inline bool contender_is_sound(const char *spelling) {
    const struct workload *workload = NULL;
    struct contender_words words;
    struct contenders first = {0};
    struct error error = {""};
    if (!workload_find("mutex", &workload, &error)) return false;
    if (!contender_split(spelling, &words, &error)) return *error.text;
    if (is_plugin_path(words.name)) return true;
    if (!contenders_add(&first, spelling, workload, (struct words){0}, &error)) return *error.text;
    for (const struct contender *one = first.at; one < first.at + first.count; one++) {
        struct contenders again = {0};
        if (!contenders_add(&again, one->spelling, workload, (struct words){0}, &error) ||
            again.count != 1 || memcmp(again.at->params, one->params, sizeof one->params) != 0)
            return false;
    }
    return first.count > 0;
}

static inline void report_in_every_way(struct results *results, FILE *out) {
    static const char *const formats[] = {"table",   "markdown", "json",  "csv",
                                          "gobench", "junit",    "folded"};
    struct conclusion conclusion;
    struct error error;
    if (!bring_up_to_date(results, true, &error) || !conclude(results, NULL, &conclusion, &error))
        return;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++)
        write_report(&conclusion, (struct report_request){formats[i], "lockbench", i == 1}, out,
                     &error);
    if (!conclusion.why_unranked) figures_of(&conclusion, &DEFAULT_PLOTS);
    /* A whole HTML report would run gnuplot. */
    struct document document = {0};
    struct comparison comparison = {"a", "b", C_OPS_PER_S, {0.05}};
    if (results->is_profile) add_profile_sites(&document, &results->profile, true);
    if (conclusion.kind == CONCLUSION_VERDICT) add_verdicts(&document, &conclusion.comparison);
    if (conclusion.view.all.count) {
        add_rankings(&document, &conclusion.view, false);
        if (comparison_of_runs(conclusion.all, conclusion.all, 0, &comparison, &error))
            add_verdicts(&document, &comparison);
    }
    write_html(&document, out);
}

static inline bool results_are_sound(const char *bytes, size_t size) {
    struct results results = {0};
    struct error error = {""};
    FILE *in = fmemopen((void *)bytes, size, "r");
    bool read = results_read_stream(&results, in, "input", &error);
    fclose(in);
    if (!read) return *error.text;
    for (size_t i = 0; i < results.rows.count; i++) {
        const struct row *row = results.rows.at[i];
        if (row->at[C_OPS_PER_S].number < 0 || !(row->at[C_THREADS].number >= 1) ||
            !row_has(row, C_LOCK) || (row_status(row) != STATUS_OK && row_has(row, C_OPS_PER_S)))
            return false;
    }
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    if (results.rows.count) report_in_every_way(&results, buffer.out);
    return text_is_utf8(text_buffer_close(&buffer));
}

static inline bool replay_is_sound(const char *path) {
    static struct lock_profile replay;
    struct error error = {""};
    if (!lock_profile_load(path, NULL, &replay, &error)) return *error.text;
    for (size_t i = 1; i < LENGTH_FACTORS; i++)
        if (!(replay.hold_ns[i] >= replay.hold_ns[i - 1] &&
              replay.gap_ns[i] >= replay.gap_ns[i - 1]))
            return false;
    return replay.read_share >= 0 && replay.read_share <= 1 && replay.lock_count >= 1;
}

static inline bool profile_file_is_sound(const char *path) {
    struct results file = {0};
    struct error error = {""};
    if (!results_read(&file, path, &error)) return *error.text;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    if (file.is_profile) report_in_every_way(&file, buffer.out);
    return text_is_utf8(text_buffer_close(&buffer)) && replay_is_sound(path);
}

static inline bool profile_is_sound(const char *bytes, size_t size) {
    int file = memfd_create("profile", 0);
    bool sound = write(file, bytes, size) == (ssize_t)size &&
                 profile_file_is_sound(text("/proc/self/fd/%d", file));
    close(file);
    return sound;
}

/* What was read can be written, and gives the same shape again. */
static inline bool machine_is_sound(const char *content) {
    struct machine_model model, again;
    struct error error = {""};
    if (!machine_model_parse(content, &model, &error)) return *error.text;
    for (enum cost cost = 0; cost < COSTS; cost++)
        if (!(model.cost_ns[cost] >= 0 && model.cost_ns[cost] <= 1e8)) return false;
    unsigned cpus = machine_model_cpus(&model);
    const char *written = machine_model_text(&model);
    return cpus >= 1 && cpus <= MAX_SIMULATED_CPUS && text_is_utf8(written) &&
           is_label(machine_model_label(&model)) && machine_model_parse(written, &again, &error) &&
           memcmp(again.shape, model.shape, sizeof model.shape) == 0;
}
