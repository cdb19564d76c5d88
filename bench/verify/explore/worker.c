/* Loads the library, runs the schedules or the search, and writes down how they ended. */
#include "verify/explore/worker.h"

#include "output/progress.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/random.h"
#include "system/units.h"
#include "verify/explore/exhaustive.h"
#include "verify/explore/guard.h"
#include "verify/explore/lock_subject.h"
#include "verify/explore/memory/order_table.h"
#include "verify/explore/names.h"
#include "verify/explore/report.h"
#include "verify/explore/sampler.h"
#include "verify/explore/steps.h"

#include <fcntl.h>
#include <unistd.h>

enum {
    MANY_USES_TURN = 200,
    CARRIES_TURN = 4,
    SIMPLE_SCHEDULES = 100,
    ATTEMPTS_BEFORE_SYMMETRY = 10000
};

static struct work *work;
static const struct explore_request *request;
static struct lb_lock lock;
static struct search search;
static struct progress progress;
static double budget_ns;
static struct words remarks;
static struct scenarios scenarios; /* These are for the task. */
static struct scenario scenario;   /* This one was staged last. */

#define KEEP(field, string) snprintf(work->field, sizeof work->field, "%s", string)

static void show_progress(uint64_t now) {
    const struct task *task = &work->task;
    double elapsed = (double)(now - progress.start_ns);
    if (task->kind == TASK_SHORT) {
        double share =
            (work->result.schedule - task->first + 1.0) / (task->last - task->first + 1.0);
        progress.is_budget = task->most_steps || elapsed / share > budget_ns;
        progress.expected_ns = elapsed / share < budget_ns ? elapsed / share : budget_ns;
        progress_show(&progress, elapsed, text_counted(work->result.schedule, "schedule"));
    } else if (task->kind == TASK_EXHAUSTIVE) {
        progress_show(&progress, elapsed, text_counted(search.executions, "execution"));
    }
}

static bool is_late(void) {
    return explorer_is_late(request) ||
           (work->task.deadline_ns && request->now_ns() >= work->task.deadline_ns);
}

static bool may_go_on(void) {
    static uint64_t next_look;
    uint64_t now = now_ns();
    if (now >= next_look) {
        next_look = now + 100 * MS;
        child_set_timeout(WORK_TIMEOUT_SECONDS * SECOND);
        if (request->shows_progress) show_progress(now);
    }
    return !is_late();
}

static void begin_program(void) {
    library_reset();
    fiber_start(0, library_run_main);
    execution_add_thread();
}

static const struct subject program = {begin_program, .is_program = true};

static enum memory_model memory_model(void) {
    return work->has_weak_memory ? MEMORY_C11 : MEMORY_SC;
}

static const struct subject *subject_of(struct staging staging) {
    scenario = staging.scenario;
    work->result.threads = (unsigned)scenario.threads;
    return lock_subject(&lock, request->contender->params, staging);
}

static bool failed_after_freeing(void) {
    return execution.ending > ENDING_UNSUPPORTED && staged.is_freed;
}

static void run_short_schedule(unsigned number) {
    static bool is_unsafe_to_free;
    uint64_t random = random_stream(request->seed, number);
    struct schedule schedule = schedule_draw(random_next(&random), memory_model());
    if (!request->contender) {
        sample(&program, memory_model(), schedule);
        return;
    }
    uint64_t seed = random_next(&random);
    struct staging staging = staging_draw(scenarios, seed, number <= SIMPLE_SCHEDULES);
    if (staging.scenario.frees && is_unsafe_to_free) staging = staging_draw(scenarios, seed, true);
    if (staging.is_crowded) schedule = schedule_for_crowd(schedule);
    staging.knows_order = schedule.stale_one_in == 0;
    sample(subject_of(staging), memory_model(), schedule);
    if (!failed_after_freeing() || lock.safe_to_free) return;
    is_unsafe_to_free = true;
    words_add(&remarks, text("unsafe to free right after an acquire: %s", report_why()));
    execution.ending = ENDING_NONE;
}

static void run_short_schedules(void) {
    const struct task *task = &work->task;
    uint64_t steps = 0;
    for (unsigned number = task->first;; number++) {
        work->result.schedule = number;
        run_short_schedule(number);
        steps += sampled_steps();
        work->result.cut_short += sampled_was_cut_short();
        if (execution.ending || number == task->last) return;
        if (task->most_steps && steps > task->most_steps) return;
        if (may_go_on()) continue;
        work->result.schedule++;
        execution_end(ENDING_OUT_OF_TIME, NULL);
        return;
    }
}

static void run_long_schedules(void) {
    enum task_kind kind = work->task.kind;
    uint64_t random = random_stream(request->seed, 0);
    struct staging staging = {.numa_nodes = 2, .random = random_next(&random), .knows_order = true};
    struct schedule schedule = {random, kind == TASK_LONG ? POLICY_UNIFORM : POLICY_PRIORITY,
                                kind == TASK_CARRIES ? CARRIES_TURN : MANY_USES_TURN,
                                .patience = kind == TASK_LONG ? UINT32_MAX : 4};
    for (size_t i = 0; i < scenarios.count && !execution.ending; i++) {
        staging.scenario = scenarios.at[i];
        if (!staging.scenario.threads) staging.scenario.threads = (int)work->task.threads;
        sample(subject_of(staging), MEMORY_UNTRACKED, schedule);
        if (kind == TASK_LONG && i == 0) work->result.steps_per_op = staged.steps_per_use;
    }
}

static const char *uses_in_words(void) {
    return text("%s %s calls of %s", show_measure((double)stage->count, UNIT_REAL),
                strcmp(scenario.counts, "failure") == 0 ? "failed" : "successful",
                scenario_function(&scenario, &lock));
}

/* This runs after a crash too, which a jump may have caused. */
static void excuse_rehearsal(void) {
    if (!scenario.counts || execution.ending <= ENDING_UNSUPPORTED || !stage->is_rehearsal) return;
    KEEP(not_searched, text("its state cannot be moved on to %s", uses_in_words()));
    execution.ending = ENDING_NONE;
}

static void search_lock(void) {
    const struct task *task = &work->task;
    struct staging staging = {scenarios.at[task->scenario], .numa_nodes = 2, .is_fixed = true};
    staging.scenario.threads = (int)task->threads;
    staging.scenario.turns = task->turns;
    if (staging.scenario.is_symmetric) search.symmetry_after = ATTEMPTS_BEFORE_SYMMETRY;
    uint64_t variants = scenario_variants(&staging.scenario, &lock, task->threads * task->turns);
    for (; staging.variant < variants && !execution.ending; staging.variant++) {
        search_exhaustively(subject_of(staging), memory_model(), &search);
        if (search.stops_at_cut && search.cut_pc) return;
    }
}

static void run_search(void) {
    search.most_rounds = work->task.most_rounds;
    search.stops_at_cut = work->task.stops_at_cut;
    search.merges_states = !order_table || !order_table->looks_for_cycles;
    if (request->contender)
        search_lock();
    else
        search_exhaustively(&program, memory_model(), &search);
    work->result.executions = search.executions;
    work->result.is_symmetric = search.is_symmetric;
    work->result.has_one_clock = search.has_one_clock;
    work->result.has_spurious = search.has_spurious;
    work->result.has_timeouts = search.has_timeouts && request->contender;
    if (search.cut_pc) KEEP(cut_at, name_of_code(search.cut_pc));
    if (execution.ignored_wide_race)
        KEEP(not_searched, "the outcomes of a race between wide plain accesses");
    if (fiber_world.drew_random_number) KEEP(not_searched, "other random numbers");
    if (search.clock_pc) KEEP(reads_clock, text("reads the clock%s", at_code(search.clock_pc)));
}

static void keep_lines(char *field, size_t size, struct words lines) {
    if (lines.count > 0) snprintf(field, size, "%s", words_join(lines, "\n"));
}

static const char *failure_in_words(void) {
    const char *why = report_why();
    if (execution.ending == ENDING_UNSUPPORTED) return why;
    if (scenario.counts) return text("after %s: %s", uses_in_words(), why);
    if (failed_after_freeing()) return text("unsafe to free right after an acquire: %s", why);
    if (execution.ending == ENDING_USE_AFTER_FREE) return text("use after free: %s", why);
    if (scenario.failure_means) return text("%s: %s", scenario.failure_means, why);
    if (stage && stage->hang_means && execution.ending == ENDING_HANG)
        return text("%s: %s", stage->hang_means, why);
    return why;
}

static void write_result(void) {
    static const enum status statuses[] = {[ENDING_UNSUPPORTED] = STATUS_UNSUPPORTED,
                                           [ENDING_VIOLATION] = STATUS_VIOLATION,
                                           [ENDING_RACE] = STATUS_VIOLATION,
                                           [ENDING_USE_AFTER_FREE] = STATUS_VIOLATION,
                                           [ENDING_HANG] = STATUS_STALLED,
                                           [ENDING_ENDLESS_LOOP] = STATUS_STALLED,
                                           [ENDING_CRASH] = STATUS_CRASHED};
    work->result.status = statuses[execution.ending];
    work->result.is_out_of_time = execution.ending == ENDING_OUT_OF_TIME;
    work->result.has_own_work = execution.has_own_work;
    if (work->result.status != STATUS_OK) KEEP(why, failure_in_words());
    if (status_is_failure(work->result.status))
        keep_lines(work->details, sizeof work->details, report_details());
    struct words more = report_remarks();
    for (size_t i = 0; i < more.count; i++) words_add(&remarks, more.at[i]);
    keep_lines(work->remarks, sizeof work->remarks, remarks);
}

static void load_and_run(void) {
    if (request->contender) scenarios = task_scenarios(work->task.kind, request->contender);
    if (request->contender ? !library_load_lock(work->library, &lock, &work->error)
                           : !library_load_program(work->library, &work->error)) {
        work->has_error = work->error.kind == ERROR_ORDINARY;
        execution_end(ENDING_UNSUPPORTED, work->error.text);
    } else if (work->task.kind == TASK_SHORT) {
        run_short_schedules();
    } else if (work->task.kind == TASK_EXHAUSTIVE) {
        run_search();
    } else {
        run_long_schedules();
    }
}

/* What the code prints through the real C++ library is dropped, like the rest of its output. */
void work_on(void *shared) {
    work = shared;
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    request = work->request;
    budget_ns =
        (double)(request->deadline_ns ? request->deadline_ns : NEVER) - (double)request->now_ns();
    progress = progress_start(budget_ns, true);
    execution.subject = &program;
    execution.may_go_on = may_go_on;
    execution.is_late = is_late;
    if (order_table) order_table->is_searching = work->task.kind == TASK_EXHAUSTIVE;
    names_use_library(work->library);
    run_guarded(load_and_run);
    progress_clear(&progress);
    child_set_timeout(WORK_TIMEOUT_SECONDS * SECOND);
    excuse_rehearsal();
    write_result();
}
