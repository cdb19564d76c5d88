/* Measures how long a step of work and a spin hint take on this machine. */
#include "system/work.h"

#include "system/clock.h"

#include <lockbench.h>
#include <stdlib.h>

/* A sample is far shorter than a scheduler tick, so that most see no interruption. */
enum { SAMPLE_STEPS = 25000, MOST_SAMPLES = 101, BATCHES = 24 };

static void sample_work(void) {
    work(1, SAMPLE_STEPS);
}

static void sample_pauses(void) {
    for (int i = 0; i < 1000; i++) lb_pause();
}

static int by_length(const void *a, const void *b) {
    uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first > second) - (first < second);
}

static double median_ns(void (*sample)(void), size_t count) {
    uint64_t lengths[MOST_SAMPLES];
    for (size_t i = 0; i < count; i++) {
        uint64_t start = now_ns();
        sample();
        lengths[i] = now_ns() - start;
    }
    qsort(lengths, count, sizeof *lengths, by_length);
    uint64_t middle = lengths[count / 2];
    return (double)middle;
}

/* Disturbances only ever slow the work down, and one may last for most of the calibration: a CPU
 * that is still speeding up, or a neighbour on the same core. So this takes a fast batch, though
 * not the very fastest. */
double work_calibrate(void) {
    uint64_t batches[BATCHES];
    for (size_t i = 0; i < BATCHES; i++)
        batches[i] = (uint64_t)median_ns(sample_work, MOST_SAMPLES);
    qsort(batches, BATCHES, sizeof *batches, by_length);
    uint64_t lower_quartile = batches[BATCHES / 4];
    return (double)lower_quartile / (double)SAMPLE_STEPS;
}

double work_spot_check(void) {
    return median_ns(sample_work, 5) / (double)SAMPLE_STEPS;
}

double pause_calibrate(void) {
    return median_ns(sample_pauses, 21) / 1000;
}

uint64_t clock_cost_ns(void) {
    uint64_t least = UINT64_MAX;
    for (int i = 0; i < 1000; i++) {
        uint64_t start = now_ns(), cost = now_ns() - start;
        if (cost < least) least = cost;
    }
    return least;
}
