/* Starts the process and the threads of one scenario, watches them, and works out what happened. */
#include "verify/check/run_scenario.h"

#include "contenders/plugin.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/random.h"
#include "verify/check/real_engine.h"
#include "verify/check/stalls.h"
#include "verify/check/stray_writes.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { SET_UP_SECONDS = 10 };
/* MORE_THAN_CPUS uses at most this many CPUs, and this many threads more. */
enum { OVERSUBSCRIBED_CPUS = 8, EXTRA_THREADS = 3 };
enum { MOST_ONE_PER_CPU = 16, CPUS_FOR_MANY_THREADS = 2, MOST_LOCK_MIB = 1024 };

static void run_body(unsigned index, void *context) {
    struct check_run *run = context;
    real_engine_run(&run->threads[index]);
}

static void run_in_child(void *argument) {
    struct check_run *run = argument;
    struct error error;
    real_engine_open(run);
    run->lock_threads = (struct lock_threads){
        .locks = &run->locks, .context = run, .body = run_body, .has_full_stacks = true};
    if (!cpu_mask_apply(&run->cpus, &error) ||
        !lock_entry_load(run->contender->entry, &run->locks.lock, &error) ||
        !lock_threads_create(&run->lock_threads, &error))
        stage->engine->end(&error);
    run->set_up_ended = true;
    run->start_ns = now_ns();
    lock_threads_start(&run->lock_threads);
    watch_until_finished(run);
    child_set_timeout(timeout_within(SET_UP_SECONDS * SECOND, run->deadline_ns));
    lock_threads_end(&run->lock_threads);
}

static bool check_outcome(const struct check_run *run, const struct child_end *end,
                          struct error *error) {
    if (*run->failure.text) {
        *error = run->failure;
        return false;
    }
    if (end->timed_out && now_ns() >= run->deadline_ns)
        return fail_as(error, ERROR_UNSUPPORTED, "the time was over");
    if (end->timed_out)
        return fail_as(error, ERROR_LOCK_FAILED, "its set-up or tear-down never ended");
    if (WIFSIGNALED(end->status) &&
        (WTERMSIG(end->status) == SIGKILL || WTERMSIG(end->status) == SIGXCPU))
        return fail_as(error, ERROR_UNSUPPORTED,
                       "the system ended the test, as it does at a limit on memory or CPU time: %s",
                       child_end_in_words(end));
    if (!end->returned)
        return fail_as(error, ERROR_LOCK_FAILED, "it crashed: %s", child_end_in_words(end));
    return true;
}

static unsigned thread_count_for(const struct scenario *scenario, unsigned cpus) {
    if (scenario->threads == MORE_THAN_CPUS) return cpus + EXTRA_THREADS;
    if (scenario->threads != ONE_PER_CPU) return (unsigned)scenario->threads;
    if (cpus < 2) return 2;
    return cpus > MOST_ONE_PER_CPU ? MOST_ONE_PER_CPU : cpus;
}

static struct check_run *new_run(const struct scenario *scenario, const struct contender *contender,
                                 struct cpu_list cpus) {
    struct check_run *run = shared_alloc(sizeof *run);
    if (scenario->threads == MORE_THAN_CPUS && cpus.count > OVERSUBSCRIBED_CPUS)
        cpus.count = OVERSUBSCRIBED_CPUS;
    if (scenario->threads == MAX_STAGE_THREADS && cpus.count > CPUS_FOR_MANY_THREADS)
        cpus.count = CPUS_FOR_MANY_THREADS;
    run->stage.scenario = *scenario;
    run->contender = contender;
    run->cpus = cpu_mask_of(cpus);
    run->locks = scenario_locks(scenario, &contender->entry->lock, contender->params);
    run->locks.threads = thread_count_for(scenario, (unsigned)cpus.count);
    run->locks.numa_nodes = run->numa_nodes;
    for (unsigned i = 0; i < run->locks.threads; i++) {
        run->numa_nodes[i] = i % 2;
        run->threads[i].run = run;
        run->threads[i].index = i;
        run->threads[i].random = random_stream(now_ns(), i);
    }
    return run;
}

/* Says in which situation the test ended. The set-up of a lock has worked in earlier tests, so in
 * an optional one its failure, even by an assertion, only means that the lock has a limit. */
static void add_situation(const struct check_run *run, struct error *error) {
    const struct scenario *scenario = &run->stage.scenario;
    const char *function = scenario_function(scenario, &run->locks.lock);
    struct error cause = *error;
    if (scenario->is_optional && !run->set_up_ended) {
        const char *size = scenario->permits ? text_counted(scenario->permits, "permit")
                                             : text_counted(run->locks.threads, "thread");
        fail_as(error, ERROR_UNSUPPORTED, "with %s, %s", size, cause.text);
    } else if (!run->set_up_ended && run->failure.kind == ERROR_UNSUPPORTED) {
        fail_as(error, ERROR_UNSUPPORTED, "it does not support this machine or these parameters");
    } else if (run->stage.is_rehearsal && cause.kind == ERROR_LOCK_FAILED) {
        fail_as(error, ERROR_UNSUPPORTED,
                "it does not work once its counters are moved on to %s by %s, so it may keep "
                "state that is out of sight",
                text_counted(run->stage.count, scenario->counts), function);
    } else if (scenario->counts && cause.kind == ERROR_LOCK_FAILED) {
        fail_as(error, ERROR_LOCK_FAILED, "%s (at %s by %s)", cause.text,
                text_counted(run->stage.count, scenario->counts), function);
    }
}

/* A stray write is reported before any other finding, because it is the likely cause of that. */
static bool run_and_judge(struct check_run *run, bool amid_zeroes, struct error *error) {
    if (run->stage.scenario.is_optional && lock_set_bytes(&run->locks) >> 20 > MOST_LOCK_MIB)
        return fail_as(error, ERROR_UNSUPPORTED, "it needs over %d MiB", MOST_LOCK_MIB);
    struct guarded_locks guarded = guarded_locks_place(&run->locks, amid_zeroes);
    struct child_end end;
    uint64_t timeout_ns = timeout_within(SET_UP_SECONDS * SECOND, run->deadline_ns);
    bool passed = child_run(run_in_child, run, timeout_ns, &end, error) &&
                  check_no_stray_write(&guarded, error) && check_outcome(run, &end, error);
    guarded_locks_free(&guarded);
    return passed;
}

bool check_run_scenario(const struct scenario *scenario, const struct contender *contender,
                        struct cpu_list cpus, uint64_t deadline_ns, bool amid_zeroes,
                        struct error *error) {
    struct check_run *run = new_run(scenario, contender, cpus);
    run->deadline_ns = deadline_ns;
    bool passed = run_and_judge(run, amid_zeroes, error);
    if (!passed) add_situation(run, error);
    shared_free(run, sizeof *run);
    return passed;
}
