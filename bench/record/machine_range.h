/* Says how far a machine's assumed costs could plausibly be from the truth. A verdict on such a
 * machine stands only if it is the same on each of its variants. */
#pragma once
#include "record/machine_file.h"

/* Each has the kernel's assumed costs, or the processor's, at one end of their range. The first
 * favours sleeping in every way, and the second spinning. */
enum machine_variant {
    VARIANT_FAST_KERNEL,
    VARIANT_SLOW_KERNEL,
    VARIANT_FAST_PROCESSOR,
    VARIANT_SLOW_PROCESSOR,
    MACHINE_VARIANTS,
};
/* These words can follow "with". */
extern const char *const machine_variant_names[MACHINE_VARIANTS];

/* Returns the names of those variants that differ from the machine. */
struct words machine_model_variants(const struct machine_model *model);
/* Returns the variant of this name, or the machine itself for any other name and for NULL. */
struct machine_model machine_model_varied(const struct machine_model *model, const char *name);
