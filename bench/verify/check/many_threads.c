/* Tests for counters of waiters or of readers that are too narrow. Over 2^8 threads arrive one by
 * one, and later leave one by one, so the lock passes through every count twice. */
#include "verify/check/many_threads.h"

#include "kinds/combining/body.h"
#include "system/clock.h"
#include "verify/check/waiters.h"

/* The director lets the others arrive, and tries the lock after each. It is not the writer, because
 * a recursive lock would let its holder in. */
enum { WRITER, DIRECTOR, FIRST_ARRIVAL };

/* The director tells each thread how far it may go, and a reader says when it has left. */
enum step { MAY_ARRIVE = 1, MAY_LEAVE, HAS_LEFT };
static atomic_uint steps[MAX_STAGE_THREADS];
static atomic_bool is_reading[MAX_STAGE_THREADS];
static atomic_uint readers;

static void set_step(unsigned index, enum step step) {
    steps[index] = step;
    lb_futex_wake(&steps[index], LB_WAKE_ALL);
}

static void await_step(unsigned index, enum step step) {
    for (unsigned seen = steps[index]; seen < step; seen = steps[index])
        lb_futex_wait(&steps[index], seen);
}

static void let_arrive(unsigned index) {
    set_step(index, MAY_ARRIVE);
    await_waiter(calling_thread(), index);
}

/* Returns whether the thread holds the lock, which only a try may fail to do. */
static bool arrive(struct use use) {
    await_step(use.thread, MAY_ARRIVE);
    waiter_begin(calling_thread());
    bool acquired = false;
    do {
        acquired = lock_attempt(use, 3600 * SECOND);
    } while (!acquired && use.way == WAY_TIMED);
    if (acquired) lock_enter(use);
    if (acquired && way_is_shared(use.way)) readers++;
    waiter_served(calling_thread());
    return acquired;
}

static void direct_waiters(void) {
    for (unsigned i = FIRST_ARRIVAL; i < MAX_STAGE_THREADS; i++) {
        stage_count(i - FIRST_ARRIVAL + 1);
        let_arrive(i);
        lock_expect_refusal_of_writers(DIRECTOR);
        lock_expect_refusal(DIRECTOR, WAY_TRY_SHARED, 0);
    }
    if (stage->locks->lock.sleeps) await_sleepers(calling_thread(), FIRST_ARRIVAL);
    waiters_expect_release();
    set_step(WRITER, MAY_LEAVE);
}

static void queue_many_waiters(unsigned thread) {
    struct use use = {thread, thread == WRITER ? WAY_PLAIN : stage->scenario.way};
    if (thread == WRITER) lock_hold(use);
    stage_meet();
    if (thread == WRITER) {
        await_step(WRITER, MAY_LEAVE);
        lock_leave(use);
    } else if (thread == DIRECTOR) {
        direct_waiters();
    } else {
        arrive(use);
        stage_count(stage->count - 1);
        lock_leave(use);
        waiter_end();
    }
    stage_meet();
    if (thread == WRITER) lock_take_turn(use);
}

static void hold_until_told(unsigned caller) {
    set_step(DIRECTOR, MAY_ARRIVE);
    await_step(WRITER, MAY_LEAVE);
}

static void count_down(unsigned caller) {
    stage_count(stage->count - 1);
}

static void queue_many_sections(unsigned thread) {
    if (thread != WRITER) await_step(thread, MAY_ARRIVE);
    if (thread == WRITER) {
        combining_execute((struct use){thread}, hold_until_told);
    } else if (thread == DIRECTOR) {
        direct_waiters();
    } else {
        waiter_begin(calling_thread());
        combining_execute((struct use){thread}, count_down);
        waiter_served(calling_thread());
        waiter_end();
    }
    stage_meet();
    if (thread == WRITER) combining_take_turn((struct use){thread});
}

/* A lock may limit its readers and make the others wait, so the director never waits for a reader
 * that is not inside. The writer waits while the readers leave. It gets time to look at each count,
 * and more where a counter of 8 bits reads as zero or changes its sign. */
static void direct_readers(void) {
    for (unsigned i = FIRST_ARRIVAL; i < MAX_STAGE_THREADS; i++) {
        let_arrive(i);
        stage_count(readers);
        if (readers > 0) lock_expect_refusal_of_writers(DIRECTOR);
    }
    let_arrive(WRITER);
    waiters_expect_release();
    for (unsigned i = FIRST_ARRIVAL; i < MAX_STAGE_THREADS; i++) {
        bool was_reading = is_reading[i];
        set_step(i, MAY_LEAVE);
        if (was_reading) await_step(i, HAS_LEFT);
        stage_count(readers);
        lb_sleep_ns(readers > 0 && readers % 128 == 0 ? 10 * MS : 20 * US);
        note_progress(calling_thread());
    }
}

static void read_until_told(struct use use) {
    bool acquired = arrive(use);
    waiter_end();
    if (!acquired) return;
    is_reading[use.thread] = true;
    await_step(use.thread, MAY_LEAVE);
    readers--;
    lock_leave(use);
    set_step(use.thread, HAS_LEFT);
}

static void admit_many_readers(unsigned thread) {
    if (thread == WRITER) {
        arrive((struct use){thread});
        waiter_end();
        lock_leave((struct use){thread});
    } else if (thread == DIRECTOR) {
        direct_readers();
    } else {
        read_until_told((struct use){thread, stage->scenario.way});
    }
    stage_meet();
    if (thread == WRITER) lock_take_turn((struct use){thread});
}

const struct scenario many_threads_scenarios[] = {
    {"many readers", admit_many_readers, FOR_CHECK, MAX_STAGE_THREADS, SHARED | TRY_SHARED,
     .is_optional = true, .counts = "reader"},
    {"many waiters", queue_many_waiters, FOR_CHECK, MAX_STAGE_THREADS, PLAIN | TIMED | SHARED,
     .is_optional = true, .counts = "waiter"},
    {0},
};

const struct scenario many_sections_scenarios[] = {
    {"many waiters", queue_many_sections, FOR_CHECK, MAX_STAGE_THREADS, .is_optional = true,
     .counts = "waiter"},
    {0},
};
