/* Calibrated work is a chain of multiplications, each of which needs the one before. Its length in
 * time does not depend on caches, and the processor cannot overlap two chains that feed each
 * other. */
#pragma once
#include <stdint.h>

/* The compiler aligns only the loops that it expects to be long, and every copy must run alike. */
static inline uint64_t work(uint64_t value, uint64_t steps) {
    for (; __builtin_expect_with_probability(steps > 0, 1, 0.99); steps--) {
        value = value * 0x5851f42d + 1;
        __asm__ volatile("" : "+r"(value));
    }
    return value;
}

/* Returns zero, but neither compiler nor processor has it before `value` is ready. */
static inline uint64_t zero_after(uint64_t value) {
    uint64_t copy = value;
    __asm__ volatile("" : "+r"(copy));
    return copy ^ value;
}

/* Returns `pointer`, usable only once `value` is ready. */
static inline void *pointer_after(void *pointer, uint64_t value) {
    return (char *)pointer + zero_after(value);
}

/* Both return nanoseconds per step. The first takes about 90 ms and serves many trials; the second
 * takes 0.2 ms and shows whether the first still holds. */
double work_calibrate(void);
double work_spot_check(void);

/* Returns nanoseconds per lb_pause(). */
double pause_calibrate(void);
/* Returns how far apart two readings of the clock are at least. */
uint64_t clock_cost_ns(void);
