/* `lockbench compare` judges one stored run against another. */
#include "cli/files.h"
#include "cli/present.h"
#include "cli/request.h"
#include "system/warning.h"

bool compare_command(struct invocation *invocation, struct error *error) {
    struct comparison comparison = {.base_name = invocation->operands.at[0],
                                    .new_name = invocation->operands.at[1]};
    struct results files[2] = {0};
    struct group rows[2];
    double drift = 0.03;
    if (!given_rule(invocation, &comparison.metric, &comparison.rule.threshold, error) ||
        !option_number(invocation, O_DRIFT, (struct range){UNIT_SHARE, 0, 1}, &drift, error))
        return false;
    for (size_t side = 0; side < 2; side++) {
        if (!read_one_run(invocation, invocation->operands.at[side], &files[side], &rows[side],
                          error))
            return false;
        for (size_t i = 0; i < files[side].warnings.count; i++)
            words_add(&comparison.warnings,
                      text("%s: %s", side ? "NEW" : "BASE", files[side].warnings.at[i]));
    }
    if (!comparison_of_runs(rows[0], rows[1], drift, &comparison, error)) return false;
    warn_of_each(comparison.warnings);
    const struct results no_file = {0};
    struct conclusion conclusion = {CONCLUSION_VERDICT, &no_file, .comparison = comparison};
    invocation->exit_code = exit_code_for(&conclusion);
    return present(invocation, &conclusion, error);
}
