/* Puts tasks on CPUs and takes them off again. Between two such moments it does nothing, so a slice
 * in which every thread only waits costs the host one event. */
#include "predict/scheduler.h"

#include "predict/run_queue.h"
#include "predict/spinning.h"
#include "system/memory.h"
#include "system/random.h"

/* Linux leaves a task that ran so recently where its cached data is. */
static const int64_t CACHE_IS_WARM_PS = 500000 * (int64_t)PS_PER_NS;
enum { SWITCHES_PER_HURRIED_SLICE = 16 };

enum task_state { TASK_QUEUED, TASK_ASLEEP, TASK_HELD };

struct task {
    struct share share;          /* It comes first, so that a share leads to its task. */
    struct timed_thread *thread; /* It is NULL for a neighbour. */
    enum task_state state;
    struct cpu *cpu;
    int64_t ran_until;
    unsigned wake_alarm;
};

struct cpu {
    unsigned number;
    struct run_queue queue;
    struct task *current; /* It is NULL while the CPU is idle. */
    int64_t counted_until;
    unsigned slice_alarm;
};

static struct scheduler {
    struct task *tasks; /* The threads come first, and then the neighbours. */
    struct cpu *cpus;   /* These are the placement's, in its order. */
    size_t cpu_count;
    unsigned threads_per_core, *thread_cpus, *thread_nodes;
    unsigned waiting; /* So many tasks are in a queue and do not run. */
    bool is_pinned, holds_threads;
    int64_t round, held_since, time_held;
    struct scheduler_totals totals;
} scheduler;

static int64_t later(int64_t a, int64_t b) {
    return a > b ? a : b;
}

static int64_t draw(enum cost cost) {
    return caches_draw_cost(&timeline.caches, cost);
}

static bool may_move(const struct task *task) {
    return !task->thread || !scheduler.is_pinned;
}

static const struct core_place *place_of(const struct cpu *cpu) {
    return &timeline.caches.places[cpu->number / scheduler.threads_per_core];
}

static void count_time(struct cpu *cpu, int64_t now) {
    if (!cpu->current || now <= cpu->counted_until) return;
    int64_t duration = now - cpu->counted_until;
    *(cpu->current->thread ? &scheduler.totals.threads : &scheduler.totals.neighbours) += duration;
    run_queue_serve(&cpu->queue, &cpu->current->share, duration);
    cpu->counted_until = now;
}

/* A task that is alone on its CPU needs no alarm, and its slices pass unseen. */
static void watch_slice(struct cpu *cpu) {
    if (cpu->queue.count < 2) return;
    struct share *share = &cpu->current->share;
    int64_t slice = timeline.caches.cost[COST_TIME_SLICE];
    if (share->served > share->deadline)
        share->deadline += ((share->served - share->deadline) / slice + 1) * slice;
    timeline_set_alarm(cpu->slice_alarm, cpu->counted_until + share->deadline - share->served);
    if (cpu->current->thread) spin_expect_company(cpu->current->thread, cpu->counted_until);
}

static void stop_current(struct cpu *cpu, int64_t now) {
    struct task *task = cpu->current;
    count_time(cpu, now);
    cpu->current = NULL;
    task->ran_until = now;
    scheduler.waiting++;
    if (!task->thread) return;
    scheduler.totals.switches++;
    timeline_suspend(task->thread, later(now, cpu->counted_until));
}

/* The task runs after `delay`, whose last part is the switch to it. */
static void start(struct cpu *cpu, struct task *task, int64_t now, int64_t delay) {
    int64_t switching = timeline.caches.cost[COST_CONTEXT_SWITCH];
    int64_t runs_at = later(now, cpu->counted_until) + delay;
    if (switching > delay) switching = delay;
    cpu->current = task;
    cpu->counted_until = runs_at - switching;
    count_time(cpu, runs_at);
    scheduler.waiting--;
    struct timed_thread *thread = task->thread;
    if (thread) {
        thread->core = cpu->number / scheduler.threads_per_core;
        thread->time_in_kernel += switching;
        scheduler.thread_cpus[thread->index] = cpu->number;
        scheduler.thread_nodes[thread->index] = place_of(cpu)->node;
        timeline_continue(thread, runs_at);
    }
    watch_slice(cpu);
}

static void run_next(struct cpu *cpu, int64_t now) {
    struct task *next = (struct task *)run_queue_next(&cpu->queue);
    if (next && next == cpu->current) {
        watch_slice(cpu);
        return;
    }
    if (cpu->current) stop_current(cpu, now);
    if (next) start(cpu, next, now, draw(COST_CONTEXT_SWITCH));
}

static void leave_queue(struct task *task, int64_t now) {
    count_time(task->cpu, now);
    if (task == task->cpu->current) stop_current(task->cpu, now);
    run_queue_remove(&task->cpu->queue, &task->share, 2 * timeline.caches.cost[COST_TIME_SLICE]);
    scheduler.waiting--;
}

static void join_queue(struct task *task, struct cpu *cpu, int64_t now) {
    count_time(cpu, now);
    task->state = TASK_QUEUED;
    task->cpu = cpu;
    run_queue_add(&cpu->queue, &task->share, later(0, now - task->ran_until),
                  draw(COST_TIME_SLICE));
    scheduler.waiting++;
}

/* The running task keeps its CPU for as long as it is eligible. */
static void arrive(struct task *task, struct cpu *cpu, int64_t now) {
    join_queue(task, cpu, now);
    if (!cpu->current)
        start(cpu, task, now, draw(COST_WAKE_UP));
    else if (!run_queue_is_eligible(&cpu->queue, &cpu->current->share) &&
             run_queue_next(&cpu->queue) == &task->share)
        run_next(cpu, now);
    else
        watch_slice(cpu);
}

/* Returns a task that waits for this CPU, may leave it, and last ran by then. */
static struct task *movable_task(const struct cpu *cpu, int64_t ran_by) {
    struct share *share = NULL;
    TAILQ_FOREACH(share, &cpu->queue.shares, in_queue) {
        struct task *task = (struct task *)share;
        if (task != cpu->current && may_move(task) && task->ran_until <= ran_by) return task;
    }
    return NULL;
}

static void take_from_busiest(struct cpu *idle, int64_t now) {
    struct task *found = NULL;
    for (size_t i = 0; scheduler.waiting > 0 && i < scheduler.cpu_count; i++) {
        const struct cpu *cpu = &scheduler.cpus[i];
        if (cpu->queue.count <= (found ? found->cpu->queue.count : 1)) continue;
        struct task *task = movable_task(cpu, now - CACHE_IS_WARM_PS);
        if (task) found = task;
    }
    if (!found) return;
    leave_queue(found, now);
    join_queue(found, idle, now);
}

static struct cpu *least_busy_cpu(void) {
    struct cpu *least = scheduler.cpus;
    for (struct cpu *cpu = least; cpu < scheduler.cpus + scheduler.cpu_count; cpu++)
        if (cpu->queue.count < least->queue.count) least = cpu;
    return least;
}

static void give_to_least_busy(const struct cpu *busy, int64_t now) {
    struct task *task = movable_task(busy, now);
    struct cpu *least = task ? least_busy_cpu() : NULL;
    if (!least || least->queue.count + 2 > busy->queue.count) return;
    leave_queue(task, now);
    arrive(task, least, now);
}

static void end_slice(void *owner, int64_t now) {
    struct cpu *cpu = owner;
    if (cpu->queue.count < 2) return;
    struct share *share = &cpu->current->share;
    timeline.steps++;
    count_time(cpu, now);
    share->deadline = share->served + draw(COST_TIME_SLICE);
    give_to_least_busy(cpu, now);
    run_next(cpu, now);
}

static struct cpu *cpu_to_wake_on(const struct task *task) {
    struct cpu *last = task->cpu;
    if (!last->current || !may_move(task)) return last;
    size_t first = (size_t)(last - scheduler.cpus);
    for (size_t i = 1; i < scheduler.cpu_count; i++) {
        struct cpu *cpu = &scheduler.cpus[(first + i) % scheduler.cpu_count];
        if (!cpu->current && place_of(cpu)->cache == place_of(last)->cache) return cpu;
    }
    return last;
}

static void end_sleep(void *owner, int64_t now) {
    struct task *task = owner;
    timeline_resume_at(task->thread, now);
    if (scheduler.holds_threads)
        task->state = TASK_HELD;
    else
        arrive(task, cpu_to_wake_on(task), now);
}

void scheduler_sleep(struct timed_thread *thread, int64_t deadline) {
    struct task *task = &scheduler.tasks[thread->index];
    int64_t now = thread->clock;
    leave_queue(task, now);
    task->state = TASK_ASLEEP;
    timeline_set_alarm(task->wake_alarm, deadline);
    if (task->cpu->queue.count == 0) take_from_busiest(task->cpu, now);
    run_next(task->cpu, now);
}

void scheduler_wake(const struct timed_thread *sleeper, int64_t time) {
    const struct task *task = &scheduler.tasks[sleeper->index];
    if (task->state == TASK_ASLEEP) timeline_set_alarm(task->wake_alarm, time);
}

bool scheduler_wakes_idle_cpu(const struct timed_thread *sleeper) {
    return !cpu_to_wake_on(&scheduler.tasks[sleeper->index])->current;
}

bool scheduler_yield(struct timed_thread *thread) {
    struct task *task = &scheduler.tasks[thread->index];
    struct cpu *cpu = task->cpu;
    if (cpu->queue.count < 2) return false;
    count_time(cpu, thread->clock);
    run_queue_yield(&cpu->queue, &task->share, draw(COST_TIME_SLICE));
    run_next(cpu, thread->clock);
    if (cpu->current == task) return false;
    timeline_resume_at(thread, thread->clock);
    return true;
}

static void start_idle_cpus(int64_t now) {
    for (struct cpu *cpu = scheduler.cpus; cpu < scheduler.cpus + scheduler.cpu_count; cpu++) {
        if (cpu->current)
            watch_slice(cpu);
        else
            run_next(cpu, now);
    }
}

int64_t scheduler_time_held(int64_t now) {
    return scheduler.time_held + (scheduler.holds_threads ? now - scheduler.held_since : 0);
}

void scheduler_hold_threads(bool holds, int64_t now) {
    scheduler.time_held = scheduler_time_held(now);
    scheduler.held_since = now;
    scheduler.holds_threads = holds;
    for (struct task *task = scheduler.tasks; task < scheduler.tasks + timeline.thread_count;
         task++) {
        if (holds && task->state == TASK_QUEUED) {
            leave_queue(task, now);
            task->state = TASK_HELD;
        } else if (!holds && task->state == TASK_HELD) {
            join_queue(task, task->cpu, now);
        }
    }
    start_idle_cpus(now);
}

void scheduler_hurry(int64_t now) {
    int64_t *cost = timeline.caches.cost;
    cost[COST_TIME_SLICE] = SWITCHES_PER_HURRIED_SLICE * later(cost[COST_CONTEXT_SWITCH], 1000000);
    for (struct cpu *cpu = scheduler.cpus; cpu < scheduler.cpus + scheduler.cpu_count; cpu++) {
        count_time(cpu, now);
        run_queue_level(&cpu->queue, cost[COST_TIME_SLICE]);
    }
    start_idle_cpus(now);
}

struct scheduler_totals scheduler_totals(int64_t now) {
    for (size_t i = 0; i < scheduler.cpu_count; i++) count_time(&scheduler.cpus[i], now);
    return scheduler.totals;
}

/* The CPUs' first slices have all lengths, so that they do not switch in step. */
static void start_first_task(struct cpu *cpu) {
    struct task *first = (struct task *)TAILQ_FIRST(&cpu->queue.shares);
    int64_t slice = timeline.caches.cost[COST_TIME_SLICE];
    if (!first) return;
    first->share.deadline = slice * random_below(&timeline.caches.random, 1024) / 1024;
    start(cpu, first, 0, 0);
    if (cpu->queue.count > 1) scheduler.round = later(scheduler.round, cpu->queue.count * slice);
}

void scheduler_init(const struct machine_model *model, const struct placement *placement,
                    unsigned neighbours) {
    unsigned threads = timeline.thread_count;
    scheduler = (struct scheduler){.tasks = pool_alloc(threads + neighbours, sizeof(struct task)),
                                   .cpus = pool_alloc(placement->order.count, sizeof(struct cpu)),
                                   .cpu_count = placement->order.count,
                                   .threads_per_core = model->shape[SHAPE_THREADS_PER_CORE],
                                   .thread_cpus = pool_alloc(threads, sizeof(unsigned)),
                                   .thread_nodes = pool_alloc(threads, sizeof(unsigned)),
                                   .is_pinned = placement->pinned};
    for (size_t i = 0; i < scheduler.cpu_count; i++) {
        struct cpu *cpu = &scheduler.cpus[i];
        cpu->number = placement->order.at[i];
        cpu->slice_alarm = timeline_add_alarm(end_slice, cpu, false);
        run_queue_init(&cpu->queue);
    }
    for (unsigned i = 0, home = 0; i < threads + neighbours; i++) {
        struct task *task = &scheduler.tasks[i];
        join_queue(task, &scheduler.cpus[home], 0);
        if (++home == scheduler.cpu_count) home = 0;
        if (i >= threads) continue;
        task->thread = &timeline.threads[i];
        task->wake_alarm = timeline_add_alarm(end_sleep, task, true);
        task->thread->core = task->cpu->number / scheduler.threads_per_core;
        scheduler.thread_cpus[i] = task->cpu->number;
        scheduler.thread_nodes[i] = place_of(task->cpu)->node;
    }
    for (size_t i = 0; i < scheduler.cpu_count; i++) start_first_task(&scheduler.cpus[i]);
}

const unsigned *scheduler_cpus(void) {
    return scheduler.thread_cpus;
}

const unsigned *scheduler_nodes(void) {
    return scheduler.thread_nodes;
}

int64_t scheduler_round(void) {
    return scheduler.round;
}
