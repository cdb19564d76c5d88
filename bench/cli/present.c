/* Passes a command's files to the analysis, and its conclusion to the report. */
#include "cli/present.h"

#include "cli/files.h"
#include "output/report.h"
#include "system/memory.h"
#include "system/warning.h"

bool conclude_from_files(const struct invocation *invocation, struct words paths,
                         struct conclusion *conclusion, struct error *error) {
    struct results *results = pool_alloc(1, sizeof *results);
    return read_files(invocation, paths, results, error) &&
           conclude(results, invocation->given[O_GOAL], conclusion, error);
}

static bool print_to(FILE *out, const struct invocation *invocation,
                     const struct conclusion *conclusion, struct error *error) {
    struct report_request request = {
        format_of(invocation), invocation->program, .shows_all = invocation->given[O_ALL],
        .needs_verdict = invocation->command == GATE, .is_brief = invocation->command != REPORT};
    warn_of_each(conclusion->results->warnings);
    return write_report(conclusion, request, out, error);
}

bool present(const struct invocation *invocation, const struct conclusion *conclusion,
             struct error *error) {
    if (!goes_to_file(invocation)) return print_to(stdout, invocation, conclusion, error);
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    bool is_whole = print_to(buffer.out, invocation, conclusion, error);
    const char *report = text_buffer_close(&buffer);
    return is_whole && save_report(invocation, report, error);
}

bool present_new_results(struct result_file *file, enum exit_code *exit_code, struct error *error) {
    const struct invocation *invocation = file->invocation;
    struct conclusion conclusion;
    if (!result_file_close(file, error) ||
        !conclude(&file->results, invocation->given[O_GOAL], &conclusion, error))
        return false;
    conclusion.traffic = file->traffic;
    if (!print_to(result_file_other_output(file), invocation, &conclusion, error)) return false;
    result_file_print_path(file, format_is(invocation, "table") ? stdout : stderr);
    *exit_code = exit_code_for(&conclusion);
    return true;
}

/* In a swap, a slower lock is an answer like any other. Having nothing to compare is not. */
enum exit_code exit_code_for(const struct conclusion *conclusion) {
    bool is_finding = conclusion->view.broken.count > 0, is_inconclusive = false;
    if (conclusion->kind == CONCLUSION_CHOICE) is_inconclusive = !conclusion->decision.choice;
    if (conclusion->kind == CONCLUSION_VERDICT) {
        enum verdict verdict = comparison_verdict(&conclusion->comparison);
        is_finding = verdict == VERDICT_REGRESSED;
        is_inconclusive = verdict == VERDICT_INCONCLUSIVE;
    }
    for (size_t i = 0; i < conclusion->swaps.count; i++) {
        is_finding |= conclusion->swaps.at[i].any_failed;
        is_inconclusive |= !conclusion->swaps.at[i].any_compared;
    }
    if (is_finding) return EXIT_FINDING;
    return is_inconclusive ? EXIT_INCONCLUSIVE : EXIT_FINE;
}
