/* `lockbench check` tests each lock, prints what was found, and decides the exit code. */
#include "cli/request.h"
#include "verify/check/lock_check.h"

#include <string.h>

static int longest_label(struct contenders contenders) {
    size_t width = 0;
    for (size_t i = 0; i < contenders.count; i++)
        if (strlen(contenders.at[i].label) > width) width = strlen(contenders.at[i].label);
    return (int)width;
}

static bool given_check_options(const struct invocation *invocation, struct check_options *given,
                                struct error *error) {
    double soak_ns = 0;
    if (!option_number(invocation, O_SOAK, (struct range){UNIT_TIME, 0, 864e11}, &soak_ns, error))
        return false;
    *given = (struct check_options){.soak_ns = (uint64_t)soak_ns,
                                    .sanitize_built_ins = invocation->given[O_STRICT] != NULL};
    return cpus_usable(&given->cpus, error) && given_cflags(invocation, &given->cflags, error);
}

static bool check_all(struct contenders contenders, const struct check_options *given,
                      bool names_parts, struct sanitizer *sanitizer, struct check_totals *totals,
                      struct error *error) {
    int width = longest_label(contenders);
    for (size_t i = 0; i < contenders.count; i++) {
        const struct contender *contender = &contenders.at[i];
        struct check_result result;
        if (lock_entry_is_floor(contender->entry)) {
            printf("%-*s  exempt: it is no lock\n", width, contender->label);
            continue;
        }
        if (!lock_check(contender, given, sanitizer, &result, error)) return false;
        print_check_result(contender->label, width, names_parts, &result);
        totals->by_verdict[result.verdict]++;
        if (result.verdict == CHECK_PASSED && result.not_judged.count > 0) totals->passed_in_part++;
    }
    return true;
}

bool check_command(struct invocation *invocation, struct error *error) {
    struct check_options given;
    struct contenders contenders;
    if (!given_check_options(invocation, &given, error) ||
        !given_contenders(invocation, "all", &contenders, error))
        return false;
    struct sanitizer sanitizer = {0};
    struct check_totals totals = {0};
    bool names_parts = invocation->given[O_LOCKS] != NULL;
    bool finished = check_all(contenders, &given, names_parts, &sanitizer, &totals, error);
    sanitizer_close(&sanitizer);
    if (!finished) return false;
    print_check_totals(&totals);
    if (totals.by_verdict[CHECK_FAILED]) raise_exit_code(invocation, EXIT_FINDING);
    bool judged_none = !totals.by_verdict[CHECK_PASSED] && !totals.by_verdict[CHECK_FAILED];
    if (judged_none || totals.by_verdict[CHECK_NOT_RUN] ||
        (invocation->given[O_STRICT] && totals.passed_in_part))
        raise_exit_code(invocation, EXIT_INCONCLUSIVE);
    return true;
}
