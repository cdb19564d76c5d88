/* Many locks keep their parameters in static variables, which their set-up assigns. This makes
 * constants of those, so that the compiler can use their values and the lock has no such state. */
#pragma once
#include "contenders/contender.h"

/* The source must have been through members_to_macros. */
const char *with_constant_parameters(const char *source, const struct contender *contender);
