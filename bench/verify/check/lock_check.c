/* Runs the parts of `check` on one lock until one of them fails, and collects what they say. */
#include "verify/check/lock_check.h"

#include "system/clock.h"
#include "verify/check/many_threads.h"
#include "verify/check/run_scenario.h"

static void record_failure(struct check_result *result, const char *part,
                           const struct error *error) {
    result->verdict = CHECK_FAILED;
    result->reason = text("%s: %s", part, error->text);
}

static uint64_t deadline_of(const struct check_options *options) {
    return options->deadline_ns ? options->deadline_ns : UINT64_MAX;
}

/* A part that gives no verdict once the deadline has passed was cut short by it. */
static bool record_if_out_of_time(const struct check_options *options, const char *part,
                                  struct check_result *result) {
    if (now_ns() < deadline_of(options)) return false;
    result->verdict = CHECK_OUT_OF_TIME;
    result->reason = text("the time ran out at %s", part);
    return true;
}

/* `given_up` collects the names of optional tests that could not judge the lock. */
static void record_other_than_pass(const struct scenario *test, const struct check_options *options,
                                   const struct error *error, struct words *given_up,
                                   struct check_result *result) {
    if (error->kind == ERROR_LOCK_FAILED) {
        record_failure(result, test->name, error);
        if (test->threads == MAX_STAGE_THREADS)
            words_add(&result->remarks,
                      text("this test has %d threads; a lock that is meant for fewer should return "
                           "ENOTSUP from init",
                           MAX_STAGE_THREADS));
    } else if (record_if_out_of_time(options, test->name, result)) {
        return;
    } else if (test->is_optional) {
        words_add(given_up, test->name);
        words_add(&result->not_judged, text("not checked for %s: %s", test->name, error->text));
    } else {
        result->verdict = CHECK_NOT_RUN;
        result->reason = text("%s", error->text);
    }
}

/* The plain scenarios of all its kinds come first, since their findings are the easiest to read. */
static struct scenarios scenarios_in_order(const struct lb_lock *lock) {
    struct scenarios all = scenarios_for(lock, FOR_CHECK), ordered = {0};
    if (is_of_kind(lock, "lock")) scenarios_add(&all, many_threads_scenarios, lock, FOR_CHECK);
    if (is_of_kind(lock, "combining lock"))
        scenarios_add(&all, many_sections_scenarios, lock, FOR_CHECK);
    for (int rank = 0; rank < 3; rank++)
        for (size_t i = 0; i < all.count; i++)
            if ((all.at[i].is_optional ? 2 : all.at[i].strain == STRAIN_SIGNALS) == rank)
                ARRAY_ADD(&ordered, all.at[i]);
    return ordered;
}

static bool run_tests(const struct contender *contender, const struct check_options *options,
                      struct check_result *result, struct error *error) {
    struct scenarios tests = scenarios_in_order(&contender->entry->lock);
    struct words given_up = {0};
    uint64_t soak_end_ns = now_ns() + options->soak_ns;
    for (bool last_round = false; !last_round;) {
        last_round = now_ns() >= soak_end_ns;
        for (size_t i = 0; i < tests.count; i++) {
            if (words_have(given_up, tests.at[i].name) ||
                check_run_scenario(&tests.at[i], contender, options->cpus, deadline_of(options),
                                   i == 0, error))
                continue;
            if (error->kind == ERROR_ORDINARY) return false;
            record_other_than_pass(&tests.at[i], options, error, &given_up, result);
            if (result->verdict != CHECK_PASSED) return true;
        }
    }
    for (size_t i = 0; i < tests.count; i++)
        if (!words_have(given_up, tests.at[i].name))
            words_add_once(&result->passed, tests.at[i].name);
    return true;
}

static bool run_sanitizer(const struct contender *contender, const struct check_options *options,
                          struct sanitizer *sanitizer, struct check_result *result,
                          struct error *error) {
    struct sanitizer_findings found;
    struct words cflags = contender->entry->library ? options->cflags : (struct words){0};
    if (record_if_out_of_time(options, "ThreadSanitizer", result)) return true;
    if (sanitizer_check(sanitizer, contender, cflags, deadline_of(options), &found, error))
        words_add(&result->passed, "ThreadSanitizer");
    else if (error->kind == ERROR_LOCK_FAILED)
        record_failure(result, "ThreadSanitizer", error);
    else if (error->kind == ERROR_ORDINARY)
        return false;
    else if (!record_if_out_of_time(options, "ThreadSanitizer", result))
        words_add(&result->not_judged, text("not checked by ThreadSanitizer: %s", error->text));
    result->report = found.report;
    if (found.races_through_volatile)
        words_add(&result->remarks, "its threads share its own state through volatile accesses, "
                                    "which C11 calls a data race; relaxed atomics avoid that");
    return true;
}

bool lock_check(const struct contender *contender, const struct check_options *options,
                struct sanitizer *sanitizer, struct check_result *result, struct error *error) {
    const struct lock_entry *entry = contender->entry;
    *result = (struct check_result){.verdict = CHECK_PASSED, .report = ""};
    if (entry->lock.hazard && *entry->lock.hazard)
        words_add(&result->remarks, text("it declares a hazard: %s", entry->lock.hazard));
    if (!run_tests(contender, options, result, error)) return false;
    if (result->verdict != CHECK_PASSED) return true;
    if (!entry->library && !options->sanitize_built_ins) return true;
    return run_sanitizer(contender, options, sanitizer, result, error);
}
