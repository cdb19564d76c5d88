/* `lockbench report` prints what files amount to, in any of the formats. */
#include "cli/present.h"

bool report_command(struct invocation *invocation, struct error *error) {
    struct conclusion conclusion;
    return conclude_from_files(invocation, invocation->operands, &conclusion, error) &&
           present(invocation, &conclusion, error);
}
