/* Starts the process and the threads of one test, watches them, and works out what happened. */
#include "verify/check/check_run.h"

#include "contenders/plugin.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"
#include "system/random.h"
#include "verify/check/stalls.h"
#include "verify/check/stray_writes.h"

#include <signal.h>
#include <stdarg.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TEST_MS = 100, LEAST_PROGRESS = 100, EXTRA_MS = 400, SET_UP_SECONDS = 10 };
/* MORE_THAN_CPUS uses at most this many CPUs, and this many threads more. */
enum { OVERSUBSCRIBED_CPUS = 8, EXTRA_THREADS = 3 };
enum { MOST_ONE_PER_CPU = 16, CPUS_FOR_MANY_THREADS = 2, MOST_LOCK_MIB = 1024 };

/* A thread that comes second waits here until the first has ended the process. */
static _Noreturn void end_with(struct check_run *run, const struct error *error) {
    if (atomic_exchange(&run->failed, true))
        for (;;) pause();
    run->failure = *error;
    _exit(0);
}

void check_fail(struct check_run *run, const char *format, ...) {
    struct error error = {.kind = ERROR_LOCK_FAILED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    end_with(run, &error);
}

void check_give_up(struct check_run *run, const char *format, ...) {
    struct error error = {.kind = ERROR_UNSUPPORTED};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.text, sizeof error.text, format, arguments);
    va_end(arguments);
    end_with(run, &error);
}

uint64_t timeout_within(uint64_t timeout_ns, uint64_t deadline_ns) {
    uint64_t now = now_ns(), left_ns = deadline_ns > now ? deadline_ns - now : 0;
    return timeout_ns < left_ns ? timeout_ns : left_ns;
}

void note_count(struct check_run *run, uint64_t count) {
    atomic_store_explicit(&run->count, count, memory_order_relaxed);
}

void note_progress(struct check_thread *thread) {
    atomic_store_explicit(&thread->progress, thread->progress + 1, memory_order_relaxed);
}

/* A thread that has hardly had the lock gets some more time. */
bool has_time_left(const struct check_thread *thread) {
    uint64_t extra_ns = thread->progress < LEAST_PROGRESS ? EXTRA_MS * MS : 0;
    return now_ns() < thread->run->end_ns + extra_ns;
}

void restart_clock(struct check_run *run) {
    run->end_ns = now_ns() + TEST_MS * MS;
}

void wait_for_all(struct check_thread *thread) {
    pthread_barrier_wait(&thread->run->barrier);
}

bool all_go_on(struct check_thread *thread, bool go_on) {
    wait_for_all(thread);
    if (thread->index == 0) thread->run->go_on = go_on;
    wait_for_all(thread);
    return thread->run->go_on;
}

uint64_t threads_cpu_ns(const struct check_run *run, unsigned first) {
    uint64_t total = 0;
    for (unsigned i = first; i < run->locks.threads; i++)
        total += thread_cpu_ns(run->lock_threads.threads[i].handle);
    return total;
}

void await_rest(struct check_thread *thread, unsigned first) {
    enum { QUIET_MS = 30, POLLING_CPU_MS = 10, MOST_LOOKS = 16 };
    uint64_t at_start_ns = threads_cpu_ns(thread->run, first), used_ns = at_start_ns;
    for (int look = 0; look < MOST_LOOKS; look++) {
        uint64_t before_ns = used_ns;
        lb_sleep_ns(QUIET_MS * MS);
        note_progress(thread);
        used_ns = threads_cpu_ns(thread->run, first);
        if (used_ns == before_ns || used_ns > at_start_ns + POLLING_CPU_MS * MS) return;
    }
}

static void run_body(unsigned index, void *context) {
    struct check_run *run = context;
    wait_for_all(&run->threads[index]);
    run->test->body(&run->threads[index]);
}

static void run_in_child(void *argument) {
    struct check_run *run = argument;
    struct error error;
    pthread_barrier_init(&run->barrier, NULL, run->locks.threads);
    run->lock_threads = (struct lock_threads){
        .locks = &run->locks, .context = run, .body = run_body, .has_full_stacks = true};
    if (!cpu_mask_apply(&run->cpus, &error) ||
        !lock_entry_load(run->contender->entry, &run->locks.lock, &error) ||
        !lock_threads_create(&run->lock_threads, &error))
        end_with(run, &error);
    run->set_up_ended = true;
    restart_clock(run);
    lock_threads_start(&run->lock_threads);
    watch_until_finished(run);
    child_set_timeout(timeout_within(SET_UP_SECONDS * SECOND, run->deadline_ns));
    lock_threads_end(&run->lock_threads);
}

static bool check_no_update_lost(const struct check_run *run, struct error *error) {
    for (size_t lock = 0; lock < CHECK_LOCKS; lock++) {
        uint64_t writes = 0;
        for (unsigned i = 0; i < run->locks.threads; i++) writes += run->threads[i].writes[lock];
        if (writes != run->data[lock].payload[0].version)
            return fail_as(error, ERROR_LOCK_FAILED,
                           "broken exclusion: updates made under the lock were lost");
    }
    return true;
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
    return check_no_update_lost(run, error);
}

static unsigned thread_count_for(const struct check_test *test, unsigned cpus) {
    if (test->threads == MORE_THAN_CPUS) return cpus + EXTRA_THREADS;
    if (test->threads != ONE_PER_CPU) return (unsigned)test->threads;
    if (cpus < 2) return 2;
    return cpus > MOST_ONE_PER_CPU ? MOST_ONE_PER_CPU : cpus;
}

static struct check_run *new_run(const struct check_test *test, const struct contender *contender,
                                 struct cpu_list cpus) {
    struct check_run *run = shared_alloc(sizeof *run);
    if (test->threads == MORE_THAN_CPUS && cpus.count > OVERSUBSCRIBED_CPUS)
        cpus.count = OVERSUBSCRIBED_CPUS;
    if (test->threads == MAX_CHECK_THREADS && cpus.count > CPUS_FOR_MANY_THREADS)
        cpus.count = CPUS_FOR_MANY_THREADS;
    run->test = test;
    run->contender = contender;
    run->cpus = cpu_mask_of(cpus);
    run->locks = (struct lock_set){.lock = contender->entry->lock,
                                   .params = contender->params,
                                   .threads = thread_count_for(test, (unsigned)cpus.count),
                                   .permits = test->permits ? test->permits : 1,
                                   .count = CHECK_LOCKS,
                                   .numa_nodes = run->numa_nodes};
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
    const struct check_test *test = run->test;
    struct error cause = *error;
    if (test->optional && !run->set_up_ended) {
        const char *size = test->permits ? text_counted(test->permits, "permit")
                                         : text_counted(run->locks.threads, "thread");
        fail_as(error, ERROR_UNSUPPORTED, "with %s, %s", size, cause.text);
    } else if (!run->set_up_ended && run->failure.kind == ERROR_UNSUPPORTED) {
        fail_as(error, ERROR_UNSUPPORTED, "it does not support this machine or these parameters");
    } else if (run->is_rehearsal && cause.kind == ERROR_LOCK_FAILED) {
        fail_as(error, ERROR_UNSUPPORTED,
                "it does not work once its counters are moved on to %s by %s, so it may keep "
                "state that is out of sight",
                text_counted(run->count, test->counts), way_function(test->way));
    } else if (test->counts && cause.kind == ERROR_LOCK_FAILED) {
        fail_as(error, ERROR_LOCK_FAILED, "%s (at %s by %s)", cause.text,
                text_counted(run->count, test->counts), way_function(test->way));
    }
}

/* A stray write is reported before any other finding, because it is the likely cause of that. */
static bool run_and_judge(struct check_run *run, struct error *error) {
    if (run->test->optional && lock_set_bytes(&run->locks) >> 20 > MOST_LOCK_MIB)
        return fail_as(error, ERROR_UNSUPPORTED, "it needs over %d MiB", MOST_LOCK_MIB);
    struct guarded_locks guarded = guarded_locks_place(&run->locks, run->test->zeroes_around_lock);
    struct child_end end;
    uint64_t timeout_ns = timeout_within(SET_UP_SECONDS * SECOND, run->deadline_ns);
    bool passed = child_run(run_in_child, run, timeout_ns, &end, error) &&
                  check_no_stray_write(&guarded, error) && check_outcome(run, &end, error);
    guarded_locks_free(&guarded);
    return passed;
}

bool check_run_test(const struct check_test *test, const struct contender *contender,
                    struct cpu_list cpus, uint64_t deadline_ns, struct error *error) {
    struct check_run *run = new_run(test, contender, cpus);
    run->deadline_ns = deadline_ns;
    bool passed = run_and_judge(run, error);
    if (!passed) add_situation(run, error);
    shared_free(run, sizeof *run);
    return passed;
}
