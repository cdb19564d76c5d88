/* Holds the plausible range of each cost, and makes the variants of a machine from them. */
#include "record/machine_range.h"

#include <string.h>

const char *const machine_variant_names[MACHINE_VARIANTS] = {
    "fast kernel calls and long slices", "slow kernel calls and short slices", "a faster processor",
    "a slower processor"};

/* A variant multiplies an assumed cost by its factor, unless that is 0. The factors span the
 * machines that were fitted or measured. A wake-up is slowest on a virtual machine. */
static const double factors[COSTS][MACHINE_VARIANTS] = {
    [COST_SYSTEM_CALL] = {0.4, 2.5},
    [COST_WAKE_CALL] = {0.5, 6},
    [COST_WAKE_UP] = {0.5, 5},
    [COST_CONTEXT_SWITCH] = {0.5, 2.5},
    [COST_TIME_SLICE] = {2.5, 0.33},
    [COST_ATOMIC] = {0, 0, 0.5, 1.5},
    [COST_TRANSFER] = {0, 0, 0.67, 1.5},
    [COST_TRANSFER_ACROSS_CACHES] = {0, 0, 0.67, 1.5},
    [COST_TRANSFER_ACROSS_NODES] = {0, 0, 0.67, 1.5},
    [COST_EXTRA_READER] = {0, 0, 0.5, 2},
    [COST_KEEP] = {0, 0, 0.5, 2},
    [COST_PAUSE] = {0, 0, 0.33, 4},
};

static bool changes(const struct machine_model *model, size_t variant, enum cost cost) {
    return factors[cost][variant] > 0 && machine_model_assumes(model, cost);
}

struct words machine_model_variants(const struct machine_model *model) {
    struct words variants = {0};
    for (size_t variant = 0; variant < MACHINE_VARIANTS; variant++)
        for (enum cost cost = 0; cost < COSTS; cost++)
            if (changes(model, variant, cost))
                words_add_once(&variants, machine_variant_names[variant]);
    return variants;
}

struct machine_model machine_model_varied(const struct machine_model *model, const char *name) {
    struct machine_model varied = *model;
    for (size_t variant = 0; name && variant < MACHINE_VARIANTS; variant++)
        for (enum cost cost = 0; cost < COSTS; cost++)
            if (strcmp(name, machine_variant_names[variant]) == 0 && changes(model, variant, cost))
                varied.cost_ns[cost] *= factors[cost][variant];
    return varied;
}
