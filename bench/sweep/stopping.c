/* Waits for the threads of a trial to finish, and gives up when they make no progress. */
/* Only by finishing does a thread show that it was slow and not hung, so every thread is waited
 * for. Spinning threads that outnumber the CPUs would need seconds for that, because each keeps its
 * CPU for a whole time slice. A signal therefore makes them yield. Nothing is measured by then. */
#include "sweep/stopping.h"

#include "sweep/windows.h"
#include "system/child.h"
#include "system/clock.h"
#include "system/memory.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

enum { YIELD_SIGNAL = SIGVTALRM };
enum { POLL_NS = 2000000, CROWDED_POLL_NS = 500000 };
/* On a virtual machine, a shorter turn can go entirely on setting the timer and taking its signal.
 */
enum { TIMES_CAUGHT_FOR_TIMER = 2, OWN_TURN_NS = 35000, HOLDER_TURN_NS = 1000000 };

static _Thread_local struct {
    const struct worker *worker;
    uint64_t holds_until_ns;
    long sleeps;
    unsigned times_caught;
    timer_t timer;
    bool has_timer;
} own;

/* A thread that has not slept in the whole trial needs to be caught only once. */
void stopping_watch(const struct worker *worker) {
    own.worker = worker;
    own.sleeps = own_sleep_count();
    own.times_caught = TIMES_CAUGHT_FOR_TIMER - 1;
}

/* A thread whose last wait has just ended holds the lock, and all the others wait for it. */
static bool has_holders_turn(void) {
    if (!own.worker || !own.worker->wait_outlasted_window) return false;
    if (!own.holds_until_ns) own.holds_until_ns = now_ns() + HOLDER_TURN_NS;
    return now_ns() < own.holds_until_ns;
}

/* A queue lock needs one particular thread to run next, which takes very many yields. So a thread
 * that is caught spinning again and again, without ever sleeping, goes on to interrupt itself. */
static void yield_cpu(int signal) {
    if (has_holders_turn()) return;
    int saved_errno = errno;
    sched_yield();
    long sleeps = own_sleep_count();
    own.times_caught = sleeps == own.sleeps ? own.times_caught + 1 : 0;
    own.sleeps = sleeps;
    if (own.times_caught == TIMES_CAUGHT_FOR_TIMER && !own.has_timer) {
        struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = signal};
        event._sigev_un._tid = gettid();
        own.has_timer = timer_create(CLOCK_MONOTONIC, &event, &own.timer) == 0;
    }
    if (own.times_caught >= TIMES_CAUGHT_FOR_TIMER && own.has_timer)
        timer_settime(own.timer, 0, &(struct itimerspec){.it_value.tv_nsec = OWN_TURN_NS}, NULL);
    errno = saved_errno;
}

static uint64_t progress_of(const struct trial *trial, const struct lock_threads *threads) {
    uint64_t progress = threads->finished.count;
    for (unsigned i = 0; i < trial->threads; i++) progress += count_of(&trial->workers[i], OPS);
    return progress;
}

/* A sleeping thread is left alone, since a signal could make up for a wake-up that was lost.
 * `cpu_ns` holds each thread's CPU time at the last call, or 0. */
static void make_spinners_yield(const struct lock_threads *threads, uint64_t *cpu_ns,
                                uint64_t interval_ns) {
    for (unsigned i = 0; i < threads->locks->threads; i++) {
        uint64_t before = cpu_ns[i];
        cpu_ns[i] = thread_cpu_ns(threads->threads[i].handle);
        if (before && cpu_ns[i] - before > interval_ns / 2)
            pthread_kill(threads->threads[i].handle, YIELD_SIGNAL);
    }
}

enum outcome await_stop(struct trial_process *process, struct lock_threads *threads) {
    const struct trial *trial = &process->trial;
    uint64_t *cpu_ns = pool_alloc(trial->threads, sizeof *cpu_ns);
    uint64_t start = now_ns(), last_moved = start, progress = progress_of(trial, threads);
    uint64_t limit = 2 * process->stall_ns + 16 * (uint64_t)round_ns(&process->cell->row);
    sigaction(YIELD_SIGNAL, &(struct sigaction){.sa_handler = yield_cpu, .sa_flags = SA_RESTART},
              NULL);
    uint64_t poll = POLL_NS;
    while (!thread_count_await(threads, &threads->finished, now_ns() + poll)) {
        uint64_t now = now_ns(), progress_before = progress;
        unsigned unfinished = trial->threads - threads->finished.count;
        child_set_timeout(10 * process->stall_ns);
        progress = progress_of(trial, threads);
        if (progress != progress_before) {
            if (now - start > limit) return OUTCOME_ABANDONED;
            last_moved = now;
        }
        if (now - last_moved > process->stall_ns) {
            fail_as(&process->why, ERROR_LOCK_FAILED,
                    "no progress for %s; %u of %u threads never finished",
                    show_duration((double)process->stall_ns), unfinished, trial->threads);
            return OUTCOME_STALLED;
        }
        bool crowded = unfinished > process->cell->placement->order.count;
        if (crowded) make_spinners_yield(threads, cpu_ns, poll);
        poll = crowded ? CROWDED_POLL_NS : POLL_NS;
    }
    return OUTCOME_DRAINED;
}
