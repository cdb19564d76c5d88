/* Reads a profile, or ranks the rows of a `swap`, and writes that in the format that is asked for.
 */
#include "cli/program_reports.h"

#include "cli/files.h"
#include "cli/present.h"
#include "output/exports.h"
#include "output/sections.h"
#include "program/profile_report.h"
#include "program/swap_report.h"

#include <string.h>

bool names_a_profile(const struct invocation *invocation) {
    for (size_t i = 0; i < invocation->operands.count; i++)
        if (is_profile_file(invocation->operands.at[i])) return true;
    return false;
}

static bool read_profile(const struct invocation *invocation, struct profile *profile,
                         struct error *error) {
    if (invocation->operands.count > 1)
        return fail(error, "a profile cannot be combined with other files; give it alone");
    if (!profile_read(invocation->operands.at[0], profile, error)) return false;
    if (!invocation->given[O_RECORD_COMMAND]) profile_hide_arguments(profile);
    return true;
}

static bool present_profile(const struct invocation *invocation, const struct profile *profile,
                            FILE *out, struct error *error) {
    if (format_is(invocation, "csv")) profile_write(profile, out);
    if (format_is(invocation, "json")) write_profile_json(profile, out);
    if (format_is(invocation, "csv") || format_is(invocation, "json")) return true;
    const char *path = invocation->operands.at[0], *command = profile->at[0].at[S_COMMAND].text;
    struct document document = {0};
    if (!format_is(invocation, "table")) document_add(&document, TITLE, "lockbench profile");
    if (command) document_add(&document, COMMAND, command);
    add_profile_sites(&document, profile, invocation->given[O_ALL]);
    add_profile_answer(&document, profile, invocation->program, strcmp(path, "-") ? path : NULL);
    return present_document(invocation, &document, figures_of_profile(profile, &DEFAULT_PLOTS), out,
                            error);
}

bool report_profile(const struct invocation *invocation, struct error *error) {
    struct profile profile = {0};
    struct text_buffer buffer;
    if (format_is(invocation, "junit") || format_is(invocation, "gobench"))
        return fail(error, "a profile has no --format=%s", invocation->given[O_FORMAT]);
    if (!read_profile(invocation, &profile, error) || !profile.count) return false;
    bool whole = present_profile(invocation, &profile, report_open(invocation, &buffer), error);
    return report_close(invocation, &buffer, whole, error);
}

bool profile_figures(const struct invocation *invocation, const struct plot_request *request,
                     struct figures *figures, struct error *error) {
    struct profile profile = {0};
    if (!read_profile(invocation, &profile, error)) return false;
    *figures = figures_of_profile(&profile, request);
    return true;
}

bool has_swap_rows(struct group rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (rows.at[i]->kind == ROW_PROGRAM) return true;
    return false;
}

struct swap_rankings {
    ARRAY_OF(struct swap_ranking);
};

/* Each run is ranked by itself, since only its own passes form pairs. */
static bool rank_runs(struct group rows, struct swap_rankings *rankings, struct error *error) {
    for (size_t i = 0; i < rows.count; i++)
        if (rows.at[i]->kind != ROW_PROGRAM)
            return fail(error, "the rows of a swap cannot be combined with other trials");
    struct groups runs = group_by(rows, keys_just(C_RUN));
    for (size_t i = 0; i < runs.count; i++) {
        struct swap_ranking ranking;
        if (!swap_ranking_of(runs.at[i], &ranking, error)) return false;
        ARRAY_ADD(rankings, ranking);
    }
    return true;
}

/* The JSON of any result file, with the rankings added. */
static void write_swaps_json(struct swap_rankings rankings, struct group rows,
                             struct words warnings, FILE *out) {
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    write_cells_json(rows, warnings, buffer.out);
    json_t *whole = json_loads(text_buffer_close(&buffer), 0, NULL), *swaps = json_array();
    for (size_t i = 0; i < rankings.count; i++)
        json_array_append_new(swaps, swap_ranking_json(&rankings.at[i]));
    json_object_set_new(whole, "swaps", swaps);
    put_json(whole, JSON_INDENT(1), out);
    fputc('\n', out);
}

bool present_swaps(const struct invocation *invocation, struct group rows, struct words warnings,
                   FILE *out, struct error *error) {
    struct swap_rankings rankings = {0};
    if (format_is(invocation, "junit") || invocation->command == GATE)
        return fail(error, "only the result file of a gate has a verdict, and this is a swap's");
    if (!rank_runs(rows, &rankings, error)) return false;
    if (format_is(invocation, "json")) {
        write_swaps_json(rankings, rows, warnings, out);
        return true;
    }
    struct document document = {0};
    struct figures figures = {0};
    bool is_page = !format_is(invocation, "table");
    if (is_page) document_add(&document, TITLE, "lockbench swap");
    for (size_t i = 0; i < rankings.count; i++) {
        add_swap_ranking(&document, &rankings.at[i], invocation->program);
        add_swap_figure(&figures, &rankings.at[i], &DEFAULT_PLOTS);
    }
    if (is_page) {
        add_machines(&document, rows);
        document_add_list(&document, "Warnings", warnings);
    }
    return present_document(invocation, &document, figures, out, error);
}

bool swap_figures(struct group rows, const struct plot_request *request, struct figures *figures,
                  struct error *error) {
    struct swap_rankings rankings = {0};
    if (!rank_runs(rows, &rankings, error)) return false;
    for (size_t i = 0; i < rankings.count; i++) add_swap_figure(figures, &rankings.at[i], request);
    return true;
}
