/* Computes the throughput that a cell would have if locking cost nothing. */
#pragma once
#include "record/row.h"

/* Returns operations per second, whatever --rate offers. It is NaN where it has no simple form. */
double ideal_rate(const struct row *row);
/* Returns the same, but no more than --rate offers. */
double attainable_rate(const struct row *row);
/* This is the time of a round with a barrier that costs nothing. */
double ideal_round_ns(const struct row *row);
