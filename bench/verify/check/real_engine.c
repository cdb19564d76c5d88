/* Runs the rounds of a scenario on a real thread, under the strain that the scenario asks for. */
#include "verify/check/real_engine.h"

#include "system/clock.h"
#include "system/random.h"
#include "system/work.h"
#include "verify/check/interrupts.h"
#include "verify/check/long_hold.h"
#include "verify/check/own_memory.h"
#include "verify/check/stops.h"

#include <sys/prctl.h>
#include <unistd.h>

enum { SCENARIO_MS = 100, LEAST_PROGRESS = 100, EXTRA_MS = 400, ITEM_LINES = 3 };

static struct check_run *run;
static _Thread_local struct check_thread *own;

/* The versions are plain data, so only the primitive orders the accesses to them. */
static struct item {
    struct {
        alignas(LB_CACHE_LINE) volatile uint64_t version;
    } lines[ITEM_LINES];
    _Atomic uint64_t writes;
} items[MAX_DATA_ITEMS];

/* A combining lock may run sections on a thread that it has started itself. */
struct check_thread *calling_thread(void) {
    static _Thread_local struct check_thread started_by_lock;
    return own ? own : &started_by_lock;
}

void note_progress(struct check_thread *thread) {
    atomic_store_explicit(&thread->progress, thread->progress + 1, memory_order_relaxed);
}

static void end_call(bool succeeded) {
    if (succeeded) note_progress(own);
}

/* A thread that comes second waits here until the first has ended the process. */
static void end(const struct error *error) {
    if (atomic_exchange(&run->failed, true))
        for (;;) pause();
    run->failure = *error;
    _exit(0);
}

static uint32_t draw(uint32_t limit) {
    return random_below(&calling_thread()->random, limit);
}

static uint64_t any_timeout_ns(void) {
    return draw(60) * US;
}

/* A thread that has hardly got anywhere gets some more time. */
static bool has_time(void) {
    if (stage->scenario.strain == STRAIN_STOPS) return stops_go_on();
    uint64_t extra_ns = own->progress < LEAST_PROGRESS ? EXTRA_MS * MS : 0;
    return now_ns() < run->start_ns + SCENARIO_MS * MS + extra_ns;
}

uint64_t threads_cpu_ns(unsigned first) {
    uint64_t total = 0;
    for (unsigned i = first; i < run->locks.threads; i++)
        total += thread_cpu_ns(run->lock_threads.threads[i].handle);
    return total;
}

void await_rest(unsigned first) {
    enum { QUIET_MS = 30, POLLING_CPU_MS = 10, MOST_LOOKS = 16 };
    uint64_t at_start_ns = threads_cpu_ns(first), used_ns = at_start_ns;
    for (int look = 0; look < MOST_LOOKS; look++) {
        uint64_t before_ns = used_ns;
        lb_sleep_ns(QUIET_MS * MS);
        note_progress(calling_thread());
        used_ns = threads_cpu_ns(first);
        if (used_ns == before_ns || used_ns > at_start_ns + POLLING_CPU_MS * MS) return;
    }
}

/* In the first round the others are certain to have settled. Later rounds are quick. */
static void let_others_settle(void) {
    if (run->round == 0)
        await_rest(1);
    else if (draw(4) != 0)
        lb_sleep_ns(draw(1500) * US);
}

/* No other strain cuts a wait short, because a waiter that looks again after a signal can make up
 * for a wake-up that was lost. */
static void interrupt_others(void) {
    let_others_settle();
    for (unsigned i = 1; i < run->locks.threads; i++)
        if (run->round == 0 || draw(2)) interrupt_now(run->lock_threads.threads[i].handle);
}

/* This is mostly a few nanoseconds of work. Now and then it is a yield or a sleep, which lets
 * another thread run even on one CPU. */
static void delay_briefly(void) {
    uint32_t chance = draw(1024);
    if (chance < 4) lb_yield();
    if (chance == 4) lb_sleep_ns(50 * US);
    work(chance, chance % 64);
}

static void delay(enum delay which) {
    enum strain strain = stage->scenario.strain;
    if (strain == STRAIN_STOPS) {
        stops_delay(which);
    } else if (which != DELAY_UNTIL_OTHERS_WAIT) {
        if (which == DELAY_INSIDE && strain == STRAIN_SLEEPS && draw(8) == 0)
            lb_sleep_ns(draw(300) * US);
        if (which == DELAY_INSIDE || draw(2)) delay_briefly();
    } else if (strain == STRAIN_LONG_HOLD) {
        hold_for_long(run, calling_thread());
    } else {
        for (int i = 0; strain == STRAIN_SIGNALS && i < 2; i++) interrupt_others();
        let_others_settle();
    }
}

static int begin_access(size_t index, bool writes) {
    const struct item *item = &items[index];
    uint64_t version = atomic_load_explicit(&item->writes, memory_order_relaxed);
    for (size_t i = 0; i < ITEM_LINES; i++)
        if (item->lines[i].version != version)
            stage_end(ERROR_LOCK_FAILED, "broken exclusion or visibility: the holder saw only part "
                                         "of another's writes");
    return NOBODY;
}

static void end_access(size_t index, bool writes) {
    struct item *item = &items[index];
    begin_access(index, writes);
    if (!writes) return;
    uint64_t version = atomic_fetch_add_explicit(&item->writes, 1, memory_order_relaxed) + 1;
    for (size_t i = 0; i < ITEM_LINES; i++) item->lines[i].version = version;
}

static void prepare_walk(struct carry_walk *walk, bool each_use_waits) {
    walk->stride = each_use_waits ? 16 : 64;
    walk->real_uses = each_use_waits ? 512 : 1 << 16;
    walk->areas[0] = area_of_locks(&run->locks);
    walk->areas[1] = area_of_heap();
    walk->areas[2] = area_of_variables(run->contender->entry);
    prctl(PR_SET_TIMERSLACK, 1UL);
}

static void step(const char *words) {}

/* Some timed waits, such as sem_timedwait, end early on a signal. */
void real_engine_open(struct check_run *opened) {
    static const struct engine engine = {step,       end_call,       lb_futex_wait, lb_futex_wake,
                                         end,        now_ns,         lb_sleep_ns,   delay,
                                         has_time,   any_timeout_ns, draw,          begin_access,
                                         end_access, NULL,           prepare_walk};
    run = opened;
    stage = &run->stage;
    stage->engine = &engine;
    stage->locks = &run->locks;
    stage->turns_vary = true;
    stage->hang_means = stage->scenario.hang_means;
    stage->has_exact_deadlines = stage->scenario.strain != STRAIN_SIGNALS &&
                                 stage->scenario.strain != STRAIN_STOPS &&
                                 run->locks.threads < MAX_STAGE_THREADS;
}

static bool has_next_round(void) {
    stage_meet();
    if (own->index == 0) {
        stage->flags[0] = stage->flags[1] = 0;
        stage->uses = 0;
        stage->goes_on = ++run->round < stage->scenario.rounds &&
                         (stage->scenario.rounds != UNTIL_TIME_IS_UP || has_time());
    }
    stage_meet();
    return stage->goes_on;
}

void real_engine_run(struct check_thread *thread) {
    const struct scenario *scenario = &stage->scenario;
    own = thread;
    own->id = gettid();
    if (scenario->strain == STRAIN_SIGNALS) interrupts_cut_calls_short();
    stage_meet();
    if (scenario->strain == STRAIN_STOPS) stops_begin(thread);
    do scenario->body(thread->index);
    while (scenario->rounds > 1 && has_next_round());
    if (scenario->strain == STRAIN_STOPS) stops_end();
}
