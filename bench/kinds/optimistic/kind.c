/* Registers the lock with optimistic reads as a kind, with the scenarios that are worth trying. A
 * lock may make a reader wait for a writer, or a writer for a reader, so none needs the other to go
 * on. */
#include "kinds/kind.h"

#include "kinds/lock/scenarios.h"
#include "kinds/optimistic/body.h"
#include "system/clock.h"

/* After this many writes, a sequence of 8 or 16 bits is back where it was. */
enum { LONG_READ_WRITES = 1 << 16 };
enum { LOOK_US = 200, FEW_LOOKS = 10, MANY_LOOKS = 1000 };

static bool is_offered(const struct lb_lock *lock) {
    return lock->read_begin || lock->read_retry;
}

static bool validate(const struct lb_lock *lock, struct error *error) {
    return (lock->read_begin && lock->read_retry) ||
           fail(error, "it has only one of .read_begin and .read_retry");
}

static void let_readers_come(void) {
    stage_raise_flag(&stage->flags[0]);
    stage_delay(DELAY_UNTIL_OTHERS_WAIT);
}

static void write_in_way(enum way way, void (*midway)(void)) {
    lock_acquire((struct use){0, way});
    optimistic_write((struct use){0, way}, midway);
}

/* The others begin to read when thread 0 has written half of the data. */
static void read_during_write(unsigned thread) {
    if (thread == 0) {
        write_in_way(stage->scenario.way, let_readers_come);
    } else {
        stage_await_flag(&stage->flags[0]);
        optimistic_read(thread, NULL);
    }
}

/* Lets the writer make its stage->uses writes, and waits for as long as it gets on with them. */
static void await_writes(void) {
    uint64_t seen = optimistic_writes();
    unsigned patience = stage->uses > 1 ? MANY_LOOKS : FEW_LOOKS;
    stage_raise_flag(&stage->flags[0]);
    for (unsigned idle_looks = 0; idle_looks < patience && !stage->flags[1]; idle_looks++) {
        stage->engine->sleep_ns(LOOK_US * US);
        if (optimistic_writes() != seen) idle_looks = 0;
        seen = optimistic_writes();
    }
}

/* Thread 0 writes this often while thread 1 is in the middle of one read. */
static void write_during_read(unsigned thread, unsigned writes) {
    atomic_uint *is_reading = &stage->flags[0], *has_written = &stage->flags[1];
    if (thread == 0) {
        *has_written = false;
        stage->uses = writes;
    }
    stage_meet();
    if (thread == 0) {
        stage_take_flag(is_reading);
        for (unsigned i = 0; i < writes; i++) write_in_way(WAY_PLAIN, NULL);
        *has_written = true;
    } else {
        optimistic_read(thread, await_writes);
    }
    stage_meet();
}

static void read_for_long(unsigned thread) {
    for (unsigned writes = 1; writes <= LONG_READ_WRITES; writes *= 256)
        write_during_read(thread, writes);
}

static void write_alone(void) {
    write_in_way(WAY_PLAIN, NULL);
}

static void write_during_reads(unsigned thread) {
    for (int i = 0; i < USES_AROUND_CARRY; i++) write_during_read(thread, 1);
}

static void walk_by_writes(unsigned thread) {
    static const struct counted_uses writes = {write_alone, write_during_reads};
    lock_walk(thread, &writes);
}

static uint64_t count_mixes(const struct lb_lock *lock, unsigned all_turns) {
    uint64_t mixes = 1;
    for (unsigned i = 0; i < all_turns && mixes < UINT64_MAX / WAYS; i++)
        mixes *= optimistic_searched_turns(lock);
    return mixes;
}

static const struct scenario scenarios[] = {
    {"optimistic reads", read_during_write, FOR_CHECK, 3, PLAIN | TRY | TIMED},
    {"optimistic reads", optimistic_take_turns, FOR_CHECK, 3, .takes_any_way = true,
     .turns = UNTIL_TIME_IS_UP},
    {"signals", read_during_write, FOR_CHECK, 3, .rounds = 8, .strain = STRAIN_SIGNALS},
    {"preemption", optimistic_take_turns, FOR_CHECK, 3, .takes_any_way = true,
     .turns = UNTIL_TIME_IS_UP, .strain = STRAIN_STOPS, .is_optional = true},
    {"long read", read_for_long, FOR_CHECK | FOR_MANY_USES, 2, .is_optional = true},
    {"many uses", walk_by_writes, FOR_CHECK | FOR_CARRIES, 2, .is_optional = true, .counts = "use"},
    {NULL, optimistic_take_turns, FOR_SAMPLING | FOR_SIMPLE | FOR_CROWDS, .takes_any_way = true,
     .weight = 24},
    {"reads", optimistic_take_turns, FOR_SEARCH, .count_variants = count_mixes},
    {0},
};

static const char *describe_search(const struct lb_lock *lock, struct words *left_out) {
    return text("\"reads\" is every mix of optimistic reads and of writes under acquire%s.",
                lock->try_acquire ? " or try_acquire" : "");
}

KIND(.name = "lock with optimistic reads", .declared = LB_LOCK, .is_offered = is_offered,
     .validate = validate, .scenarios = scenarios, .reset = optimistic_reset,
     .sanitized_scenario = "optimistic_under_sanitizer",
     .sanitized_sources = {"bench/kinds/lock/body.c", "bench/kinds/optimistic/body.c"},
     .describe_search = describe_search);
