/* Puts the sections of a report together, and writes them in one of the formats. */
#include "cli/present.h"

#include "cli/program_reports.h"
#include "output/decision_report.h"
#include "output/exports.h"
#include "output/plot/figures.h"
#include "output/sections.h"
#include "output/traffic_report.h"
#include "output/verdicts.h"
#include "system/warning.h"

static bool add_figures(struct document *document, struct figures figures, struct error *error) {
    if (figures.count) document_add(document, HEADING, "Plots");
    for (size_t i = 0; i < figures.count; i++) {
        struct block *block = document_add(document, FIGURE, figures.at[i].caption);
        size_t size = 0;
        if (figures.at[i].warning) warn_user("%s", figures.at[i].warning);
        block->folded = figures.at[i].continues;
        if (!figure_draw(&figures.at[i], PICTURE_SVG, &block->svg, &size, error)) return false;
    }
    return true;
}

static void write_document(const struct invocation *invocation, const struct document *document,
                           FILE *out) {
    if (format_is(invocation, "html")) write_html(document, out);
    if (format_is(invocation, "markdown")) write_markdown(document, out);
    if (format_is(invocation, "table")) write_terminal(document, out);
}

bool present_document(const struct invocation *invocation, struct document *document,
                      struct figures figures, FILE *out, struct error *error) {
    if (format_is(invocation, "html") && !add_figures(document, figures, error)) return false;
    write_document(invocation, document, out);
    return true;
}

static bool present_verdict(const struct invocation *invocation,
                            const struct conclusion *conclusion, FILE *out, struct error *error) {
    const struct comparison *comparison = &conclusion->comparison;
    struct document document = {0};
    add_traffic(&document, &conclusion->traffic);
    if (format_is(invocation, "junit") && document.count) write_terminal(&document, stderr);
    add_verdicts(&document, comparison);
    if (format_is(invocation, "html")) {
        if (!add_figures(&document, figures_of_comparison(comparison, &DEFAULT_PLOTS), error))
            return false;
        add_machines(&document, comparison->rows);
    }
    write_document(invocation, &document, out);
    if (format_is(invocation, "json")) write_verdicts_json(comparison, &conclusion->traffic, out);
    if (format_is(invocation, "junit")) write_verdicts_junit(comparison, out);
    return true;
}

/* On a terminal the eye lands on the end, so the answer comes last; on a page it comes first. */
static bool present_ranking(const struct invocation *invocation,
                            const struct conclusion *conclusion, FILE *out, struct error *error) {
    const struct results *results = conclusion->results;
    struct view view = conclusion->view;
    struct document document = {0};
    bool is_page = !format_is(invocation, "table");

    if (is_page) document_add(&document, TITLE, "lockbench report");
    const char *notice = simulation_notice(view.all);
    document_add(&document, PARAGRAPH, view.summary);
    if (notice) document_add(&document, PARAGRAPH, notice);
    if (is_page) add_answer(&document, &view);
    add_traffic(&document, &conclusion->traffic);
    if (format_is(invocation, "html") &&
        !add_figures(&document, figures_of_sweep(&view, &DEFAULT_PLOTS), error))
        return false;
    add_rankings(&document, &view, invocation->given[O_ALL]);
    if (is_page || results->runs > 1) add_machines(&document, view.all);
    if (is_page) {
        document_add_list(&document, "Warnings", results->warnings);
        add_reproduction(&document, results);
    } else {
        add_answer(&document, &view);
    }
    write_document(invocation, &document, out);
    return true;
}

static bool present_choice(const struct invocation *invocation, const struct conclusion *conclusion,
                           FILE *out, struct error *error) {
    const struct choose_decision *decision = &conclusion->decision;
    struct document document = {0};
    bool is_page = !format_is(invocation, "table");
    if (format_is(invocation, "json")) {
        write_cells_json_with(decision_json(decision), conclusion->all,
                              conclusion->results->warnings, out);
        return true;
    }
    if (is_page) document_add(&document, TITLE, "lockbench choose");
    add_decision(&document, decision);
    document_add(&document, PARAGRAPH, conclusion->view.summary);
    if (format_is(invocation, "html") &&
        !add_figures(&document, figures_of_decision(decision, &DEFAULT_PLOTS), error))
        return false;
    add_decision_tables(&document, decision, is_page || invocation->given[O_ALL]);
    if (is_page) {
        add_machines(&document, conclusion->all);
        document_add_list(&document, "Warnings", conclusion->results->warnings);
        add_reproduction(&document, conclusion->results);
    }
    write_document(invocation, &document, out);
    return true;
}

bool present(const struct invocation *invocation, const struct conclusion *conclusion, FILE *out,
             struct error *error) {
    warn_of_each(conclusion->results->warnings);
    if (format_is(invocation, "csv"))
        write_cells_csv(conclusion->all, out);
    else if (format_is(invocation, "gobench"))
        write_gobench(conclusion->all, out);
    else if (has_swap_rows(conclusion->all))
        return present_swaps(invocation, conclusion->all, conclusion->results->warnings, out,
                             error);
    else if (conclusion->kind == CONCLUSION_VERDICT)
        return present_verdict(invocation, conclusion, out, error);
    else if (format_is(invocation, "junit") || invocation->command == GATE)
        return fail(error, "only the result file of one gate has a verdict; 'lockbench compare' "
                           "judges two sweeps");
    else if (conclusion->kind == CONCLUSION_CHOICE)
        return present_choice(invocation, conclusion, out, error);
    else if (format_is(invocation, "json"))
        write_cells_json(conclusion->all, conclusion->results->warnings, out);
    else
        return present_ranking(invocation, conclusion, out, error);
    return true;
}

bool present_new_results(struct result_file *file, enum exit_code *exit_code, struct error *error) {
    const struct invocation *invocation = file->invocation;
    struct conclusion conclusion;
    if (!result_file_close(file, error) ||
        !conclude(invocation, &file->results, &conclusion, error))
        return false;
    conclusion.traffic = file->traffic;
    if (!present(invocation, &conclusion, result_file_other_output(file), error)) return false;
    result_file_print_path(file, format_is(invocation, "table") ? stdout : stderr);
    *exit_code = exit_code_for(&conclusion);
    return true;
}
