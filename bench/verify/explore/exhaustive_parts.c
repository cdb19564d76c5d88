/* Which exhaustive searches are made, and what each is said to have covered. */
#include "verify/explore/parts.h"

/* A search is first made in the hope that it cuts no loop, and ends at once if it does. It is then
 * made for ever more rounds, since a fault in the first few must not wait for all the rest. */
enum { HOPEFUL_ROUNDS = 32, FIRST_ROUNDS = 4, MOST_ROUNDS = 100000 };
enum {
    SAMPLES_ONE_IN = 10
}; /* This part of the time is kept for sampled schedules, if any follow. */

struct planned_search {
    struct task task;
    bool is_finished, needs_samples;
    struct task_result covered; /* By the deepest search that finished. */
    uint32_t covered_rounds;    /* Zero if none did. */
    uint64_t too_short_ns;      /* The time that ran out for the task as it stands, or zero. */
};

struct searches {
    ARRAY_OF(struct planned_search);
    uint64_t deepening_end_ns;
};

static struct searches with_timed_last(struct searches plan, struct scenarios scenarios) {
    struct searches ordered = {0};
    for (int is_timed = 0; is_timed <= 1; is_timed++)
        for (size_t i = 0; i < plan.count; i++)
            if ((scenarios.at[plan.at[i].task.scenario].way != 0) == is_timed)
                ARRAY_ADD(&ordered, plan.at[i]);
    return ordered;
}

/* All small searches come first, so that the large ones get the time that they leave. */
static struct searches plan_searches(const struct explore_request *request) {
    struct searches plan = {0};
    struct task task = {TASK_EXHAUSTIVE, .most_rounds = HOPEFUL_ROUNDS, .stops_at_cut = true};
    if (!request->contender) {
        ARRAY_ADD(&plan, (struct planned_search){task});
        return plan;
    }
    struct scenarios scenarios = task_scenarios(TASK_EXHAUSTIVE, request->contender);
    size_t given = request->threads.count; /* By default there are 2 threads, and then 3. */
    for (unsigned i = 0; i < (given ? given : 2); i++)
        for (size_t index = 0; index < scenarios.count; index++) {
            const struct scenario *scenario = &scenarios.at[index];
            task.scenario = index;
            task.threads = given ? (unsigned)request->threads.at[i].number : 2 + i;
            task.turns = request->turns ? request->turns : scenario->searched_turns;
            if (!task.turns) task.turns = 1U + (task.threads <= 2);
            if (scenario->turns) task.turns = scenario->turns;
            if (scenario_variants(scenario, &request->contender->entry->lock,
                                  task.threads * task.turns))
                ARRAY_ADD(&plan, (struct planned_search){task});
        }
    return with_timed_last(plan, scenarios);
}

static const char *search_in_words(const struct explorer *explorer, const struct task *task) {
    if (!task->threads) return "every schedule";
    const char *name =
        task_scenarios(TASK_EXHAUSTIVE, explorer->request->contender).at[task->scenario].name;
    return text("%s x %u%s", text_counted(task->threads, "thread"), task->turns,
                name ? text(", %s", name) : "");
}

static const char *executions_in_words(uint64_t count) {
    return text("%s%s", count == UINT64_MAX ? "at least " : "", text_counted(count, "execution"));
}

static void add_finished(struct explorer *explorer, const struct task *task,
                         const struct task_result *result) {
    const char *what = search_in_words(explorer, task),
               *count = executions_in_words(result->executions);
    const char *size =
        task->threads ? text(" --threads=%u --turns=%u", task->threads, task->turns) : "";
    if (result->status == STATUS_OK && result->not_searched) {
        explorer_add_incomplete(
            explorer, what,
            text("none of %s failed, but %s were not searched", count, result->not_searched));
        return;
    }
    explorer_add_part(explorer, what, result,
                      text(result->has_one_clock ? "for one clock: %s" : "complete: %s", count),
                      text(" --exhaustive%s", size));
    struct explored_parts parts = explorer->exploration->parts;
    if (result->status == STATUS_OK)
        parts.at[parts.count - 1].coverage = result->has_one_clock ? COVERS_ONE_CLOCK : COVERS_ALL;
}

static void add_unfinished(struct explorer *explorer, const struct planned_search *search) {
    const char *count = executions_in_words(search->covered.executions);
    const char *why = text("the budget ended after %s, none of which failed", count);
    if (search->covered.executions == 0) why = "the budget ended before its first execution";
    if (search->covered_rounds)
        why = text(
            "the loop at %s can go on for longer than was searched; none of the %s with up to "
            "%u rounds of each loop failed. If it counts its rounds, let the count stop at its "
            "last useful value",
            search->covered.cut_at, count, search->covered_rounds);
    explorer_add_incomplete(explorer, search_in_words(explorer, &search->task), why);
}

static void describe_clocks(struct words *lines, struct searches plan) {
    const char *reads = NULL, *reads_one = NULL;
    for (const struct planned_search *search = plan.at; search < plan.at + plan.count; search++) {
        const char **first = search->covered.has_one_clock ? &reads_one : &reads;
        if (!*first) *first = search->covered.reads_clock;
    }
    if (reads_one)
        words_add(
            lines,
            text("It %s. A search \"for one clock\" covers the same, but only for a clock by\n"
                 "  which every time limit has run out at the next reading. Others are sampled.",
                 reads_one));
    else if (reads)
        words_add(lines,
                  text("It %s. Each reading was tried after no time, after each power of two\n"
                       "  of nanoseconds, and near each limit. All that these led to was searched.",
                       reads));
}

static void describe_coverage(struct explorer *explorer, struct searches plan) {
    const struct contender *contender = explorer->request->contender;
    struct words *lines = &explorer->exploration->coverage;
    bool has_spurious = false, is_symmetric = false;
    for (size_t i = 0; i < plan.count; i++) {
        has_spurious |= plan.at[i].covered.has_spurious;
        is_symmetric |= plan.at[i].covered.is_symmetric;
    }
    words_add(lines, text("A complete search covers every schedule%s%s.",
                          explorer_has_weak_memory(explorer) ? " and every read that C11 allows"
                                                             : " under sequential consistency",
                          has_spurious ? ", with at most one spurious wake-up or failure" : ""));
    if (is_symmetric)
        words_add(lines,
                  "Its threads were seen to act alike, so a large search counts only one order of "
                  "their arrival.");
    describe_clocks(lines, plan);
    if (!contender) return;
    const struct lb_lock *lock = &contender->entry->lock;
    struct kinds kinds = kinds_of(lock);
    struct words left_out = {0};
    for (size_t i = 0; i < kinds.count; i++)
        if (kinds.at[i]->describe_search)
            words_add(lines, kinds.at[i]->describe_search(lock, &left_out));
    words_add(&left_out, "counters that overflow");
    words_add(&left_out, "waiters that a later release rescues");
    words_add(lines, text("Left to a run without --exhaustive: %s.",
                          words_in_prose(left_out, left_out.count)));
}

/* A hang inside a loop that counts, a livelock, a rare reading of the clock, and a lost wake-up
 * that a timeout hides are beyond the search, but not beyond the sampled schedules. */
static bool needs_samples(struct searches plan) {
    for (size_t i = 0; i < plan.count; i++)
        if (plan.at[i].needs_samples) return true;
    return false;
}

static bool run_search(struct explorer *explorer, struct planned_search *search, uint64_t share_ns,
                       struct error *error) {
    struct task *task = &search->task;
    struct task_result result;
    task->deadline_ns = share_ns ? explorer->request->now_ns() + share_ns : 0;
    if (!explorer_run(explorer, *task, &result, error)) return false;
    search->needs_samples |= result.cut_at || result.reads_clock || result.has_timeouts;
    search->too_short_ns = result.is_out_of_time ? share_ns : 0;
    if (!result.is_out_of_time || !search->covered_rounds) search->covered = result;
    if (result.is_out_of_time) return true;
    search->is_finished = result.status != STATUS_OK || !result.cut_at;
    if (search->is_finished) add_finished(explorer, task, &result);
    if (!task->stops_at_cut) search->covered_rounds = task->most_rounds;
    task->most_rounds = task->stops_at_cut ? FIRST_ROUNDS : 2 * task->most_rounds;
    task->stops_at_cut = false;
    return true;
}

static bool is_open(const struct planned_search *search) {
    return !search->is_finished && search->task.most_rounds <= MOST_ROUNDS;
}

static uint64_t share_for_deepening(struct searches plan, uint64_t now_ns, uint64_t share_ns) {
    if (!plan.deepening_end_ns) return share_ns;
    uint64_t left_ns = plan.deepening_end_ns > now_ns ? plan.deepening_end_ns - now_ns : 0;
    return left_ns < share_ns ? left_ns : share_ns;
}

/* Each search gets an equal share of the time that is left, so what one does not need goes to the
 * later ones. One that has run out of time starts again only if it can have more. */
static bool run_pass(struct explorer *explorer, struct searches plan, bool samples_follow,
                     bool *ran_any, struct error *error) {
    const struct explore_request *request = explorer->request;
    *ran_any = false;
    for (size_t i = 0; i < plan.count && explorer_may_go_on(explorer); i++) {
        uint64_t now_ns = request->now_ns(), sharers = 0;
        if (!is_open(&plan.at[i]) || (request->deadline_ns && now_ns >= request->deadline_ns))
            continue;
        uint64_t left_ns = request->deadline_ns ? request->deadline_ns - now_ns : UINT64_MAX;
        if (samples_follow && needs_samples(plan)) left_ns -= left_ns / SAMPLES_ONE_IN;
        for (size_t later = i + 1; later < plan.count; later++)
            sharers += is_open(&plan.at[later]) && plan.at[later].too_short_ns < left_ns / 2;
        uint64_t share_ns = (left_ns - 1) / (sharers + 1) + 1;
        if (plan.at[i].covered_rounds) share_ns = share_for_deepening(plan, now_ns, share_ns);
        if (share_ns <= plan.at[i].too_short_ns) continue;
        *ran_any = true;
        if (!run_search(explorer, &plan.at[i], request->deadline_ns ? share_ns : 0, error))
            return false;
    }
    return true;
}

bool explore_exhaustively(struct explorer *explorer, struct error *error) {
    const struct explore_request *request = explorer->request;
    struct searches plan = plan_searches(request);
    if (request->deepening_ns) plan.deepening_end_ns = request->now_ns() + request->deepening_ns;
    for (bool ran_any = true, has_sampled = false; ran_any;) {
        if (!run_pass(explorer, plan, !has_sampled, &ran_any, error)) return false;
        if (has_sampled || !explorer_may_go_on(explorer) || !needs_samples(plan)) continue;
        has_sampled = true;
        if (!explore_sampled(explorer, error)) return false;
    }
    if (explorer->exploration->verdict > EXPLORED_INCOMPLETE) return true;
    for (size_t i = 0; i < plan.count; i++) {
        explorer->exploration->is_out_of_time |= is_open(&plan.at[i]);
        if (!plan.at[i].is_finished) add_unfinished(explorer, &plan.at[i]);
    }
    describe_coverage(explorer, plan);
    return true;
}
