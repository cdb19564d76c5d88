/* Random numbers. A program gets the C library's own sequences. A lock shares those with a process
 * of which nothing is known, so it may get any number, whatever seed it sets. */
#include "system/random.h"
#include "simulator/calls/models.h"

enum { RAND_STATE_WORDS = 32 };

struct generators {
    struct random_data rand;
    int32_t rand_state[RAND_STATE_WORDS];
    struct drand48_data rand48;
};

static struct generators *generators(void) {
    running->hidden_changes++;
    if (process->generators) return process->generators;
    struct generators *made = process->generators = heap_take(sizeof *made);
    initstate_r(1, (char *)made->rand_state, sizeof made->rand_state, &made->rand);
    return made;
}

uint64_t any_bits(void) {
    fiber_world.drew_random_number = true;
    running->hidden_changes++;
    return random_next(&running->data->random);
}

/* A search does not try the orders in which threads could draw from one sequence either. */
long model_random(void) {
    int32_t number = (int32_t)(any_bits() >> 33);
    if (process->is_program) random_r(&generators()->rand, &number);
    return number;
}

long model_lrand48(void) {
    long number = (long)(any_bits() >> 33);
    if (process->is_program) lrand48_r(&generators()->rand48, &number);
    return number;
}

double model_drand48(void) {
    double fraction = (double)(any_bits() >> 11) * 0x1p-53;
    if (process->is_program) drand48_r(&generators()->rand48, &fraction);
    return fraction;
}

void model_srandom(unsigned seed) {
    srandom_r(seed, &generators()->rand);
}

void model_srand48(long seed) {
    srand48_r(seed, &generators()->rand48);
}

unsigned cpp_random_device_value(void) {
    return (unsigned)any_bits();
}
