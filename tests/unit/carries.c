/* A walk over made-up counters, whose right value at any count of uses is known. */
#include "threads/carries.h"

#include "system/memory.h"
#include "system/random.h"
#include "unit.h"

/* A field starts again at `limit`, or with a limit of 0 wraps at its width. */
struct field {
    unsigned word, shift, width;
    uint64_t start;
    int64_t step;
    uint64_t limit;
};

static struct {
    const struct field *fields;
    uint64_t memory[3], random, real_uses;
    struct carry_walk *walk;
    uint64_t doublings_met; /* Bit n says that the caller got the lock just before use 2^n. */
} made_up;

static uint64_t mask_of(const struct field *field) {
    return UINT64_MAX >> (64 - field->width);
}

static uint64_t value_of(const struct field *field) {
    return made_up.memory[field->word] >> field->shift & mask_of(field);
}

static void store(const struct field *field, uint64_t value) {
    made_up.memory[field->word] ^= ((value_of(field) ^ value) & mask_of(field)) << field->shift;
}

static void use(void *context) {
    made_up.real_uses++;
    made_up.memory[2] = random_next(&made_up.random);
    for (const struct field *field = made_up.fields; field->width; field++) {
        uint64_t next = value_of(field) + (uint64_t)field->step;
        store(field, next == field->limit ? 0 : next);
        uint64_t right = field->start + made_up.walk->uses * (uint64_t)field->step;
        if (field->limit)
            assert_true(value_of(field) < field->limit);
        else
            assert_int_equal(value_of(field), right & mask_of(field));
    }
}

static void walk_over(const struct field *fields, unsigned stride) {
    struct carry_walk *walk = pool_alloc(1, sizeof *walk);
    *walk = (struct carry_walk){use, NULL, stride, 2000, {{made_up.memory, sizeof made_up.memory}}};
    made_up = (__typeof__(made_up)){.fields = fields, .walk = walk};
    for (const struct field *field = fields; field->width; field++) store(field, field->start);
    assert_true(carry_walk_begin(walk));
    while (carry_walk_next(walk)) {
        uint64_t carry = walk->uses + USES_BEFORE_CARRY;
        if (!walk->is_rehearsal && (carry & (carry - 1)) == 0) made_up.doublings_met |= carry;
        for (int i = 0; i < 2 * USES_BEFORE_CARRY; i++) {
            walk->uses++;
            use(NULL);
        }
    }
    assert_true(made_up.real_uses < 2000 * (uint64_t)stride);
}

static uint64_t doublings(unsigned first, unsigned last) {
    return (UINT64_C(2) << last) - (UINT64_C(1) << first);
}

static void a_walk_meets_each_carry_up_to_two_to_the_48th_use(void **state) {
    walk_over((const struct field[]){{0, 0, 64, 0, 1}, {0}}, 16);
    assert_int_equal(made_up.doublings_met & ~doublings(0, 12), doublings(13, 48));
    walk_over((const struct field[]){{0, 0, 32, 0, 1}, {0, 32, 32, 0, 1}, {0}}, 256);
    assert_int_equal(made_up.doublings_met & ~doublings(0, 13), doublings(14, 32));
}

static void a_walk_only_reaches_states_that_the_uses_would_have_reached(void **state) {
    for (uint64_t seed = 0; seed < (in_ci() ? 100 : 20); seed++) {
        uint64_t random = seed;
        unsigned low = 12 + random_below(&random, 20), middle = 12 + random_below(&random, 8);
        const struct field fields[] = {
            {0, 0, low, 0, random_below(&random, 2) ? 1 : -1},
            {0, low, middle, 5, random_below(&random, 3)},
            {0, low + middle, 64 - low - middle, 0, 1},
            {1, 3, 20 + random_below(&random, 40), 1000, 1 + random_below(&random, 6)},
            {0}};
        walk_over(fields, 16);
    }
}

static void a_counter_that_starts_again_at_a_round_number_is_not_taken_past_it(void **state) {
    static const uint64_t limits[] = {777, 50000, 1000000, 3000000000, INT32_MAX};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
        walk_over((const struct field[]){{0, 0, 32, 0, 1, limits[i]}, {1, 0, 40, 0, 1}, {0}}, 16);
        if (limits[i] < 2000) assert_true(made_up.doublings_met >> 40 & 1);
    }
}

SUITE(cmocka_unit_test(a_walk_meets_each_carry_up_to_two_to_the_48th_use),
      cmocka_unit_test(a_walk_only_reaches_states_that_the_uses_would_have_reached),
      cmocka_unit_test(a_counter_that_starts_again_at_a_round_number_is_not_taken_past_it));
