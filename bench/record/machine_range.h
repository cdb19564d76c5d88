/* Says how far a machine's assumed costs could plausibly be from the truth. A verdict on such a
 * machine stands only if it is the same on each of its variants. */
#pragma once
#include "record/machine_file.h"

/* Returns the names of up to four variants, in words that can follow "with". Each has the kernel's
 * assumed costs, or the processor's, at one end of their range. */
struct words machine_model_variants(const struct machine_model *model);
/* Returns the variant of this name, or the machine itself for any other name and for NULL. */
struct machine_model machine_model_varied(const struct machine_model *model, const char *name);
