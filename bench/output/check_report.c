/* Prints the results of `check` on stdout. */
#include "output/check_report.h"

#include "output/document.h"

enum { REPORT_LINES = 24 };

void print_check_result(const char *label, int width, bool names_parts,
                        const struct check_result *result) {
    const char *indent = text("%*s", width + 10, "");
    struct words report = words_split(result->report, '\n');
    if (result->verdict == CHECK_PASSED)
        put_wrapped(stdout,
                    names_parts ? words_join(result->passed, ", ")
                                : text_counted(result->passed.count, "test"),
                    text("%-*s  ok      ", width, label), indent);
    else
        printf("%-*s  %s %s\n", width, label,
               result->verdict == CHECK_FAILED ? "FAILED " : "not checked:",
               text_printable(result->reason));
    for (size_t i = 0; i < report.count && i < REPORT_LINES; i++)
        if (*report.at[i] && *report.at[i] != '=') printf("    %s\n", text_printable(report.at[i]));
    for (size_t i = 0; i < result->not_judged.count; i++)
        put_wrapped(stdout, result->not_judged.at[i], indent, indent);
    for (size_t i = 0; i < result->remarks.count; i++)
        put_wrapped(stdout, text("remark: %s", result->remarks.at[i]), indent, indent);
}

void print_check_totals(const struct check_totals *totals) {
    const size_t *counts = totals->by_verdict;
    printf("\n%s passed, %zu failed", text_counted(counts[CHECK_PASSED], "lock"),
           counts[CHECK_FAILED]);
    if (counts[CHECK_NOT_RUN]) printf(", %zu not checked", counts[CHECK_NOT_RUN]);
    printf("\n");
    if (totals->passed_in_part)
        printf("Some part could not judge %zu of those that passed.\n", totals->passed_in_part);
}
