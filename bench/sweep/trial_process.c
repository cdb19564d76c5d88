/* This is the main thread of a trial's process: it starts the workers and keeps the time of the
 * windows. */
#include "sweep/trial_process.h"

#include "contenders/plugin.h"
#include "sweep/stopping.h"
#include "sweep/windows.h"
#include "system/child.h"
#include "system/clock.h"
#include "threads/lock_threads.h"

#include <sys/syscall.h>
#include <unistd.h>

/* The first window opens this long after the last thread has entered its loop. */
enum { SETTLING_NS = 500000, CROWDED_SETTLING_NS = 8000000 };

struct trial_threads {
    struct lock_threads all;
    struct thread_count entered;
    struct trial_process *process;
    struct cpu_mask everywhere;
    struct thread_clocks clocks;
    atomic_bool misplaced;
    struct error placement_error;
};

static void confine_thread(struct trial_threads *threads, const struct cpu_mask *mask) {
    struct error error;
    if (!cpu_mask_apply(mask, &error) && !atomic_exchange(&threads->misplaced, true))
        threads->placement_error = error;
}

/* Unpinned threads also start on CPUs of their own: left to itself, the scheduler may keep two on
 * one CPU for a whole window, and then there is no contention to measure. */
static void place_thread(unsigned index, void *context) {
    struct trial_threads *threads = context;
    struct cpu_list order = threads->process->cell->placement->order;
    struct cpu_mask home = cpu_mask_of((struct cpu_list){&order.at[index % order.count], 1});
    confine_thread(threads, &home);
}

static void run_worker(unsigned index, void *context) {
    struct trial_threads *threads = context;
    const struct cell *cell = threads->process->cell;
    /* Waking this thread may have taken the CPU from the main thread before that could sleep. */
    lb_yield();
    if (!cell->placement->pinned) confine_thread(threads, &threads->everywhere);
    struct worker *worker = &threads->process->trial.workers[index];
    stopping_watch(worker);
    thread_count_add(&threads->all, &threads->entered);
    cell->workload->run(worker);
}

static uint64_t setting_ns(const struct trial_process *process, enum column column) {
    return (uint64_t)process->cell->row.at[column].number;
}

/* Touches every page beforehand, so that no page fault falls into a window. */
static void touch_memory(const struct trial *trial) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < trial->region_count; i++)
        for (size_t at = 0; at < trial->regions[i].bytes; at += page) {
            volatile char *byte = trial->regions[i].memory + at;
            *byte = *byte;
        }
}

/* Since Linux 6.12 a thread with a short time slice gets the CPU as soon as it wakes, so windows
 * close on time. Older kernels ignore the request. */
static void ask_for_short_slice(void) {
    struct {
        uint32_t size, policy;
        uint64_t flags;
        int32_t nice;
        uint32_t priority;
        uint64_t runtime_ns, deadline_ns, period_ns;
    } attributes = {sizeof attributes};
    if (syscall(SYS_sched_getattr, 0, &attributes, sizeof attributes, 0) != 0) return;
    attributes.runtime_ns = 100 * US;
    syscall(SYS_sched_setattr, 0, &attributes, 0);
}

static bool all_contend(const struct trial *trial) {
    if (trial->arrivals.count) return true;
    for (const struct worker *worker = trial->workers; worker < trial->workers + trial->threads;
         worker++)
        if (!worker->only_produces && count_of(worker, OPS) == 0 &&
            worker->waiting_since == NOT_WAITING)
            return false;
    return true;
}

/* A thread that is about to enter its loop can still lose its CPU, and leave the others a burst
 * without it. */
static void await_steady_state(const struct trial_process *process) {
    uint64_t round = (uint64_t)round_ns(&process->cell->row), deadline = now_ns() + 2 * round;
    while (!all_contend(&process->trial) && now_ns() < deadline)
        sleep_until_ns(now_ns() + SETTLING_NS);
    sleep_until_ns(now_ns() + (round ? CROWDED_SETTLING_NS : SETTLING_NS));
}

/* Threads that sleep between arrivals are woken, since the next one may be far off. */
static void stop_workers(struct trial_process *process) {
    struct trial *trial = &process->trial;
    process->signals.phase = PHASE_STOP;
    for (unsigned i = 0; trial->arrivals.count && i < trial->threads; i++) {
        trial->workers[i].must_wake = 1;
        lb_futex_wake(&trial->workers[i].must_wake, 1);
    }
}

static void start_timing(struct trial_process *process) {
    process->signals.timing_start = now_ns();
    process->signals.phase = PHASE_TIMING;
}

/* Under a quota, the threads' work ends before the window does. Nothing but the neighbours moves in
 * between, so the snapshot is taken while the main thread still has a CPU. */
static void run_first_window(struct trial_process *process, struct thread_clocks clocks) {
    struct quota *quota = &process->quota;
    struct snapshot *closed = &process->closed;
    take_snapshot(&process->trial, clocks, process->neighbours, &process->opened);
    if (!quota->share_ns) {
        sleep_until_ns(process->opened.time_ns + setting_ns(process, C_WINDOW));
        take_snapshot(&process->trial, clocks, process->neighbours, closed);
        return;
    }
    quota_begin(quota, clocks, &process->opened);
    quota_enforce(quota, setting_ns(process, C_WINDOW));
    take_snapshot(&process->trial, clocks, process->neighbours, closed);
    uint64_t end = quota_pay_off(quota);
    if (end > closed->time_ns) closed->time_ns = end;
    closed->neighbour_steps = neighbours_steps(process->neighbours);
}

/* The waits that a quota's last stop has held up get a moment to end. */
static void await_end_of_timing(struct trial_process *process, uint64_t wait_window) {
    if (process->quota.share_ns) {
        quota_enforce(&process->quota, wait_window);
        sleep_until_ns(quota_await_period(&process->quota) + SETTLING_NS);
    } else {
        sleep_until_ns(process->signals.timing_start + wait_window);
    }
    process->timing_end = now_ns();
}

static void keep_time(struct trial_process *process, struct thread_clocks clocks) {
    const struct row *cell = &process->cell->row;
    uint64_t wait_window = setting_ns(process, C_WAIT_WINDOW);
    bool is_merged = row_says(cell, C_WINDOWS, WINDOWS_MERGED);
    child_set_timeout(setting_ns(process, C_WINDOW) + wait_window + 10 * process->stall_ns);
    await_steady_state(process);
    if (is_merged) start_timing(process);
    run_first_window(process, clocks);
    if (wait_window) {
        if (!is_merged) start_timing(process);
        await_end_of_timing(process, wait_window);
    }
    if (row_says(cell, C_WINDOWS, WINDOWS_BRIEF))
        take_snapshot(&process->trial, clocks, process->neighbours, &process->ended);
    stop_workers(process);
}

static bool start_threads(struct trial_threads *threads, struct error *error) {
    struct trial_process *process = threads->process;
    if (!neighbours_start(process->neighbours, process->cell->placement->order, error) ||
        !quota_prepare(&process->quota, &process->cell->row, error) ||
        !lock_entry_load(process->cell->contender->entry, &process->trial.locks.lock, error) ||
        !lock_threads_create(&threads->all, error))
        return false;
    process->doing = "the trial";
    touch_memory(&process->trial);
    ask_for_short_slice();
    threads->clocks = find_thread_clocks();
    process->signals.threads_start = now_ns();
    lock_threads_start(&threads->all);
    thread_count_await(&threads->all, &threads->entered, UINT64_MAX);
    if (threads->misplaced) *error = threads->placement_error;
    return !threads->misplaced;
}

static enum outcome perform(struct trial_threads *threads) {
    struct trial_process *process = threads->process;
    if (!start_threads(threads, &process->why)) return OUTCOME_NOT_STARTED;
    keep_time(process, threads->clocks);
    neighbours_stop(process->neighbours);
    enum outcome outcome = await_stop(process, &threads->all);
    if (outcome != OUTCOME_DRAINED) return outcome;
    process->doing = "its tear-down";
    child_set_timeout(5 * process->stall_ns);
    lock_threads_end(&threads->all);
    return outcome;
}

/* The threads are static, because some may still be running when this function returns. */
void trial_process_run(void *argument) {
    static struct trial_threads threads;
    struct trial_process *process = argument;
    threads.all = (struct lock_threads){&process->trial.locks, &threads, place_thread, run_worker};
    threads.process = process;
    threads.everywhere = cpu_mask_of(process->cell->placement->order);
    process->doing = "its set-up";
    process->outcome = perform(&threads);
}
