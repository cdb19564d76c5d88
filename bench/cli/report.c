/* `lockbench report` prints what result files amount to, in any of the formats. */
#include "cli/files.h"
#include "cli/present.h"
#include "cli/program_reports.h"

bool report_command(struct invocation *invocation, struct error *error) {
    if (names_a_profile(invocation)) return report_profile(invocation, error);
    struct results results = {.keeps_arguments = invocation->given[O_RECORD_COMMAND]};
    struct text_buffer buffer;
    struct conclusion conclusion;
    if (!read_files(invocation->operands, &results, error) ||
        !conclude(invocation, &results, &conclusion, error))
        return false;
    bool whole = present(invocation, &conclusion, report_open(invocation, &buffer), error);
    return report_close(invocation, &buffer, whole, error);
}
