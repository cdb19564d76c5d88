/* Puts the sections of a report together, and writes them in one of the formats. */
#include "output/report.h"

#include "output/adoption.h"
#include "output/decision_report.h"
#include "output/exports.h"
#include "output/plot/figures.h"
#include "output/profile_report.h"
#include "output/screen.h"
#include "output/sections.h"
#include "output/swap_report.h"
#include "output/traffic_report.h"
#include "output/verdicts.h"
#include "system/warning.h"

#include <string.h>

struct report {
    const struct conclusion *conclusion;
    struct report_request request;
    bool is_page; /* It is not for a terminal. */
    bool is_brief;
    struct document document;
    struct document plots; /* Only HTML has any. */
};

static bool is_in(struct report_request request, const char *format) {
    return strcmp(request.format, format) == 0;
}

struct figures figures_of(const struct conclusion *conclusion, const struct plot_request *request) {
    struct figures figures = {0};
    switch (conclusion->kind) {
    case CONCLUSION_RANKING: return figures_of_sweep(&conclusion->view, request);
    case CONCLUSION_VERDICT: return figures_of_comparison(&conclusion->comparison, request);
    case CONCLUSION_CHOICE: return figures_of_decision(&conclusion->decision, request);
    case CONCLUSION_PROFILE: return figures_of_profile(&conclusion->results->profile, request);
    case CONCLUSION_SWAP:
        for (size_t i = 0; i < conclusion->swaps.count; i++)
            add_swap_figure(&figures, &conclusion->swaps.at[i], request);
    }
    return figures;
}

static bool draw_plots(struct report *report, struct error *error) {
    struct figures figures = figures_of(report->conclusion, &DEFAULT_PLOTS);
    if (figures.count) document_add(&report->plots, HEADING, "Plots");
    for (size_t i = 0; i < figures.count; i++) {
        struct block *block = document_add(&report->plots, FIGURE, figures.at[i].caption);
        size_t size = 0;
        if (figures.at[i].warning) warn_user("%s", figures.at[i].warning);
        block->folded = figures.at[i].continues;
        if (!figure_draw(&figures.at[i], PICTURE_SVG, &block->svg, &size, error)) return false;
    }
    return true;
}

static void append(struct document *document, struct document more) {
    for (size_t i = 0; i < more.count; i++) ARRAY_ADD(document, more.at[i]);
}

/* On a terminal these are left out, and the warnings have gone to stderr. */
static void add_provenance(struct report *report) {
    const struct conclusion *conclusion = report->conclusion;
    if (!report->is_page) return;
    add_machines(&report->document, conclusion->all);
    document_add_list(&report->document, "Warnings", conclusion->results->warnings);
    if (conclusion->kind != CONCLUSION_SWAP)
        add_reproduction(&report->document, conclusion->results);
}

/* The table gets the lines that the answer leaves. */
static void compose_brief_ranking(struct report *report) {
    enum { FEWEST_ROWS = 12, MOST_ROWS = 24, LINES_AROUND_ROWS = 4 };
    const struct view *view = &report->conclusion->view;
    struct document end = {0};
    add_failures(&end, view);
    add_false_sharing(&end, &report->conclusion->traffic);
    add_brief_answer(&end, view);
    size_t taken = document_lines(&report->document) + document_lines(&end) + LINES_AROUND_ROWS;
    size_t rows = taken + FEWEST_ROWS > SCREEN_LINES ? FEWEST_ROWS : SCREEN_LINES - taken;
    add_brief_ranking(&report->document, view, rows < MOST_ROWS ? rows : MOST_ROWS);
    append(&report->document, end);
}

/* On a terminal the eye lands on the end, so the answer comes last; on a page it comes first. */
static void compose_ranking(struct report *report) {
    struct document *document = &report->document;
    const struct view *view = &report->conclusion->view;
    const char *notice = simulation_notice(view->all);
    document_add(document, PARAGRAPH, view->summary);
    if (notice) document_add(document, PARAGRAPH, notice);
    if (report->is_brief) {
        compose_brief_ranking(report);
        return;
    }
    if (report->is_page) add_answer(document, view);
    add_traffic(document, &report->conclusion->traffic);
    append(&report->document, report->plots);
    add_rankings(document, view, report->request.shows_all);
    add_provenance(report);
    if (report->is_page) return;
    if (report->conclusion->results->runs > 1) add_machines(document, view->all);
    add_answer(document, view);
}

static void compose_verdict(struct report *report) {
    const struct comparison *comparison = &report->conclusion->comparison;
    if (report->is_brief)
        add_false_sharing(&report->document, &report->conclusion->traffic);
    else
        add_traffic(&report->document, &report->conclusion->traffic);
    add_verdicts(&report->document, comparison);
    append(&report->document, report->plots);
    if (is_in(report->request, "html")) add_machines(&report->document, comparison->rows);
}

static void compose_choice(struct report *report) {
    const struct choose_decision *decision = &report->conclusion->decision;
    const char *notice = simulation_notice(decision->rows);
    add_decision(&report->document, decision, report->is_brief);
    if (decision->rows.count)
        document_add(&report->document, PARAGRAPH, view_of(decision->rows).summary);
    if (notice) document_add(&report->document, PARAGRAPH, notice);
    append(&report->document, report->plots);
    add_finalists(&report->document, decision, report->is_page || report->request.shows_all);
    if (!report->is_brief) add_shortfalls(&report->document, decision);
    if (decision->verdict == CHOOSE_CHANGE)
        add_adoption(&report->document, decision->finalists.at[0].row, report->request.lockbench);
    add_provenance(report);
}

static void compose_swap(struct report *report) {
    for (size_t i = 0; i < report->conclusion->swaps.count; i++)
        add_swap_ranking(&report->document, &report->conclusion->swaps.at[i],
                         report->request.lockbench);
    add_provenance(report);
    append(&report->document, report->plots);
}

static void compose_profile(struct report *report) {
    const struct results *file = report->conclusion->results;
    const char *command = file->profile.at[0].at[S_COMMAND].text;
    if (command) document_add(&report->document, COMMAND, command);
    add_profile_tables(&report->document, &file->profile, report->request.shows_all);
    add_profile_answer(&report->document, &file->profile, report->request.lockbench,
                       file->can_be_reread ? file->paths.at[0] : NULL);
    append(&report->document, report->plots);
}

static bool write_document(const struct conclusion *conclusion, struct report_request request,
                           FILE *out, struct error *error) {
    static const struct {
        const char *title;
        void (*compose)(struct report *report);
    } kinds[] = {[CONCLUSION_RANKING] = {"lockbench report", compose_ranking},
                 [CONCLUSION_VERDICT] = {NULL, compose_verdict},
                 [CONCLUSION_CHOICE] = {"lockbench choose", compose_choice},
                 [CONCLUSION_SWAP] = {"lockbench swap", compose_swap},
                 [CONCLUSION_PROFILE] = {"lockbench profile", compose_profile}};
    struct report report = {conclusion, request, .is_page = !is_in(request, "table")};
    report.is_brief = request.is_brief && !report.is_page && !request.shows_all;
    const char *title = kinds[conclusion->kind].title;
    if (is_in(request, "html") && !draw_plots(&report, error)) return false;
    if (report.is_page && title) document_add(&report.document, TITLE, title);
    kinds[conclusion->kind].compose(&report);
    if (report.is_brief) document_fit_screen(&report.document);
    if (is_in(request, "html")) write_html(&report.document, out);
    if (is_in(request, "markdown")) write_markdown(&report.document, out);
    if (is_in(request, "table")) write_terminal(&report.document, out);
    return true;
}

static void write_json(const struct conclusion *conclusion, FILE *out) {
    json_t *findings = NULL;
    switch (conclusion->kind) {
    case CONCLUSION_PROFILE: write_profile_json(&conclusion->results->profile, out); return;
    case CONCLUSION_VERDICT:
        write_verdicts_json(&conclusion->comparison, &conclusion->traffic, out);
        return;
    case CONCLUSION_CHOICE: findings = decision_json(&conclusion->decision); break;
    case CONCLUSION_RANKING:
        findings = json_pack("{so so so*}", "answer", answer_json(&conclusion->view), "rankings",
                             rankings_json(&conclusion->view), "cache_lines",
                             traffic_json(&conclusion->traffic));
        break;
    case CONCLUSION_SWAP:
        findings = json_pack("{s[]}", "swaps");
        for (size_t i = 0; i < conclusion->swaps.count; i++)
            json_array_append_new(json_object_get(findings, "swaps"),
                                  swap_ranking_json(&conclusion->swaps.at[i]));
    }
    write_cells_json(findings, conclusion->all, conclusion->results->warnings, out);
}

/* JUnit has no place for a simulation's traffic, so that goes to stderr. */
static void write_junit(const struct conclusion *conclusion, FILE *out) {
    struct document traffic = {0};
    add_traffic(&traffic, &conclusion->traffic);
    if (traffic.count) write_terminal(&traffic, stderr);
    write_verdicts_junit(&conclusion->comparison, out);
}

static bool check_suits(const struct conclusion *conclusion, struct report_request request,
                        struct error *error) {
    bool needs_verdict = request.needs_verdict || is_in(request, "junit");
    if (conclusion->kind == CONCLUSION_PROFILE && (needs_verdict || is_in(request, "gobench")))
        return fail(error, "a profile has no --format=%s", request.format);
    if (conclusion->kind != CONCLUSION_PROFILE && is_in(request, "folded"))
        return fail(error, "only a profile has call stacks for --format=folded");
    if (is_in(request, "csv") || is_in(request, "gobench")) return true;
    if (needs_verdict && conclusion->kind == CONCLUSION_SWAP)
        return fail(error, "only the result file of a gate has a verdict, and this is a swap's");
    if (needs_verdict && conclusion->kind != CONCLUSION_VERDICT)
        return fail(error, "only the result file of one gate has a verdict; 'lockbench compare' "
                           "judges two sweeps");
    return !conclusion->why_unranked || fail(error, "%s", conclusion->why_unranked);
}

bool write_report(const struct conclusion *conclusion, struct report_request request, FILE *out,
                  struct error *error) {
    if (!check_suits(conclusion, request, error)) return false;
    if (is_in(request, "csv") && conclusion->kind == CONCLUSION_PROFILE)
        profile_write(&conclusion->results->profile, out);
    else if (is_in(request, "folded"))
        write_folded_stacks(&conclusion->results->profile, out);
    else if (is_in(request, "csv"))
        write_cells_csv(conclusion->all, out);
    else if (is_in(request, "gobench"))
        write_gobench(conclusion->all, out);
    else if (is_in(request, "json"))
        write_json(conclusion, out);
    else if (is_in(request, "junit"))
        write_junit(conclusion, out);
    else
        return write_document(conclusion, request, out, error);
    return true;
}
