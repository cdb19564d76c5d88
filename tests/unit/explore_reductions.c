/* Each reduction of the exhaustive search, against the search without it, on random programs.
 * LITMUS_PROGRAMS in the environment sets their number. */
#include "system/array.h"
#include "system/random.h"
#include "system/text.h"
#include "unit.h"
#include "verify/explore/exhaustive.h"

#include <stdlib.h>

#define fail_with(...) assert_string_equal(text(__VA_ARGS__), "no difference")

enum { THREADS = 3, LENGTH = 5, WORDS = 3, SPINS = 4 };

enum kind {
    END,
    LOAD,
    STORE,
    EXCHANGE,
    ADD,
    SWAP,
    FENCE,
    WAIT, /* It has a timeout. */
    WAKE,
    PLAIN_READ, /* These two are of data that no atomic operation touches. */
    PLAIN_WRITE,
    /* The rest are loops. The first four end once they find anything but `expected`. */
    SPIN,       /* It gives up after SPINS rounds. */
    SPIN_TWICE, /* The same, but each round loads the next word too. */
    SPIN_AND_TAKE,
    BACK_OFF,  /* It counts up to SPINS, and never gives up. */
    INCREMENT, /* By a load and a compare-and-swap. */
    STORE_AND_SWAP,
    WATCH_CLOCK,
    READ_CLOCK_THRICE,
};

struct instruction {
    enum kind kind;
    unsigned word, value, expected;
    enum order order;
    bool is_shown;  /* What it found is part of the outcome. */
    bool may_skip;  /* If it found `expected`, the next instruction is left out. */
    unsigned leaks; /* Unless this is zero, a loop's result tells whether it made so many rounds. */
};

static struct program { struct instruction threads[THREADS][LENGTH + 1]; } program;
static bool share_code, is_program; /* The search takes a lock's threads in another order. */
static unsigned odd_thread;         /* If they share their code, this one stores other values. */

static struct memory { uint64_t shown[THREADS], words[WORDS]; } memory;
static uint64_t data;

static struct outcomes { ARRAY_OF(struct memory); } seen;

/* Each operation of an instruction has an address of its own within that. */
static uint64_t perform(const struct instruction *at, enum operation_kind kind, void *address,
                        uint64_t operand, uint64_t expected) {
    static struct operation operation; /* On the stack it would show in a fingerprint. */
    operation = (struct operation){.kind = (uint8_t)kind,
                                   .origin = kind <= OP_WRITE ? ORIGIN_PLAIN : ORIGIN_ATOMIC,
                                   .update = at->kind == ADD ? UPDATE_ADD : UPDATE_EXCHANGE,
                                   .address = address,
                                   .size = sizeof(uint32_t),
                                   .order = kind <= OP_WRITE ? ORDER_RELAXED : (uint8_t)at->order,
                                   .operand = operand,
                                   .expected = expected,
                                   .mask = 1,
                                   .pc = (uintptr_t)at + kind};
    if (kind == OP_WAIT) operation.deadline_ns = 1;
    return fiber_perform(&operation);
}

static uint64_t spin(const struct instruction *at, uint64_t *word) {
    uint64_t *next = &memory.words[(at->word + 1) % WORDS], found = at->expected;
    unsigned rounds = 0;
    for (; rounds < SPINS || at->kind == BACK_OFF; rounds += rounds < SPINS) {
        found = perform(at, OP_LOAD, word, 0, 0);
        if (at->kind == SPIN_TWICE && perform(at + 1, OP_LOAD, next, 0, 0) == 1) return 7;
        if (at->kind == SPIN_AND_TAKE && found != at->expected &&
            perform(at, OP_SWAP, word, at->expected, found) != found)
            found = at->expected;
        if (found != at->expected) break;
    }
    return at->leaks && rounds == at->leaks ? 6 : found;
}

static uint64_t increment(const struct instruction *at, uint64_t *word) {
    for (volatile uint64_t found = 0, before = 0;; before = found + 1) {
        found = perform(at, OP_LOAD, word, 0, 0);
        if (perform(at, OP_SWAP, word, found + 1, found) == found)
            return at->leaks ? before : found;
    }
}

/* Its result is 1 if a reading lay from `value` up to `expected` nanoseconds after the first. */
static uint64_t watch_clock(const struct instruction *at) {
    perform(at + 1, OP_CLOCK, NULL, 0, 0);
    for (uint64_t start_ns = fiber_world.now_ns;;) {
        perform(at, OP_CLOCK, NULL, 0, 0);
        if (fiber_world.now_ns - start_ns >= at->expected) return 0;
        if (fiber_world.now_ns - start_ns >= at->value) return 1;
    }
}

/* Its result is 1 if little time passed, which no single reading can show by being early. */
static uint64_t read_clock_thrice(const struct instruction *at) {
    uint64_t times_ns[3];
    for (unsigned i = 0; i < 3; i++) {
        perform(at + i, OP_CLOCK, NULL, 0, 0);
        times_ns[i] = fiber_world.now_ns;
    }
    return times_ns[2] - times_ns[0] < 1000;
}

static uint64_t carry_out(const struct instruction *at, unsigned value) {
    uint64_t *word = &memory.words[at->word];
    switch (at->kind) {
    case LOAD: return perform(at, OP_LOAD, word, 0, 0);
    case STORE: perform(at, OP_STORE, word, value, 0); return 0;
    case EXCHANGE:
    case ADD: return perform(at, OP_UPDATE, word, value, 0);
    case SWAP: return perform(at, OP_SWAP, word, value, at->expected);
    case FENCE: return perform(at, OP_FENCE, NULL, 0, 0);
    case WAIT: return perform(at, OP_WAIT, word, 0, at->expected);
    case WAKE: return perform(at, OP_WAKE, word, 1, 0);
    case PLAIN_READ: return perform(at, OP_READ, &data, 0, 0);
    case PLAIN_WRITE: return perform(at, OP_WRITE, &data, 0, 0);
    case INCREMENT: return increment(at, word);
    case STORE_AND_SWAP:
        do perform(at, OP_STORE, &memory.words[(at->word + 1) % WORDS], value % 2, 0);
        while (perform(at, OP_SWAP, word, value, at->expected) != at->expected);
        return 0;
    case READ_CLOCK_THRICE: return read_clock_thrice(at);
    case WATCH_CLOCK: return watch_clock(at);
    default: return spin(at, word);
    }
}

static void run_thread(unsigned thread) {
    for (const struct instruction *at = program.threads[share_code ? 0 : thread]; at->kind; at++) {
        uint64_t found = carry_out(at, at->value + (share_code && thread == odd_thread));
        if (at->is_shown) {
            perform(at, OP_READ, &memory.shown[thread], 0, 0);
            perform(at, OP_WRITE, &memory.shown[thread], 0, 0);
            memory.shown[thread] = memory.shown[thread] * 16 + found + 1;
        }
        if (at->may_skip && found == at->expected && at[1].kind) at++;
    }
}

static void begin(void) {
    memory = (struct memory){0};
    for (unsigned thread = 0; thread < THREADS; thread++) {
        fiber_start(thread, run_thread);
        execution_add_thread();
    }
}

static int compare_words(const void *a, const void *b) {
    return memcmp(a, b, sizeof(uint64_t));
}

static void finish(void) {
    if (share_code && odd_thread >= THREADS)
        qsort(memory.shown, THREADS, sizeof *memory.shown, compare_words);
    for (size_t i = 0; i < seen.count; i++)
        if (memcmp(&seen.at[i], &memory, sizeof memory) == 0) return;
    ARRAY_ADD(&seen, memory);
}

static uint64_t digest(void) {
    return hash_memory(HASH_START, &memory, sizeof memory);
}

static bool owner_of(const void *address, unsigned *thread, size_t *offset) {
    *thread = (unsigned)(((uintptr_t)address - (uintptr_t)memory.shown) / sizeof *memory.shown);
    *offset = 0;
    return (uintptr_t)address - (uintptr_t)memory.shown < sizeof memory.shown;
}

struct result {
    struct search search;
    enum ending ending;
    size_t outcomes;
    uint64_t sum; /* Of their hashes. */
};

static struct result searched(struct search search, enum memory_model model) {
    static struct subject subject = {begin, finish, .digest = digest, .owner_of = owner_of};
    subject.is_program = is_program;
    seen.count = 0;
    if (!search.most_rounds) search.most_rounds = 32;
    search_exhaustively(&subject, model, &search);
    struct result result = {search, execution.ending, seen.count};
    for (size_t i = 0; i < seen.count; i++)
        result.sum += hash_memory(HASH_START, &seen.at[i], sizeof memory);
    assert_int_not_equal(result.ending, ENDING_UNSUPPORTED);
    return result;
}

/* A fault ends a search, so the outcomes can only be compared where there is none. */
static bool agree(struct result a, struct result b) {
    return a.ending || b.ending ? a.ending && b.ending : a.outcomes == b.outcomes && a.sum == b.sum;
}

/* `kinds` has 8 entries, to give the odds. */
static struct instruction random_instruction(uint64_t *random, const enum kind *kinds) {
    static const enum order orders[] = {ORDER_RELAXED, ORDER_RELAXED, ORDER_ACQUIRE, ORDER_RELEASE,
                                        ORDER_ACQ_REL, ORDER_SEQ_CST, ORDER_SEQ_CST, ORDER_SEQ_CST};
    uint64_t bits = random_next(random);
    return (struct instruction){kinds[bits % 8],
                                bits / 8 % 16 ? bits / 128 % 2 : 2,
                                bits / 256 % 4 ? 1 + bits / 1024 % 2 : 0,
                                bits / 2048 % 4 == 0,
                                orders[bits / 8192 % (random_below(random, 2) ? 5 : 8)],
                                random_below(random, 2),
                                random_below(random, 4) == 0,
                                random_below(random, 3) ? 0 : 1 + random_below(random, SPINS - 1)};
}

static const enum kind ACCESSES[] = {LOAD, LOAD, LOAD, STORE, STORE, STORE, SWAP, FENCE};
static const enum kind UPDATES[] = {LOAD, LOAD, ADD, EXCHANGE, SWAP, SWAP, ADD, FENCE};
static const enum kind FUTEXES[] = {LOAD, STORE, EXCHANGE, SWAP, WAIT, WAKE, WAKE, LOAD};
static const enum kind RACES[] = {LOAD, LOAD, STORE, STORE, ADD, FENCE, SWAP, LOAD};

static uint64_t draw_program(unsigned seed, const enum kind *kinds, unsigned length) {
    uint64_t random = random_stream(25, seed);
    unsigned lengths[THREADS] = {0};
    program = (struct program){0};
    share_code = false;
    is_program = kinds == RACES || random_below(&(uint64_t){seed}, 2);
    for (unsigned i = 0; i < length; i++) {
        unsigned thread = random_below(&random, THREADS);
        if (lengths[thread] < LENGTH)
            program.threads[thread][lengths[thread]++] = random_instruction(&random, kinds);
    }
    return random;
}

static unsigned count_programs(void) {
    const char *given = getenv("LITMUS_PROGRAMS");
    return given ? (unsigned)strtoul(given, NULL, 10) : in_ci() ? 600 : 120;
}

/* One thread writes the data first, and another reads it last, unless it skips that. */
static void add_data(void) {
    memmove(&program.threads[0][1], program.threads[0], (LENGTH - 1) * sizeof(struct instruction));
    program.threads[0][0] = (struct instruction){PLAIN_WRITE};
    struct instruction *last = program.threads[1];
    while (last < program.threads[1] + LENGTH - 2 && last->kind) last++;
    last[0] = (struct instruction){LOAD, .order = ORDER_ACQUIRE, .may_skip = true};
    last[1] = (struct instruction){PLAIN_READ};
}

static void merging_states_covers_the_same_executions(void **state) {
    static const enum kind *const mixes[] = {ACCESSES, UPDATES, FUTEXES, RACES};
    uint64_t attempts = 0, merged_attempts = 0, races = 0;
    for (unsigned seed = 0; seed < count_programs(); seed++) {
        draw_program(seed, mixes[seed % 4], seed % 4 == 2 ? 7 : 10);
        if (seed % 4 == 3) add_data();
        enum memory_model model = seed % 7 ? MEMORY_C11 : MEMORY_SC;
        struct result all = searched((struct search){0}, model);
        struct result merged = searched((struct search){.merges_states = true}, model);
        if (!agree(all, merged) ||
            (!all.ending && all.search.executions != merged.search.executions))
            fail_with("program %u", seed);
        attempts += all.search.attempts;
        merged_attempts += merged.search.attempts;
        races += all.ending == ENDING_RACE;
    }
    assert_true(merged_attempts < attempts);
    assert_in_range(races, 1, count_programs() / 4 - 1);
}

/* A loop that may never end is cut in the search that follows it, and can hang only in the other.
 */
static void dropping_and_leaping_rounds_finds_the_same_outcomes(void **state) {
    static const enum kind loops[] = {SPIN,     SPIN,      SPIN_TWICE,     SPIN_AND_TAKE,
                                      BACK_OFF, INCREMENT, STORE_AND_SWAP, SPIN_AND_TAKE};
    uint64_t executions = 0, reduced_executions = 0, compared = 0;
    for (unsigned seed = 0; seed < count_programs(); seed++) {
        uint64_t random = draw_program(seed, seed % 2 ? ACCESSES : UPDATES, 4);
        bool stores = false; /* If another thread writes there too, each round counts. */
        for (unsigned thread = 0; thread <= (seed % 4 == 0); thread++) {
            struct instruction *at = program.threads[thread];
            if (at->kind && random_below(&random, 2)) at++;
            memmove(at + 1, at, (LENGTH - 2) * sizeof *at);
            *at = random_instruction(&random, loops);
            at->is_shown = true;
            stores |= at->kind == STORE_AND_SWAP;
        }
        enum memory_model model = seed % 7 ? MEMORY_C11 : MEMORY_SC;
        struct result reduced =
            searched((struct search){.most_rounds = SPINS + 2, .merges_states = seed % 3}, model);
        struct result all =
            searched((struct search){.most_rounds = SPINS + 2, .follows_every_round = true}, model);
        if (reduced.ending == ENDING_HANG && all.search.cut_pc) continue;
        if (!agree(all, reduced) || (reduced.search.cut_pc && !stores))
            fail_with("program %u", seed);
        executions += all.search.executions;
        reduced_executions += reduced.search.executions;
        compared++;
    }
    assert_true(2 * compared > count_programs() && reduced_executions < executions);
}

static void symmetry_finds_the_same_outcomes_and_is_refuted_by_an_odd_thread(void **state) {
    unsigned used = 0, refuted = 0;
    for (unsigned seed = 0; seed < count_programs() / 2; seed++) {
        static const enum kind spins[] = {ADD,  SWAP,     INCREMENT, BACK_OFF,
                                          LOAD, EXCHANGE, ADD,       WAKE};
        uint64_t random = draw_program(seed, UPDATES, 0);
        for (unsigned i = 0; i < 2; i++)
            program.threads[0][i] = random_instruction(&random, seed % 3 == 0   ? FUTEXES
                                                                : seed % 3 == 1 ? UPDATES
                                                                                : spins);
        share_code = true;
        odd_thread = seed % 4 ? THREADS : seed / 4 % THREADS;
        bool was_used = false;
        struct result all = searched((struct search){.merges_states = true}, MEMORY_C11);
        struct result reduced =
            searched((struct search){.merges_states = true, .symmetry_after = 1}, MEMORY_C11);
        was_used = reduced.search.is_symmetric && !reduced.ending;
        if (was_used && odd_thread < THREADS) { /* What sets that thread apart was never used. */
            odd_thread = THREADS;
            all = searched((struct search){.merges_states = true}, MEMORY_C11);
            reduced = searched((struct search){.symmetry_after = 1}, MEMORY_C11);
        }
        if (!agree(all, reduced)) fail_with("program %u", seed);
        used += was_used && reduced.search.executions < all.search.executions;
        refuted += odd_thread < THREADS && !reduced.ending && reduced.search.attempts > 1;
    }
    assert_true(used > 0 && refuted > 0);
}

/* The window between two limits is found if it is as wide as a five-hundredth of them. */
static void a_loop_that_watches_the_clock_takes_each_of_its_exits(void **state) {
    uint64_t random = 1;
    for (unsigned i = 0; i < 20; i++) {
        unsigned from_ns = 1 + random_below(&random, 1U << (i + 8));
        unsigned width_ns = i % 4 ? 1 + from_ns / (1 + random_below(&random, 400)) : 0;
        draw_program(0, ACCESSES, 0);
        program.threads[0][0] =
            (struct instruction){WATCH_CLOCK, 0, from_ns, from_ns + width_ns, .is_shown = true};
        struct result result = searched((struct search){.merges_states = true}, MEMORY_C11);
        if (result.outcomes != 1U + (width_ns > 0) || result.ending ||
            result.search.has_one_clock || result.search.cut_pc)
            fail_with("%u ns from %u ns", width_ns, from_ns);
    }
}

static void the_clock_may_stand_still_over_several_readings(void **state) {
    draw_program(0, ACCESSES, 0);
    program.threads[0][0] = (struct instruction){READ_CLOCK_THRICE, .is_shown = true};
    assert_int_equal(searched((struct search){.merges_states = true}, MEMORY_C11).outcomes, 2);
}

SUITE(cmocka_unit_test(the_clock_may_stand_still_over_several_readings),
      cmocka_unit_test(merging_states_covers_the_same_executions),
      cmocka_unit_test(dropping_and_leaping_rounds_finds_the_same_outcomes),
      cmocka_unit_test(symmetry_finds_the_same_outcomes_and_is_refuted_by_an_odd_thread),
      cmocka_unit_test(a_loop_that_watches_the_clock_takes_each_of_its_exits));
