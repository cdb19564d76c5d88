/* Turns the verdicts of both verifiers into what `choose` may say of a lock. */
#include "verify/finalist.h"

#include "analysis/decision.h"
#include "contenders/plugin.h"
#include "system/clock.h"
#include "verify/check/lock_check.h"
#include "verify/explore/explore.h"

static bool passes_check(const struct contender *contender, struct check_options options,
                         const char **passed, struct error *error) {
    struct sanitizer sanitizer = {0};
    struct check_result result;
    bool ran = lock_check(contender, &options, &sanitizer, &result, error);
    sanitizer_close(&sanitizer);
    if (!ran) return fail_in(error, "cannot check %s", contender->label);
    if (result.verdict == CHECK_FAILED)
        return fail_as(error, ERROR_LOCK_FAILED, "it failed check: %s", result.reason);
    if (result.verdict == CHECK_OUT_OF_TIME)
        return fail_as(error, ERROR_UNSUPPORTED, "%s", NOT_VERIFIED_IN_TIME);
    if (result.verdict != CHECK_PASSED)
        return fail_as(error, ERROR_UNSUPPORTED, "check could not judge it: %s", result.reason);
    *passed = result.not_judged.count ? "part of check" : "check";
    return true;
}

/* A lock that `explore` cannot judge, or not within its share of the time, may still be chosen. */
bool verify_finalist(const struct contender *contender, struct cpu_list cpus, struct words cflags,
                     struct time_to_verify time, const char **passed, struct error *error) {
    if (contender_passed_in_ci(contender)) {
        *passed = text("%s in lockbench's own CI", contender_passed_in_ci(contender));
        return true;
    }
    uint64_t start = now_ns();
    struct exploration exploration;
    if (!is_source_path(contender->entry->name)) cflags = (struct words){0};
    struct check_options options = {cpus, cflags, .deadline_ns = start + (uint64_t)time.most_ns};
    struct explore_request request = {contender, .seed = 1, .now_ns = now_ns,
                                      .deadline_ns = start + (uint64_t)time.share_ns,
                                      .cflags = cflags};
    if (!passes_check(contender, options, passed, error)) return false;
    if (!explore(&request, &exploration, error))
        return fail_in(error, "cannot explore %s", contender->label);
    if (exploration.verdict == EXPLORED_FAILED)
        return fail_as(error, ERROR_LOCK_FAILED, "it failed explore: %s", exploration.reason);
    if (exploration.verdict == EXPLORED_OK && !exploration.is_out_of_time &&
        !exploration.is_only_modelled && exploration.notes.count == 0)
        *passed = text("%s and explore", *passed);
    return true;
}
