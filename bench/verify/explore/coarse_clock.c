/* Advances a thread's clock, and recognises its readings in the thread's registers and stack. */
#include "verify/explore/coarse_clock.h"

#include "system/clock.h"
#include "system/random.h"
#include "verify/explore/execution.h"

/* A period begins with each leap. It is whole seconds long, and a multiple of 2^22 ns, so that
 * neither a timespec's nanoseconds nor the low bits of a time change from one to the next. The
 * first is in the year 2021, so that times are far from the numbers that code counts with. */
enum { PERIOD_SECONDS = 8192, FIRST_PERIOD = 200000, PERIODS_AHEAD = 1000, MOST_PERIODS_HELD = 64 };
static const uint64_t PERIOD_NS = PERIOD_SECONDS * SECOND;

static struct {
    uint64_t current, held[MOST_PERIODS_HELD];
    unsigned held_count;
} periods;

static uint64_t time_of(const struct coarse_clock *clock) {
    return clock->now_ns ? clock->now_ns : FIRST_PERIOD * PERIOD_NS;
}

uint64_t coarse_clock_advance_of(uint64_t time_ns) {
    return time_ns % PERIOD_NS;
}

uint64_t coarse_clock_time_until(const struct coarse_clock *clock, uint64_t time_ns) {
    return time_ns > time_of(clock) ? time_ns - time_of(clock) : 0;
}

/* Each call of a lock then begins at the start of a period, whatever the last one did. */
static void round_up(struct coarse_clock *clock) {
    if (coarse_clock_has_slept(clock)) clock->now_ns = clock->slept_until_ns;
    clock->now_ns = (clock->now_ns + PERIOD_NS - 1) / PERIOD_NS * PERIOD_NS;
}

void coarse_clock_prepare(struct coarse_clock *clock, unsigned thread, uint64_t advance_ns) {
    const struct execution_thread *state = &execution.threads[thread];
    const struct operation *operation = state->operation;
    bool sleeps = operation->kind == OP_SLEEP || state->state == THREAD_SLEEPS;
    if (sleeps && operation->deadline_ns != NEVER && operation->deadline_ns > clock->slept_until_ns)
        clock->slept_until_ns = operation->deadline_ns;
    if (operation->kind == OP_CLOCK) {
        uint64_t earliest_ns = time_of(clock);
        if (earliest_ns < clock->slept_until_ns) earliest_ns = clock->slept_until_ns;
        uint64_t now_ns = earliest_ns - coarse_clock_advance_of(earliest_ns) +
                          (advance_ns == CLOCK_LEAP ? PERIOD_NS : advance_ns);
        *clock = (struct coarse_clock){now_ns > earliest_ns ? now_ns : earliest_ns,
                                       .earliest_ns = earliest_ns};
    }
    if (operation->has_returned) round_up(clock);
    fiber_world.now_ns = time_of(clock);
}

/* The length of a period in the unit in which the word is a time, or zero if it is none. */
static uint64_t period_length(uint64_t word) {
    uint64_t last = periods.current + PERIODS_AHEAD;
    if (word / PERIOD_NS >= FIRST_PERIOD && word / PERIOD_NS <= last) return PERIOD_NS;
    if (word / PERIOD_SECONDS >= FIRST_PERIOD && word / PERIOD_SECONDS <= last)
        return PERIOD_SECONDS;
    return 0;
}

static bool is_held(uint64_t period) {
    for (unsigned i = 0; i < periods.held_count; i++)
        if (periods.held[i] == period) return true;
    return false;
}

static uint64_t note_period(uint64_t word) {
    uint64_t length = period_length(word);
    if (length && !is_held(word / length) && periods.held_count < MOST_PERIODS_HELD)
        periods.held[periods.held_count++] = word / length;
    return word;
}

/* A time that is still to come counts by how far off it is, which changes with each reading. */
static uint64_t with_period_ranked(uint64_t word) {
    uint64_t length = period_length(word);
    if (!length || !is_held(word / length)) return word;
    uint64_t period = word / length, rank = 0;
    for (unsigned i = 0; i < periods.held_count; i++) rank += periods.held[i] < period;
    if (period > periods.current) rank = MOST_PERIODS_HELD + period - periods.current;
    return mix_bits(length + rank) + word % length;
}

uint64_t coarse_clock_fingerprint(const struct coarse_clock *clock, unsigned thread) {
    if (clock->now_ns == 0) return fiber_fingerprint(thread);
    periods.current = clock->now_ns / PERIOD_NS;
    periods.held_count = 0;
    note_period(clock->now_ns);
    fiber_fingerprint_through(thread, note_period);
    return fiber_fingerprint_through(thread, with_period_ranked) +
           with_period_ranked(clock->now_ns);
}
