/* The default way to explore: short schedules, and then long ones. */
#include "verify/explore/parts.h"

/* Unless a number is asked for, code that takes many steps gets fewer schedules. */
enum { DEFAULT_SCHEDULES = 8000, DEFAULT_STEPS = 5000000 };

static void add_part(struct explorer *explorer, const char *what, const struct task_result *result,
                     const char *outcome) {
    const struct explore_request *request = explorer->request;
    const char *threads = request->contender ? text(" --threads=%u", result->threads) : "";
    explorer_add_part(explorer, what, result, outcome,
                      text("%s --seed=%u --schedule=%u", threads, request->seed, result->schedule));
}

static unsigned default_schedules(const struct contender *contender) {
    struct kinds kinds = contender ? kinds_of(&contender->entry->lock) : (struct kinds){0};
    unsigned schedules = DEFAULT_SCHEDULES;
    for (size_t i = 0; i < kinds.count; i++) schedules += kinds.at[i]->more_schedules;
    return schedules;
}

static bool run_short(struct explorer *explorer, struct error *error) {
    const struct explore_request *request = explorer->request;
    const char *noun = request->contender ? "short schedule" : "schedule";
    unsigned only = request->only_schedule;
    struct task task = {TASK_SHORT, 1, default_schedules(request->contender),
                        .most_steps = DEFAULT_STEPS};
    if (request->schedules) task = (struct task){TASK_SHORT, 1, request->schedules};
    if (only) task = (struct task){TASK_SHORT, only, only};
    struct task_result result;
    if (!explorer_run(explorer, task, &result, error)) return false;
    if (result.is_out_of_time)
        explorer_add_late(explorer, text_counted(result.schedule - task.first, noun),
                          "none failed, but the budget ended before the rest");
    else
        add_part(explorer,
                 result.status == STATUS_OK && !only ? text_counted(result.schedule, noun)
                                                     : text("%s %u", noun, result.schedule),
                 &result,
                 result.cut_short ? text("%u of them too long to finish", result.cut_short) : "");
    return true;
}

static bool run_long(struct explorer *explorer, enum task_kind kind, unsigned threads,
                     struct error *error) {
    const char *what = kind == TASK_LONG      ? text_counted(threads, "thread")
                       : kind == TASK_CARRIES ? "carries"
                                              : "65,536 uses";
    struct task_result result;
    if (task_scenarios(kind, explorer->request->contender).count == 0) return true;
    if (!explorer_run(explorer, (struct task){kind, .threads = threads}, &result, error))
        return false;
    const char *steps = show_measure(result.steps_per_op, UNIT_REAL);
    const char *call = kinds_of(&explorer->request->contender->entry->lock).at[0]->counted_call;
    if (result.is_out_of_time)
        explorer_add_late(explorer, what, "the budget ended");
    else if (result.not_searched)
        words_add(&explorer->exploration->remarks,
                  text("carries of its counters were not judged, since %s", result.not_searched));
    else
        add_part(explorer, what, &result,
                 kind == TASK_LONG ? text("%s steps per %s", steps, call ? call : "acquisition")
                                   : "");
    return true;
}

/* Every number of threads is tried, so that a failure shows from which number on it comes. */
bool explore_sampled(struct explorer *explorer, struct error *error) {
    static const unsigned default_threads[] = {2, 4, 8, 16, 32, 64};
    const struct explore_request *request = explorer->request;
    bool is_only_long = request->only_schedule == ONLY_LONG_SCHEDULES;
    if (!is_only_long && !run_short(explorer, error)) return false;
    if (!explorer_may_go_on(explorer) || (request->only_schedule && !is_only_long) ||
        !request->contender)
        return true;
    size_t given = request->is_exhaustive ? 0 : request->threads.count;
    for (size_t i = 0; i < (given ? given : sizeof default_threads / sizeof(unsigned)); i++) {
        unsigned threads = given ? (unsigned)request->threads.at[i].number : default_threads[i];
        if (!run_long(explorer, TASK_LONG, threads, error)) return false;
    }
    return (!explorer_may_go_on(explorer) || run_long(explorer, TASK_MANY_USES, 2, error)) &&
           (!explorer_may_go_on(explorer) || run_long(explorer, TASK_CARRIES, 2, error));
}
