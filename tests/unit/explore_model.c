/* The memory model and both searches, on the standard litmus tests and on random programs.
 * LITMUS_PROGRAMS in the environment sets the number of random ones. */
#include "explore_litmus.h"
#include "system/random.h"
#include "system/text.h"
#include "unit.h"
#include "verify/explore/exhaustive.h"
#include "verify/explore/memory/load_buffering.h"
#include "verify/explore/sampler.h"

#include <stdlib.h>

#define fail_with(...) assert_string_equal(text(__VA_ARGS__), "no difference")

static const struct litmus *litmus;
static uint32_t words[LITMUS_WORDS];
static struct outcome outcome;
static struct outcomes seen;
static bool
    awaits_by_update; /* An await then adds zero to its word, and so writes while it spins. */

static uint64_t perform(const struct instruction *instruction) {
    static const uint8_t kinds[] = {
        [LITMUS_LOAD] = OP_LOAD, [LITMUS_STORE] = OP_STORE,     [LITMUS_EXCHANGE] = OP_UPDATE,
        [LITMUS_SWAP] = OP_SWAP, [LITMUS_AWAIT] = OP_LOAD,      [LITMUS_FENCE] = OP_FENCE,
        [LITMUS_WAIT] = OP_WAIT, [LITMUS_TIMED_WAIT] = OP_WAIT, [LITMUS_WAKE] = OP_WAKE};
    static struct operation operation; /* On the stack it would show in a fingerprint. */
    operation =
        (struct operation){.kind = kinds[instruction->kind],
                           .address = &words[instruction->word],
                           .size = sizeof *words,
                           .order = (uint8_t)instruction->order,
                           .operand = instruction->kind == LITMUS_WAKE ? 1 : instruction->value,
                           .expected = instruction->expected,
                           .mask = 1,
                           .pc = (uintptr_t)instruction};
    if (instruction->kind == LITMUS_AWAIT && awaits_by_update) {
        operation.kind = OP_UPDATE;
        operation.update = UPDATE_ADD;
    }
    if (operation.kind == OP_WAIT)
        operation.deadline_ns = instruction->kind == LITMUS_WAIT ? NEVER : 1000;
    return fiber_perform(&operation);
}

static void run_thread(unsigned thread) {
    for (const struct instruction *first = litmus->threads[thread], *at = first; at->kind; at++) {
        uint64_t found = perform(at);
        while (at->kind == LITMUS_AWAIT && found == at->expected) found = perform(at);
        if (at->kind != LITMUS_STORE) outcome.found[thread][at - first] = (uint8_t)found;
    }
}

static void begin(void) {
    memset(words, 0, sizeof words);
    outcome = (struct outcome){0};
    for (unsigned thread = 0; thread < LITMUS_THREADS; thread++) {
        fiber_start(thread, run_thread);
        execution_add_thread();
    }
}

static void finish(void) {
    for (int i = 0; i < LITMUS_WORDS; i++) outcome.final[i] = (uint8_t)words[i];
    ARRAY_ADD(&seen, outcome);
}

static struct subject subject = {begin, finish, .is_program = true};

static int compare(const void *a, const void *b) {
    return memcmp(a, b, sizeof(struct outcome));
}

static struct outcomes distinct(struct outcomes all) {
    struct outcomes set = {0};
    if (all.count > 0) qsort(all.at, all.count, sizeof *all.at, compare);
    for (size_t i = 0; i < all.count; i++)
        if (i == 0 || compare(&all.at[i - 1], &all.at[i])) ARRAY_ADD(&set, all.at[i]);
    return set;
}

static bool is_subset(struct outcomes part, struct outcomes whole) {
    whole = distinct(whole);
    for (size_t i = 0; i < part.count; i++)
        if (!whole.count || !bsearch(&part.at[i], whole.at, whole.count, sizeof *whole.at, compare))
            return false;
    return true;
}

static bool are_same(struct outcomes a, struct outcomes b) {
    return is_subset(a, b) && is_subset(b, a);
}

static struct outcomes searched(const struct litmus *program, enum memory_model memory,
                                bool is_unreduced) {
    struct search search = {.most_rounds = 8, .is_unreduced = is_unreduced};
    litmus = program;
    seen = (struct outcomes){0};
    search_exhaustively(&subject, memory, &search);
    assert_int_equal(search.cut_pc, 0);
    return seen;
}

static struct outcomes sampled(const struct litmus *program, enum memory_model memory,
                               unsigned count) {
    litmus = program;
    seen = (struct outcomes){0};
    for (unsigned i = 0; i < count; i++)
        sample(&subject, memory, schedule_draw(random_stream(1, i), memory));
    return seen;
}

// clang-format off
enum { X, Y };
#define LOAD(word, order) {LITMUS_LOAD, word, order}
#define STORE(word, value, order) {LITMUS_STORE, word, order, value}
#define FENCE(order) {LITMUS_FENCE, X, order}
#define RLX ORDER_RELAXED
#define ACQ ORDER_ACQUIRE
#define REL ORDER_RELEASE
#define AR ORDER_ACQ_REL
#define SC ORDER_SEQ_CST

/* Each gives a program and its outcome of interest. A relaxed fence does nothing. */
#define MESSAGE(write, read, before, after)                                                        \
    {{{STORE(X, 1, RLX), FENCE(before), STORE(Y, 1, write)},                                       \
      {LOAD(Y, read), FENCE(after), LOAD(X, RLX)}}}, {{{0}, {1, 0, 0}}, {1, 1}}
#define BUFFERING(write, read, fence)                                                              \
    {{{STORE(X, 1, write), FENCE(fence), LOAD(Y, read)},                                           \
      {STORE(Y, 1, write), FENCE(fence), LOAD(X, read)}}}, {{{0}}, {1, 1}}
#define TWO_PLUS_TWO(write, fence)                                                                 \
    {{{STORE(X, 1, write), FENCE(fence), STORE(Y, 2, write)},                                      \
      {STORE(Y, 1, write), FENCE(fence), STORE(X, 2, write)}}}, {{{0}}, {1, 1}}
#define IRIW(write, read, fence)                                                                   \
    {{{STORE(X, 1, write)}, {STORE(Y, 1, write)}, {LOAD(X, read), FENCE(fence), LOAD(Y, read)},    \
      {LOAD(Y, read), FENCE(fence), LOAD(X, read)}}}, {{{0}, {0}, {1, 0, 0}, {1, 0, 0}}, {1, 1}}

static const struct {
    const char *name;
    bool is_allowed;
    struct litmus program;
    struct outcome outcome;
} standard[] = {
    {"message passing, relaxed", true, MESSAGE(RLX, RLX, RLX, RLX)},
    {"message passing, release only", true, MESSAGE(REL, RLX, RLX, RLX)},
    {"message passing, acquire only", true, MESSAGE(RLX, ACQ, RLX, RLX)},
    {"message passing, release and acquire", false, MESSAGE(REL, ACQ, RLX, RLX)},
    {"message passing, fences", false, MESSAGE(RLX, RLX, REL, ACQ)},
    {"message passing, one fence", true, MESSAGE(RLX, RLX, SC, RLX)},
    {"message passing, fences swapped", true, MESSAGE(RLX, RLX, ACQ, REL)},
    {"store buffering, release and acquire", true, BUFFERING(REL, ACQ, RLX)},
    {"store buffering, seq_cst loads", true, BUFFERING(REL, SC, RLX)},
    {"store buffering, seq_cst stores", true, BUFFERING(SC, ACQ, RLX)},
    {"store buffering, seq_cst", false, BUFFERING(SC, SC, RLX)},
    {"store buffering, acq_rel fences", true, BUFFERING(RLX, RLX, AR)},
    {"store buffering, seq_cst fences", false, BUFFERING(RLX, RLX, SC)},
    {"2+2W, release", true, TWO_PLUS_TWO(REL, RLX)},
    {"2+2W, acq_rel fences", true, TWO_PLUS_TWO(RLX, AR)},
    {"2+2W, seq_cst", false, TWO_PLUS_TWO(SC, RLX)},
    {"2+2W, seq_cst fences", false, TWO_PLUS_TWO(RLX, SC)},
    {"IRIW, release and acquire", true, IRIW(REL, ACQ, RLX)},
    {"IRIW, acq_rel fences", true, IRIW(RLX, RLX, AR)},
    {"IRIW, seq_cst", false, IRIW(SC, SC, RLX)},
    {"IRIW, seq_cst fences", false, IRIW(RLX, RLX, SC)},
    {"coherence of two reads", false,
     {{{STORE(X, 1, RLX)}, {LOAD(X, RLX), LOAD(X, RLX)}}}, {{{0}, {1, 0}}, {1}}},
    {"coherence of two writes", false, {{{STORE(X, 1, RLX), STORE(X, 2, RLX)}}}, {{{0}}, {1}}},
    {"coherence of a read and a write", false,
     {{{STORE(X, 1, RLX)}, {LOAD(X, RLX), STORE(X, 2, RLX)}}}, {{{0}, {1}}, {1}}},
    {"coherence of a write and a read", false,
     {{{STORE(X, 1, RLX)}, {STORE(X, 2, RLX), LOAD(X, RLX)}}}, {{{0}, {0, 1}}, {2}}},
    {"load buffering", false,
     {{{LOAD(X, RLX), STORE(Y, 1, RLX)}, {LOAD(Y, RLX), STORE(X, 1, RLX)}}}, {{{1}, {1}}, {1, 1}}},
    {"a release sequence through an exchange", false,
     {{{STORE(X, 1, RLX), STORE(Y, 1, REL)}, {{LITMUS_EXCHANGE, Y, RLX, 2}},
       {LOAD(Y, ACQ), LOAD(X, RLX)}}}, {{{0}, {1}, {2, 0}}, {1, 2}}},
    {"a release sequence ended by its own thread's store", true,
     {{{STORE(X, 1, RLX), STORE(Y, 1, REL), STORE(Y, 2, RLX)}, {LOAD(Y, ACQ), LOAD(X, RLX)}}},
     {{{0}, {2, 0}}, {1, 2}}},
    {"a release sequence ended by a store", true,
     {{{STORE(X, 1, RLX), STORE(Y, 1, REL)}, {LOAD(Y, RLX), STORE(Y, 2, RLX)},
       {LOAD(Y, ACQ), LOAD(X, RLX)}}}, {{{0}, {1}, {2, 0}}, {1, 2}}},
};
// clang-format on

static void standard_litmus_tests_show_exactly_what_rc11_allows(void **state) {
    for (size_t i = 0; i < sizeof standard / sizeof *standard; i++) {
        const struct litmus *program = &standard[i].program;
        struct outcomes allowed = oracle_outcomes(program, false), of_interest = {0};
        ARRAY_ADD(&of_interest, standard[i].outcome);
        if (is_subset(of_interest, allowed) != standard[i].is_allowed ||
            !are_same(searched(program, MEMORY_C11, false), allowed) ||
            !are_same(sampled(program, MEMORY_C11, 3000), allowed) ||
            is_subset(of_interest, searched(program, MEMORY_SC, false)) ||
            is_subset(of_interest, sampled(program, MEMORY_SC, 100)))
            fail_with("%s", standard[i].name);
    }
}

static struct instruction random_instruction(uint64_t *random, const enum litmus_kind *kinds,
                                             uint8_t *last_value) {
    static const enum order orders[] = {RLX, RLX, ACQ, REL, AR, SC, SC, SC};
    struct instruction instruction = {kinds[random_below(random, 8)], random_below(random, 2),
                                      orders[random_below(random, 8)]};
    if (random_below(random, 8) == 0) instruction.word = 2;
    if (random_below(random, 2))
        instruction.expected = (uint8_t)random_below(random, *last_value + 2U);
    if (instruction.kind >= LITMUS_STORE && instruction.kind <= LITMUS_SWAP)
        instruction.value = ++*last_value;
    return instruction;
}

/* `kinds` has 8 entries, to give the odds. */
static struct litmus random_program(uint64_t seed, const enum litmus_kind *kinds, unsigned length) {
    struct litmus program = {0};
    uint64_t random = random_stream(7, seed);
    unsigned threads = 2 + random_below(&random, 3), lengths[LITMUS_THREADS] = {0};
    uint8_t last_value = 0;
    for (unsigned i = 0; i < length; i++) {
        unsigned thread = random_below(&random, threads);
        if (lengths[thread] < LITMUS_LENGTH)
            program.threads[thread][lengths[thread]++] =
                random_instruction(&random, kinds, &last_value);
    }
    return program;
}

static unsigned count_programs(void) {
    const char *given = getenv("LITMUS_PROGRAMS");
    return given ? (unsigned)strtoul(given, NULL, 10) : in_ci() ? 150 : 60;
}

static const enum litmus_kind ACCESSES[] = {LITMUS_LOAD,  LITMUS_LOAD,     LITMUS_STORE,
                                            LITMUS_STORE, LITMUS_EXCHANGE, LITMUS_SWAP,
                                            LITMUS_FENCE, LITMUS_LOAD};

static void the_search_runs_each_execution_that_rc11_allows_once(void **state) {
    for (unsigned seed = 0; seed < count_programs(); seed++) {
        struct litmus program = random_program(seed, ACCESSES, 6 + seed % 3);
        enum memory_model memory = seed % 5 ? MEMORY_C11 : MEMORY_SC;
        struct outcomes allowed = oracle_outcomes(&program, memory == MEMORY_SC);
        struct outcomes found = searched(&program, memory, false);
        if (found.count != allowed.count || !are_same(found, allowed))
            fail_with("program %u: %zu executions, not %zu", seed, found.count, allowed.count);
        if (!is_subset(sampled(&program, memory, 30), allowed))
            fail_with("program %u, sampled", seed);
    }
}

/* A hang ends a search, so the outcomes can only be compared where there is none. */
static void the_reduced_search_finds_what_the_unreduced_one_does(void **state) {
    static const enum litmus_kind futexes[] = {LITMUS_LOAD, LITMUS_STORE,      LITMUS_EXCHANGE,
                                               LITMUS_SWAP, LITMUS_TIMED_WAIT, LITMUS_WAIT,
                                               LITMUS_WAKE, LITMUS_WAKE};
    unsigned hangs = 0;
    for (unsigned seed = 0; seed < 2 * count_programs(); seed++) {
        struct litmus program = random_program(seed, seed % 2 ? futexes : ACCESSES, 6);
        struct outcomes all = searched(&program, MEMORY_C11, true);
        enum ending ending = execution.ending;
        subject.is_program = seed / 2 % 2; /* A lock's threads are taken in another order. */
        struct outcomes reduced = searched(&program, MEMORY_C11, false);
        subject.is_program = true;
        hangs += ending == ENDING_HANG;
        if (execution.ending != ending || (!ending && !are_same(all, reduced)))
            fail_with("program %u", seed);
    }
    assert_in_range(hangs, 1, count_programs());
}

/* With one await, the program can hang exactly if the word can end with the unwanted value,
 * since nothing follows the await in its thread. */
static void a_spinning_thread_sees_every_write_and_hangs_only_on_the_newest(void **state) {
    unsigned hangs = 0;
    for (unsigned seed = 0; seed < count_programs(); seed++) {
        struct litmus program = random_program(seed, ACCESSES, 6);
        unsigned thread = seed % 2, place = 0, word = seed / 2 % 2;
        while (place < LITMUS_LENGTH - 1 && program.threads[thread][place].kind) place++;
        struct instruction *await = &program.threads[thread][place];
        *await =
            (struct instruction){LITMUS_LOAD, word, seed % 3 ? ACQ : SC, .expected = seed / 4 % 3};
        struct outcomes loaded = oracle_outcomes(&program, false);
        bool can_hang = false;
        for (size_t i = 0; i < loaded.count; i++)
            can_hang |= loaded.at[i].final[word] == await->expected;
        await->kind = LITMUS_AWAIT;
        struct outcomes found = searched(&program, MEMORY_C11, false);
        hangs += can_hang;
        if (execution.ending != (can_hang ? ENDING_HANG : ENDING_NONE) ||
            (!can_hang && !are_same(found, oracle_outcomes(&program, false))))
            fail_with("program %u", seed);
        awaits_by_update = true;
        struct outcomes updated = searched(&program, MEMORY_C11, false);
        awaits_by_update = false;
        if (execution.ending != (can_hang ? ENDING_HANG : ENDING_NONE) ||
            (!can_hang && !is_subset(updated, found)))
            fail_with("program %u, with updates", seed);
    }
    assert_in_range(hangs, 1, count_programs() - 1);
}

static bool has_cycle;

static void finish_with_cycles(void) {
    finish();
    for (uint32_t i = 0; i < graph.count; i++)
        has_cycle |= graph.events[i].writes && load_buffering_check(&graph.events[i]);
}

/* Each thread of a ring reads one word and writes the next, and does something else besides. */
static struct litmus random_ring(uint64_t seed) {
    static const enum order orders[] = {RLX, RLX, RLX, RLX, ACQ, REL};
    struct litmus program = {0};
    uint64_t random = random_stream(11, seed);
    unsigned threads = 2 + (random_below(&random, 4) == 0);
    uint8_t last_value = 0;
    for (unsigned thread = 0; thread < threads; thread++) {
        struct instruction *at = program.threads[thread];
        *at++ = (struct instruction)LOAD(thread, orders[random_below(&random, 5)]);
        if (thread < 2) {
            *at = random_instruction(&random, ACCESSES, &last_value);
            at++->order = orders[random_below(&random, 6)];
        }
        *at = (struct instruction)STORE((thread + 1) % threads, ++last_value,
                                        random_below(&random, 4) ? RLX : REL);
    }
    return program;
}

static void a_cycle_is_found_wherever_arm_allows_more_than_the_search(void **state) {
    static const struct subject looking = {begin, finish_with_cycles, .is_program = true};
    unsigned beyond = 0, clear = 0;
    for (unsigned seed = 0; seed < count_programs(); seed++) {
        struct litmus program = random_ring(seed);
        litmus = &program;
        seen = (struct outcomes){0};
        has_cycle = false;
        search_exhaustively(&looking, MEMORY_C11, &(struct search){.most_rounds = 8});
        bool is_beyond = !is_subset(oracle_outcomes_on_arm(&program), seen);
        if (is_beyond && !has_cycle) fail_with("program %u", seed);
        beyond += is_beyond;
        clear += !has_cycle;
    }
    assert_true(beyond > 0 && clear > 0);
}

SUITE(cmocka_unit_test(a_cycle_is_found_wherever_arm_allows_more_than_the_search),
      cmocka_unit_test(standard_litmus_tests_show_exactly_what_rc11_allows),
      cmocka_unit_test(the_search_runs_each_execution_that_rc11_allows_once),
      cmocka_unit_test(the_reduced_search_finds_what_the_unreduced_one_does),
      cmocka_unit_test(a_spinning_thread_sees_every_write_and_hangs_only_on_the_newest));
