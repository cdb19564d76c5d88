/* Reads quantities such as "1.5us" and "90%", and shows them as "1.50 µs" or "12.3 M". */
#pragma once
#include "system/error.h"
#include "system/text.h"

enum unit {
    UNIT_TEXT,
    UNIT_COUNT, /* It is a whole number. */
    UNIT_REAL,
    UNIT_SHARE, /* It runs from 0 to 1, and is written "25%" or "0.25". */
    UNIT_TIME,  /* It is kept in nanoseconds. */
    UNIT_RATE,  /* It is counted per second. */
    UNIT_CPUS,  /* It is a limit on CPU time, such as "0.5" or "500m". 0 is "none", in any range. */
};

struct range {
    enum unit unit;
    double min, max;
};

/* A time without a unit is nanoseconds. */
bool parse_quantity(const char *string, struct range range, double *value, struct error *error);
bool check_range(double value, struct range range, struct error *error);

/* Shows a measurement to three significant figures, and NaN as "-". */
const char *show_measure(double value, enum unit unit);
/* Shows at least so many significant digits, and never an exponent. */
const char *show_digits(double value, int digits);
/* Shows a setting exactly, as in "100 ns", "1.5 µs" or "90%". */
const char *show_setting(double value, enum unit unit);
/* Shows a span of wall time roughly, as in "8 s" or "2 min 10 s". */
const char *show_duration(double ns);
