/* Defines small programs that end only if every wake-up reaches a thread that needs it. */
#include "kinds/condition/scenarios.h"

#include "system/clock.h"

enum { NOT_EMPTY, NOT_FULL };
enum { UNBOUNDED = 0, MOST_LATE_RETURNS = 1000 };

/* The lock protects all of this. */
static struct shared {
    unsigned items, capacity;
    unsigned reliefs, last_comer, finished;
    uint64_t arrivals;
} shared;
static uint64_t awaited_arrivals[MAX_STAGE_THREADS];

void condition_reset(void) {
    condition_calls_reset();
    stage_clear(&shared, sizeof shared);
    stage_clear(awaited_arrivals, stage->locks->threads * sizeof *awaited_arrivals);
}

static bool has_item(unsigned thread) {
    return shared.items > 0;
}

static bool has_room(unsigned thread) {
    return shared.items < shared.capacity;
}

static void put(unsigned thread, unsigned count, unsigned capacity) {
    monitor_enter(thread);
    shared.capacity = capacity;
    if (capacity != UNBOUNDED) monitor_await(thread, NOT_FULL, has_room);
    shared.items += count;
    monitor_signal(thread, NOT_EMPTY, count);
    if (capacity == UNBOUNDED) monitor_leave(thread);
    monitor_rest(thread);
}

static void take(unsigned thread, unsigned capacity) {
    monitor_enter(thread);
    monitor_await(thread, NOT_EMPTY, has_item);
    shared.items--;
    if (capacity != UNBOUNDED) monitor_signal(thread, NOT_FULL, 1);
    monitor_rest(thread);
}

/* The first threads give and the last take. */
struct queue {
    unsigned givers, takers, capacity;
};

/* The larger side has one item for each turn. Every thread stops at its share, so that none can
 * stand in for one that was left asleep. A lone giver may put in a whole turn's items at once. */
static void pass_items(unsigned thread, struct queue queue, unsigned turns) {
    unsigned items = turns * (queue.givers > queue.takers ? queue.givers : queue.takers);
    unsigned from_end = stage->locks->threads - 1 - thread;
    bool gives_all =
        queue.givers == 1 && queue.capacity == UNBOUNDED && (stage->is_fixed || stage_draw(2));
    unsigned batch = gives_all ? queue.takers : 1;
    for (unsigned i = thread; thread < queue.givers && i < items; i += queue.givers * batch)
        put(thread, batch, queue.capacity);
    for (unsigned i = from_end; from_end < queue.takers && i < items; i += queue.takers)
        take(thread, queue.capacity);
    monitor_leave(thread);
}

void condition_hand_out(unsigned thread) {
    pass_items(thread, (struct queue){1, stage->locks->threads - 1, UNBOUNDED},
               stage->scenario.turns);
}

void condition_gather(unsigned thread) {
    pass_items(thread, (struct queue){stage->locks->threads - 1, 1, UNBOUNDED},
               stage->scenario.turns);
}

void condition_collect(unsigned thread) {
    pass_items(thread, (struct queue){stage->locks->threads - 1, 1, 1}, stage->scenario.turns);
}

void condition_exchange(unsigned thread) {
    unsigned threads = stage->locks->threads;
    pass_items(thread, (struct queue){threads / 2, threads - threads / 2, 2},
               stage->scenario.turns);
}

static bool is_relieved(unsigned thread) {
    return shared.last_comer != thread;
}

/* A thread waits only after its own signal, so at most one waits at a time, and each signal has
 * just one thread that it may wake. */
void condition_relieve(unsigned thread) {
    unsigned threads = stage->locks->threads, waits = (threads - 1) * stage->scenario.turns;
    for (monitor_enter(thread); shared.reliefs <= waits; monitor_enter(thread)) {
        unsigned before = shared.reliefs++;
        shared.last_comer = thread;
        if (before > 0) monitor_signal(thread, 0, 1);
        monitor_enter(thread);
        if (before < waits) monitor_await(thread, 0, is_relieved);
        monitor_rest(thread);
    }
    if (++shared.finished == threads) shared.reliefs = shared.finished = 0;
    monitor_leave(thread);
}

static bool have_all_come(unsigned thread) {
    return shared.arrivals >= awaited_arrivals[thread];
}

void condition_meet(unsigned thread) {
    unsigned threads = stage->locks->threads;
    for (unsigned turn = 0; turn < stage->scenario.turns; turn++) {
        monitor_enter(thread);
        awaited_arrivals[thread] = (shared.arrivals++ / threads + 1) * threads;
        if (have_all_come(thread))
            monitor_broadcast(thread, 0);
        else
            monitor_await(thread, 0, have_all_come);
        monitor_rest(thread);
    }
    monitor_leave(thread);
}

void condition_hand_out_late(unsigned thread) {
    if (thread == 0) stage_delay(DELAY_UNTIL_OTHERS_WAIT);
    condition_hand_out(thread);
}

void condition_meet_late(unsigned thread) {
    if (thread == 0) stage_delay(DELAY_UNTIL_OTHERS_WAIT);
    condition_meet(thread);
}

void condition_time_out(unsigned thread) {
    uint64_t deadline_ns = stage->engine->now_ns() + 20 * MS;
    monitor_enter(thread);
    for (unsigned late = 0; monitor_wait(thread, NOT_EMPTY, has_item, deadline_ns);)
        if (stage->engine->now_ns() > deadline_ns && ++late == MOST_LATE_RETURNS)
            stage_end(ERROR_LOCK_FAILED,
                      "condition_wait_until keeps returning true after its deadline");
    monitor_leave(thread);
}

/* The thread passes on a signal that it is told of. If it gave up, it must not have had one. In a
 * search, a timed wait may end at any moment, whatever its deadline. */
static void stand_by(unsigned thread) {
    uint64_t timeout_ns = stage->is_fixed ? MS : stage->engine->any_timeout_ns();
    monitor_enter(thread);
    if (has_item(thread)) return;
    if (monitor_wait(thread, NOT_EMPTY, has_item, stage->engine->now_ns() + timeout_ns)) {
        if (has_item(thread)) monitor_signal(thread, NOT_EMPTY, 1);
    } else {
        stage->hang_means = has_item(thread) ? "a signal that raced a timeout is lost"
                                             : "a signal is lost after a timeout";
    }
}

/* With only two threads, the second takes the items when it has stood by. A search has one item for
 * each taker, however often the others stand by. */
void condition_race_timeouts(unsigned thread) {
    unsigned threads = stage->locks->threads, bystanders = threads / 2;
    if (thread == 0 && !stage->is_fixed) stage->engine->sleep_ns(stage->engine->any_timeout_ns());
    for (unsigned turn = 0; thread > 0 && thread <= bystanders && turn < stage->scenario.turns;
         turn++) {
        stand_by(thread);
        monitor_rest(thread);
    }
    struct queue queue = {1, threads > 2 ? threads - 1 - bystanders : 1, UNBOUNDED};
    pass_items(thread, queue, stage->is_fixed ? 1 : stage->scenario.turns);
}

static void run_each(unsigned thread) {
    static void (*const bodies[])(unsigned thread) = {condition_hand_out, condition_collect,
                                                      condition_relieve, condition_meet};
    for (size_t round = 0; stage_all_go_on(thread, stage->engine->has_time()); round++)
        bodies[round % (sizeof bodies / sizeof *bodies)](thread);
}

const struct scenario condition_under_sanitizer = {
    .body = run_each, .threads = 3, .takes_any_way = true, .turns = 3};
