/* Which exhaustive searches are made, and what each is said to have covered. */
#include "verify/explore/parts.h"

/* A loop that counts its rounds is followed for ever more of them, until no search is cut short. */
enum { FIRST_ROUNDS = 4, MOST_ROUNDS = 100000 };

struct planned_search {
    struct task task;
    bool is_finished;
    struct task_result covered; /* By the deepest search that finished. */
    uint32_t covered_rounds;    /* Zero if none did. */
};

struct searches {
    ARRAY_OF(struct planned_search);
};

/* All small searches come first, so that a large one cannot use up their time. */
static struct searches plan_searches(const struct explore_request *request) {
    struct searches plan = {0};
    if (!request->contender) {
        ARRAY_ADD(&plan, (struct planned_search){{TASK_EXHAUSTIVE}});
        return plan;
    }
    struct scenarios scenarios = task_scenarios(TASK_EXHAUSTIVE, request->contender);
    size_t given = request->threads.count; /* By default there are 2 threads, and then 3. */
    for (unsigned i = 0; i < (given ? given : 2); i++)
        for (size_t index = 0; index < scenarios.count; index++) {
            const struct scenario *scenario = &scenarios.at[index];
            struct task task = {TASK_EXHAUSTIVE, .scenario = index};
            task.threads = given ? (unsigned)request->threads.at[i].number : 2 + i;
            task.turns = request->turns ? request->turns : scenario->searched_turns;
            if (!task.turns) task.turns = 1U + (task.threads <= 2);
            if (scenario->turns) task.turns = scenario->turns;
            if (scenario_variants(scenario, &request->contender->entry->lock,
                                  task.threads * task.turns))
                ARRAY_ADD(&plan, (struct planned_search){task});
        }
    return plan;
}

static const char *search_in_words(const struct explorer *explorer, const struct task *task) {
    if (!task->threads) return "every schedule";
    const char *name =
        task_scenarios(TASK_EXHAUSTIVE, explorer->request->contender).at[task->scenario].name;
    return text("%s x %u%s", text_counted(task->threads, "thread"), task->turns,
                name ? text(", %s", name) : "");
}

static void add_finished(struct explorer *explorer, const struct task *task,
                         const struct task_result *result) {
    const char *what = search_in_words(explorer, task),
               *count = text_counted(result->executions, "execution");
    const char *size =
        task->threads ? text(" --threads=%u --turns=%u", task->threads, task->turns) : "";
    if (result->status == STATUS_OK && result->not_searched)
        explorer_add_incomplete(
            explorer, what,
            text("none of %s failed, but %s were not searched", count, result->not_searched));
    else
        explorer_add_part(explorer, what, result,
                          text(result->reads_clock ? "for one clock: %s" : "complete: %s", count),
                          text(" --exhaustive%s", size));
}

static void add_unfinished(struct explorer *explorer, const struct planned_search *search) {
    const char *count = text_counted(search->covered.executions, "execution");
    const char *why = text("the budget ended after %s, none of which failed", count);
    if (search->covered.executions == 0) why = "the budget ended before its first execution";
    if (search->covered_rounds)
        why =
            text("the loop at %s can go on for longer than was searched; none of the %s with up to "
                 "%u rounds of each loop failed",
                 search->covered.cut_at, count, search->covered_rounds);
    explorer_add_incomplete(explorer, search_in_words(explorer, &search->task), why);
}

static const char *first_clock_reading(struct searches plan) {
    for (size_t i = 0; i < plan.count; i++)
        if (plan.at[i].covered.reads_clock) return plan.at[i].covered.reads_clock;
    return NULL;
}

static void describe_coverage(struct explorer *explorer, struct searches plan) {
    const struct contender *contender = explorer->request->contender;
    struct words *lines = &explorer->exploration->coverage;
    bool has_spurious = false;
    for (size_t i = 0; i < plan.count; i++) has_spurious |= plan.at[i].covered.has_spurious;
    words_add(lines, text("A complete search covers every schedule%s%s.",
                          explorer_has_weak_memory(explorer) ? " and every read that C11 allows"
                                                             : " under sequential consistency",
                          has_spurious ? ", with at most one spurious wake-up or failure" : ""));
    if (first_clock_reading(plan))
        words_add(
            lines,
            text("It %s. A search \"for one clock\" covers the same, but only for a clock by\n"
                 "  which every time limit has run out at the next reading. Others are sampled.",
                 first_clock_reading(plan)));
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

/* It stops at a failure, and when the time is up. */
static bool run_pass(struct explorer *explorer, struct searches plan, uint32_t rounds,
                     bool *is_cut_short, struct error *error) {
    *is_cut_short = false;
    for (struct planned_search *search = plan.at; search < plan.at + plan.count; search++) {
        struct task_result result;
        if (search->is_finished) continue;
        search->task.most_rounds = rounds;
        if (!explorer_run(explorer, search->task, &result, error)) return false;
        if (!result.is_out_of_time || !search->covered_rounds) search->covered = result;
        explorer->exploration->is_out_of_time = result.is_out_of_time;
        if (result.is_out_of_time) return true;
        search->covered_rounds = rounds;
        search->is_finished = result.status != STATUS_OK || !result.cut_at;
        *is_cut_short |= !search->is_finished;
        if (search->is_finished) add_finished(explorer, &search->task, &result);
        if (result.status != STATUS_OK) return true;
    }
    return true;
}

/* A hang inside a loop that counts, a livelock, what happens before a time limit, and a lost
 * wake-up that a timeout hides are beyond the search, but not beyond the sampled schedules. */
static bool needs_samples(struct searches plan) {
    for (size_t i = 0; i < plan.count; i++) {
        const struct task_result *covered = &plan.at[i].covered;
        if (covered->cut_at || covered->reads_clock || covered->has_timeouts) return true;
    }
    return false;
}

bool explore_exhaustively(struct explorer *explorer, struct error *error) {
    struct searches plan = plan_searches(explorer->request);
    bool is_cut_short = true;
    for (uint32_t rounds = FIRST_ROUNDS;
         is_cut_short && explorer_may_go_on(explorer) && rounds <= MOST_ROUNDS; rounds *= 2) {
        if (!run_pass(explorer, plan, rounds, &is_cut_short, error)) return false;
        if (rounds == FIRST_ROUNDS && explorer_may_go_on(explorer) && needs_samples(plan) &&
            !explore_sampled(explorer, error))
            return false;
    }
    if (explorer->exploration->verdict > EXPLORED_INCOMPLETE) return true;
    for (size_t i = 0; i < plan.count; i++)
        if (!plan.at[i].is_finished) add_unfinished(explorer, &plan.at[i]);
    describe_coverage(explorer, plan);
    return true;
}
