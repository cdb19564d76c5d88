/* Finds the counters in a lock's memory, and moves them on from one carry to the next. */
#include "threads/carries.h"

#include "system/memory.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WORD_BITS = 64, HALF_WORD_BITS = 32, MOST_DOUBLINGS = 48 };
/* A rehearsal starts at least this many uses before its carry. */
enum { REHEARSAL_LEAD = 2 * MOST_USES_BY_CALLER };
static const uint64_t LAST_USE = UINT64_C(3) << (MOST_DOUBLINGS - 1);
static const uint64_t LAST_ROUND_COUNT = UINT64_C(10000000000);

static uint64_t low_bits(uint64_t value, unsigned width) {
    return width < WORD_BITS ? value & ((UINT64_C(1) << width) - 1) : value;
}

static int64_t signed_low_bits(uint64_t value, unsigned width) {
    return (int64_t)(value << (WORD_BITS - width)) >> (WORD_BITS - width);
}

static uint64_t value_of(const struct counter *counter) {
    return low_bits(*counter->word >> counter->shift, counter->width);
}

/* Returns how many more uses it takes until the low `width` bits of the counter run over, upwards
 * or downwards. */
static uint64_t uses_to_carry(const struct carry_walk *walk, const struct counter *counter,
                              unsigned width) {
    __extension__ typedef unsigned __int128 wide;
    int64_t step = signed_low_bits(counter->step, width);
    if (step == 0) return LAST_USE;
    uint64_t room = low_bits(step > 0 ? ~counter->expected : counter->expected, width);
    uint64_t distance = step > 0 ? (uint64_t)step : -(uint64_t)step;
    wide uses = (wide)room * walk->stride / distance + 1;
    return uses < LAST_USE ? (uint64_t)uses : LAST_USE;
}

/* The counter keeps its low `width` bits, and the others become a counter of their own. */
static void split(struct carry_walk *walk, struct counter *counter, unsigned width) {
    uint64_t low_step = (uint64_t)signed_low_bits(counter->step, width);
    if (walk->counter_count < MOST_COUNTERS)
        walk->counters[walk->counter_count++] =
            (struct counter){counter->word,
                             counter->shift + width,
                             counter->width - width,
                             (counter->step - low_step) >> width,
                             counter->expected >> width,
                             counter->carried >> width};
    counter->width = width;
}

/* A timed attempt that loses the CPU may find its time over before it has touched the lock. */
static bool is_one_use_short(const struct carry_walk *walk, const struct counter *counter) {
    int64_t step = signed_low_bits(counter->step, counter->width), stride = walk->stride;
    uint64_t moved = value_of(counter) - counter->expected;
    return step != 0 && step % stride == 0 &&
           signed_low_bits(moved, counter->width) == step - step / stride;
}

/* Compares the counter with what a stride should have made of it. A carry that did not arrive shows
 * where a field ends. After any other surprise, half of the word may still be a counter. */
static bool has_kept_step(struct carry_walk *walk, struct counter *counter) {
    for (;;) {
        uint64_t wrong =
            low_bits(value_of(counter) ^ (counter->expected + counter->step), counter->width);
        if (!wrong) return low_bits(counter->step, counter->width) != 0;
        if (is_one_use_short(walk, counter)) return true;
        unsigned right = (unsigned)__builtin_ctzll(wrong);
        if (right > 0 && uses_to_carry(walk, counter, right) <= walk->stride)
            split(walk, counter, right);
        else if (counter->shift < HALF_WORD_BITS &&
                 counter->shift + counter->width > HALF_WORD_BITS)
            split(walk, counter, HALF_WORD_BITS - counter->shift);
        else
            return false;
    }
}

static void use_times(struct carry_walk *walk, uint64_t times) {
    for (; times > 0; times--) {
        walk->uses++;
        walk->use(walk->context);
    }
}

static void read_counters(struct carry_walk *walk) {
    for (size_t i = 0; i < walk->counter_count; i++)
        walk->counters[i].expected = value_of(&walk->counters[i]);
}

static void use_for_a_stride(struct carry_walk *walk) {
    use_times(walk, walk->stride);
    size_t kept = 0;
    for (size_t i = 0; i < walk->counter_count; i++) {
        struct counter *counter = &walk->counters[i];
        if (!has_kept_step(walk, counter)) continue;
        for (unsigned bit = 0; bit < counter->width; bit++)
            if (uses_to_carry(walk, counter, bit + 1) <= walk->stride)
                counter->carried |= UINT64_C(1) << bit;
        walk->counters[kept++] = *counter;
    }
    walk->counter_count = kept;
    read_counters(walk);
}

static void jump(struct carry_walk *walk, int64_t strides) {
    for (size_t i = 0; i < walk->counter_count; i++) {
        const struct counter *counter = &walk->counters[i];
        uint64_t value = value_of(counter), moved = value + (uint64_t)strides * counter->step;
        *counter->word ^= low_bits(value ^ moved, counter->width) << counter->shift;
    }
    read_counters(walk);
    walk->uses += (uint64_t)strides * walk->stride;
    walk->is_rehearsal = true;
}

/* Finds the first carry that has not been seen yet, and returns the uses until it. */
static uint64_t find_next_carry(const struct carry_walk *walk, struct carry *carry) {
    uint64_t least = LAST_USE;
    for (size_t i = 0; i < walk->counter_count; i++) {
        const struct counter *counter = &walk->counters[i];
        for (unsigned bit = 0; bit < counter->width; bit++) {
            uint64_t uses = uses_to_carry(walk, counter, bit + 1);
            if (counter->carried >> bit & 1 || uses >= least) continue;
            least = uses;
            *carry = (struct carry){counter->word, counter->shift + bit};
        }
    }
    return least;
}

/* Returns 0 when that bit is no longer part of a counter. */
static uint64_t uses_until(const struct carry_walk *walk, struct carry carry) {
    for (size_t i = 0; i < walk->counter_count; i++) {
        const struct counter *counter = &walk->counters[i];
        if (counter->word == carry.word && carry.bit - counter->shift < counter->width)
            return uses_to_carry(walk, counter, carry.bit - counter->shift + 1);
    }
    return 0;
}

/* A round count is a digit followed by zeroes. */
static uint64_t uses_to_round_count(const struct carry_walk *walk) {
    if (walk->uses >= LAST_ROUND_COUNT) return LAST_USE;
    uint64_t unit = 1;
    while (unit * 10 <= walk->uses) unit *= 10;
    return unit - walk->uses % unit;
}

/* Gets a stride or two nearer to a point that lies this many uses ahead, and by a jump if it is
 * far. The last stride before the point is never a rehearsal, since counters differ a little. */
static void approach(struct carry_walk *walk, uint64_t uses) {
    enum { STRIDES_LEFT = 2 };
    if (walk->uses >= walk->real_uses && uses / walk->stride > STRIDES_LEFT)
        jump(walk, (int64_t)(uses / walk->stride - STRIDES_LEFT));
    use_for_a_stride(walk);
    walk->is_rehearsal = false;
}

/* Goes back over a carry that has just been passed. Returns false for one that comes too often to
 * be rehearsed, or whose counter has stopped moving by its step. */
static bool go_back_before(struct carry_walk *walk, struct carry carry) {
    unsigned strides = 1 + (REHEARSAL_LEAD + walk->stride - 1) / walk->stride;
    uint64_t distance = (uint64_t)strides * walk->stride;
    if (walk->uses < distance + walk->stride || uses_until(walk, carry) <= distance) return false;
    jump(walk, -(int64_t)strides);
    return true;
}

bool carry_walk_next(struct carry_walk *walk) {
    struct carry carry = walk->rehearsed;
    walk->rehearsed.word = NULL;
    read_counters(walk);
    uint64_t lead = uses_until(walk, carry);
    if (lead > 0 && lead <= REHEARSAL_LEAD + 2 * (uint64_t)walk->stride) {
        use_times(walk, lead > USES_BEFORE_CARRY ? lead - USES_BEFORE_CARRY : 0);
        walk->is_rehearsal = false;
        return true;
    }
    for (;;) {
        uint64_t to_carry = find_next_carry(walk, &carry), to_round = uses_to_round_count(walk);
        if (walk->uses + to_carry >= LAST_USE) return false;
        approach(walk, to_carry < to_round ? to_carry : to_round);
        if (to_carry <= walk->stride && go_back_before(walk, carry)) {
            walk->rehearsed = carry;
            return true;
        }
        if (to_round <= walk->stride && to_carry > 2 * (uint64_t)walk->stride)
            use_for_a_stride(walk);
    }
}

struct walked_area area_of_locks(const struct lock_set *set) {
    const char *end = set->numa_memory
                          ? set->numa_memory + set->numa_node_count * set->numa_node_stride
                          : set->selves + set->threads * set->thread_stride;
    return (struct walked_area){set->locks, (size_t)(end - set->locks)};
}

/* A pointer into memory that is handed out piece by piece also moves by a fixed step. */
static bool is_address(uint64_t value) {
    unsigned char is_resident = 0;
    uint64_t page = value & -(uint64_t)sysconf(_SC_PAGESIZE);
    return syscall(SYS_mincore, page, 1UL, &is_resident) == 0;
}

/* The first stride is not measured, because a new lock may still be settling. */
bool carry_walk_begin(struct carry_walk *walk) {
    uint64_t *copies[MOST_WALKED_AREAS];
    for (size_t i = 0; i < MOST_WALKED_AREAS; i++)
        copies[i] = shared_alloc(walk->areas[i].bytes + 1);
    use_times(walk, walk->stride);
    for (size_t i = 0; i < MOST_WALKED_AREAS; i++)
        if (walk->areas[i].start) memcpy(copies[i], walk->areas[i].start, walk->areas[i].bytes);
    use_times(walk, walk->stride);
    for (size_t i = 0; i < MOST_WALKED_AREAS; i++) {
        uint64_t *words = walk->areas[i].start;
        for (size_t n = 0; n < walk->areas[i].bytes / sizeof *words; n++)
            if (words[n] != copies[i][n] && !is_address(words[n]) &&
                walk->counter_count < MOST_COUNTERS / 2)
                walk->counters[walk->counter_count++] =
                    (struct counter){&words[n], 0, WORD_BITS, words[n] - copies[i][n], words[n]};
    }
    for (size_t i = 0; i < MOST_WALKED_AREAS; i++) shared_free(copies[i], walk->areas[i].bytes + 1);
    use_for_a_stride(walk);
    return walk->counter_count > 0;
}
