/* The default of `lockbench explore`: short schedules, and then long ones. */
#include "cli/explore_run.h"

#include <math.h>

/* Unless --schedules is given, code that takes many steps gets fewer schedules. */
enum { DEFAULT_SCHEDULES = 8000, DEFAULT_STEPS = 5000000 };

static void show_failure(struct explore_run *run, const struct task_result *result) {
    const char *threads = run->explorer.contender ? text(" --threads=%u", result->threads) : "";
    explore_show_failure(
        run, result,
        text("%s --seed=%u --schedule=%u", threads, run->explorer.seed, result->schedule));
}

static bool run_short(struct explore_run *run, bool *passed, struct error *error) {
    const char *noun = run->explorer.contender ? "short schedule" : "schedule";
    struct task task = {TASK_SHORT, 1, DEFAULT_SCHEDULES, .most_steps = DEFAULT_STEPS};
    if (!isnan(run->schedules)) task = (struct task){TASK_SHORT, 1, (unsigned)run->schedules};
    if (!isnan(run->only))
        task = (struct task){TASK_SHORT, (unsigned)run->only, (unsigned)run->only};
    struct task_result result;
    if (!explore_task(run, task, &result, error)) return false;
    *passed = result.status == STATUS_OK && !result.is_out_of_time;
    if (result.is_out_of_time) {
        explore_show_incomplete(run, text_counted(result.schedule - task.first, noun),
                                "none failed, but the budget ended before the rest");
        return true;
    }
    bool is_count = *passed && isnan(run->only);
    explore_show(
        run, is_count ? text_counted(result.schedule, noun) : text("%s %u", noun, result.schedule),
        &result, "");
    show_failure(run, &result);
    return *passed || explore_record(run, &result, error);
}

/* It keeps the first failure in `failure`. */
static bool run_long(struct explore_run *run, struct task task, struct task_result *failure,
                     bool *passed, struct error *error) {
    bool contends = task.kind == TASK_LONG;
    const char *what = contends ? text_counted(task.threads, "thread") : "65,536 uses";
    if (task.kind == TASK_CARRIES) what = "carries";
    struct task_result result;
    if (!explore_task(run, task, &result, error)) return false;
    if (result.not_searched) {
        words_add(&run->remarks,
                  text("carries of its counters were not tried, since %s", result.not_searched));
        return true;
    }
    if (result.status != STATUS_OK || result.is_out_of_time) *passed = false;
    if (result.is_out_of_time) {
        explore_show_incomplete(run, what, "the budget ended");
        return true;
    }
    const char *steps = show_measure(result.steps_per_op, UNIT_REAL);
    explore_show(run, what, &result, contends ? text("%s steps per acquisition", steps) : "");
    if (status_is_failure(result.status) && failure->status == STATUS_OK) *failure = result;
    return (!contends && result.status == STATUS_OK) || explore_record(run, &result, error);
}

bool explore_sampled(struct explore_run *run, bool *passed, struct error *error) {
    *passed = true;
    if (run->only != 0 && !run_short(run, passed, error)) return false;
    if (!*passed || run->only > 0 || !run->explorer.contender) return true;
    struct task_result failure = {STATUS_OK};
    for (size_t i = 0; i < run->threads.count; i++) {
        struct task task = {TASK_LONG, .threads = (unsigned)run->threads.at[i].number};
        if (!run_long(run, task, &failure, passed, error)) return false;
    }
    if (*passed &&
        !run_long(run, (struct task){TASK_MANY_USES, .threads = 2}, &failure, passed, error))
        return false;
    if (*passed &&
        !run_long(run, (struct task){TASK_CARRIES, .threads = 2}, &failure, passed, error))
        return false;
    show_failure(run, &failure);
    return true;
}
