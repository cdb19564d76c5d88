/* Fills the tables from which lengths and locks are drawn. */
#include "workloads/draws.h"

#include "system/memory.h"

#include <math.h>
#include <string.h>

static double quantile(const char *distribution, const double *measured, size_t index) {
    double share = ((double)index + 0.5) / (double)LENGTH_FACTORS;
    if (strcmp(distribution, "exponential") == 0) return -log(1 - share);
    if (strcmp(distribution, "profile") == 0) return fmax(measured[index], 1e-3);
    return strcmp(distribution, "uniform") == 0 ? share : 1;
}

void length_factors_fill(uint32_t factors[LENGTH_FACTORS], const char *distribution,
                         const double *measured) {
    double mean = 0;
    for (size_t i = 0; i < LENGTH_FACTORS; i++)
        mean += quantile(distribution, measured, i) / (double)LENGTH_FACTORS;
    for (size_t i = 0; i < LENGTH_FACTORS; i++)
        factors[i] =
            (uint32_t)lround(quantile(distribution, measured, i) / mean * (double)FACTOR_ONE);
}

/* The weights fall, so the lightest slot left is always the last, and the heavy ones come first.
 * A heavy slot that has given too much away is filled up from the next. */
void zipf_fill(struct alias_slot *slots, uint32_t count, double exponent) {
    double *weights = pool_alloc(count, sizeof *weights), total = 0;
    for (uint32_t i = 0; i < count; i++) {
        weights[i] = pow(i + 1, -exponent);
        total += weights[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        weights[i] *= count / total;
        slots[i] = (struct alias_slot){.alias = i};
    }
    for (uint32_t heavy = 0, last = count - 1; heavy < last;) {
        uint32_t light = weights[heavy] < 1 ? heavy++ : last--;
        slots[light] =
            (struct alias_slot){(uint32_t)fmin(weights[light] * 0x1p32, UINT32_MAX), heavy};
        weights[heavy] -= 1 - weights[light];
    }
    pool_free(weights);
}
