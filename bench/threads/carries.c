/* Finds the counters in a lock's memory, and moves them on from one carry to the next. */
#include "threads/carries.h"

#include "system/memory.h"

#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { WORD_BITS = 64, HALF_WORD_BITS = 32, MOST_DOUBLINGS = 48 };
/* Between a rehearsal and its carry there is room to measure the steps again. */
enum { REHEARSAL_STRIDES = 7 };
static const uint64_t LAST_USE = UINT64_C(3) << (MOST_DOUBLINGS - 1);
static const uint64_t LAST_ROUND_COUNT = UINT64_C(10000000000);

struct carry {
    const uint64_t *word;
    unsigned bit; /* The carry leaves this bit of the word. */
};

static uint64_t low_bits(uint64_t value, unsigned width) {
    return width < WORD_BITS ? value & ((UINT64_C(1) << width) - 1) : value;
}

static int64_t signed_low_bits(uint64_t value, unsigned width) {
    return (int64_t)(value << (WORD_BITS - width)) >> (WORD_BITS - width);
}

static uint64_t value_of(const struct walked_counter *counter) {
    return low_bits(*counter->word >> counter->shift, counter->width);
}

/* Returns how many more uses it takes until the low `width` bits of the counter run over, upwards
 * or downwards. */
static uint64_t uses_to_carry(const struct carry_walk *walk, const struct walked_counter *counter,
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
static void split(struct carry_walk *walk, struct walked_counter *counter, unsigned width) {
    uint64_t low_step = (uint64_t)signed_low_bits(counter->step, width);
    if (walk->counter_count < MOST_COUNTERS)
        walk->counters[walk->counter_count++] =
            (struct walked_counter){counter->word,
                                    counter->shift + width,
                                    counter->width - width,
                                    low_bits(counter->step - low_step, counter->width) >> width,
                                    counter->expected >> width,
                                    counter->carried >> width};
    counter->width = width;
    counter->step = low_bits(counter->step, width);
}

/* A timed attempt that loses the CPU may find its time over before it has touched the lock. */
static bool is_one_use_short(const struct carry_walk *walk, const struct walked_counter *counter) {
    int64_t step = signed_low_bits(counter->step, counter->width), stride = walk->stride;
    uint64_t moved = value_of(counter) - counter->expected;
    return step != 0 && step % stride == 0 &&
           signed_low_bits(moved, counter->width) == step - step / stride;
}

/* Compares the counter with what a stride should have made of it. A carry that did not arrive shows
 * where a field ends. After any other surprise, half of the word may still be a counter. */
static bool has_kept_step(struct carry_walk *walk, struct walked_counter *counter) {
    for (;;) {
        uint64_t wrong =
            low_bits(value_of(counter) ^ (counter->expected + counter->step), counter->width);
        if (!wrong) return true;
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
    walk->uses_when_read = walk->uses;
    for (size_t i = 0; i < walk->counter_count; i++)
        walk->counters[i].expected = value_of(&walk->counters[i]);
}

/* Call this after a stride. It returns false when a counter that was moving has left its step. */
static bool check_steps(struct carry_walk *walk) {
    bool all_kept_step = true;
    for (size_t i = 0; i < walk->counter_count; i++) {
        struct walked_counter *counter = &walk->counters[i];
        if (counter->is_irregular) continue;
        if (!has_kept_step(walk, counter)) {
            all_kept_step &= counter->step == 0;
            counter->is_irregular = true;
            counter->step = 0;
        }
        for (unsigned bit = 0; bit < counter->width; bit++)
            if (uses_to_carry(walk, counter, bit + 1) <= walk->stride)
                counter->carried |= UINT64_C(1) << bit;
    }
    read_counters(walk);
    return all_kept_step;
}

/* A pointer into memory that is handed out piece by piece also moves by a fixed step. That
 * memory is in use, unlike the wide reserved ranges into which a count may happen to fall. */
static bool points_into_used_memory(uint64_t value) {
    unsigned char is_resident = 0;
    uint64_t page = value & -(uint64_t)sysconf(_SC_PAGESIZE);
    return syscall(SYS_mincore, page, 1UL, &is_resident) == 0 && is_resident & 1;
}

static void add_if_new(struct carry_walk *walk, uint64_t *word, uint64_t before) {
    for (size_t i = 0; i < walk->counter_count; i++)
        if (walk->counters[i].word == word) return;
    if (points_into_used_memory(before) || points_into_used_memory(*word)) return;
    if (walk->counter_count < MOST_COUNTERS / 2)
        walk->counters[walk->counter_count++] =
            (struct walked_counter){word, 0, WORD_BITS, *word - before, before};
}

/* Uses the lock for a stride, and takes each further word that changes for a counter. */
static void watch_a_stride(struct carry_walk *walk) {
    uint64_t *copies[MOST_WALKED_AREAS];
    for (size_t i = 0; i < MOST_WALKED_AREAS; i++) {
        copies[i] = shared_alloc(walk->areas[i].bytes + 1);
        if (walk->areas[i].start) memcpy(copies[i], walk->areas[i].start, walk->areas[i].bytes);
    }
    use_times(walk, walk->stride);
    for (size_t i = 0; i < MOST_WALKED_AREAS; i++) {
        uint64_t *words = walk->areas[i].start;
        for (size_t n = 0; n < walk->areas[i].bytes / sizeof *words; n++)
            if (words[n] != copies[i][n]) add_if_new(walk, &words[n], copies[i][n]);
        shared_free(copies[i], walk->areas[i].bytes + 1);
    }
}

/* Finds what moves now, and by which step. That may change whenever threads have contended, as the
 * two groups of waiters in glibc's condition variable do. The first stride lets the lock settle,
 * and the third tests the steps. */
static void measure_steps(struct carry_walk *walk) {
    use_times(walk, walk->stride);
    read_counters(walk);
    watch_a_stride(walk);
    for (size_t i = 0; i < walk->counter_count; i++) {
        struct walked_counter *counter = &walk->counters[i];
        if (!counter->is_irregular && !has_kept_step(walk, counter))
            counter->step = low_bits(value_of(counter) - counter->expected, counter->width);
    }
    read_counters(walk);
    use_times(walk, walk->stride);
    check_steps(walk);
}

static void jump(struct carry_walk *walk, int64_t strides) {
    for (size_t i = 0; i < walk->counter_count; i++) {
        const struct walked_counter *counter = &walk->counters[i];
        uint64_t value = value_of(counter), moved = value + (uint64_t)strides * counter->step;
        *counter->word ^= low_bits(value ^ moved, counter->width) << counter->shift;
    }
    walk->uses += (uint64_t)strides * walk->stride;
    read_counters(walk);
}

/* Finds the first carry that has not been seen yet, and returns the uses until it. */
static uint64_t find_next_carry(const struct carry_walk *walk, struct carry *carry) {
    uint64_t least = LAST_USE;
    for (size_t i = 0; i < walk->counter_count; i++) {
        const struct walked_counter *counter = &walk->counters[i];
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
        const struct walked_counter *counter = &walk->counters[i];
        if (counter->word == carry.word && carry.bit - counter->shift < counter->width)
            return counter->step ? uses_to_carry(walk, counter, carry.bit - counter->shift + 1) : 0;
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

/* Once a counter has left its step, nobody knows which values of the others go with it. Before the
 * first jump that is taken for noise, such as a time or a random number. */
static void end_if_out_of_step(struct carry_walk *walk) {
    if (!check_steps(walk) && walk->has_jumped) walk->has_ended = true;
}

/* Gets nearer to a point that lies this many uses ahead, by a jump if it is far. At least a stride
 * is left after a jump, and is no rehearsal. */
static void approach(struct carry_walk *walk, uint64_t uses) {
    enum { STRIDES_LEFT = 2 };
    walk->is_rehearsal = walk->uses >= walk->real_uses && uses / walk->stride > STRIDES_LEFT;
    if (walk->is_rehearsal) jump(walk, (int64_t)(uses / walk->stride - STRIDES_LEFT));
    walk->has_jumped |= walk->is_rehearsal;
    use_times(walk, walk->stride);
    end_if_out_of_step(walk);
}

static size_t count_irregular(const struct carry_walk *walk) {
    size_t count = 0;
    for (size_t i = 0; i < walk->counter_count; i++) count += walk->counters[i].is_irregular;
    return count;
}

/* Passes the carry alone, which shows whether a field ends there, and goes back to just before it.
 * There is no way back unless a rehearsal has shown that jumps work, nor when the carry has changed
 * anything but the counters. */
static void pass_and_go_back(struct carry_walk *walk, struct carry carry) {
    size_t known = walk->counter_count, irregular = count_irregular(walk);
    walk->is_rehearsal = false;
    watch_a_stride(walk);
    bool changed_more = walk->counter_count > known;
    walk->counter_count = known;
    end_if_out_of_step(walk);
    if (!walk->has_rehearsed || changed_more || count_irregular(walk) > irregular) return;
    jump(walk, -2);
    uint64_t lead = uses_until(walk, carry);
    if (lead > USES_BEFORE_CARRY && lead <= 2 * (uint64_t)walk->stride)
        use_times(walk, lead - USES_BEFORE_CARRY);
    read_counters(walk);
}

/* The first counter that moves tells how many of the caller's uses, in whatever way, were like the
 * walk's. */
static void count_uses_by_caller(struct carry_walk *walk) {
    const struct walked_counter *counter = walk->counters;
    while (!counter->step && counter + 1 < walk->counters + walk->counter_count) counter++;
    int64_t step = signed_low_bits(counter->step, counter->width) / walk->stride;
    for (uint64_t uses = 0; step != 0 && uses <= MOST_USES_BY_CALLER; uses++)
        if (low_bits(counter->expected + uses * (uint64_t)step, counter->width) ==
            value_of(counter))
            walk->uses = walk->uses_when_read + uses;
    read_counters(walk);
}

bool carry_walk_next(struct carry_walk *walk) {
    if (walk->has_ended) return false;
    uint64_t stride = walk->stride, lead = REHEARSAL_STRIDES * stride;
    count_uses_by_caller(walk);
    measure_steps(walk);
    for (bool was_round = false; !walk->has_ended;) {
        struct carry carry = {0};
        uint64_t ahead = find_next_carry(walk, &carry), to_round = uses_to_round_count(walk);
        if (walk->uses + ahead >= LAST_USE) return false;
        if (ahead <= stride) {
            pass_and_go_back(walk, carry);
            walk->has_rehearsed = false;
            return true;
        }
        if (!walk->has_rehearsed && ahead > lead && walk->uses >= walk->real_uses) ahead -= lead;
        if (ahead <= stride && walk->has_jumped) {
            walk->is_rehearsal = walk->has_rehearsed = true;
            return true;
        }
        /* A counter may be a few uses behind the count, so one more stride follows a round one. */
        approach(walk, was_round ? 0 : ahead < to_round ? ahead : to_round);
        was_round = to_round <= stride;
    }
    return !walk->is_rehearsal;
}

struct walked_area area_of_locks(const struct lock_set *set) {
    const char *end = set->numa_memory
                          ? set->numa_memory + set->numa_node_count * set->numa_node_stride
                          : set->selves + set->threads * set->thread_stride;
    return (struct walked_area){set->locks, (size_t)(end - set->locks)};
}

bool carry_walk_begin(struct carry_walk *walk) {
    measure_steps(walk);
    for (size_t i = 0; i < walk->counter_count; i++)
        if (walk->counters[i].step) return true;
    return false;
}
