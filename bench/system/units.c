/* Parses numbers with units, and shows them with the unit that suits their size. */
#include "system/units.h"

#include "system/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct suffix {
    const char *text;
    enum unit unit;
    double factor;
} suffixes[] = {
    {"ns", UNIT_TIME, 1},     {"us", UNIT_TIME, 1e3},  {"µs", UNIT_TIME, 1e3},
    {"μs", UNIT_TIME, 1e3},   {"ms", UNIT_TIME, 1e6},  {"s", UNIT_TIME, 1e9},
    {"min", UNIT_TIME, 6e10}, {"%", UNIT_SHARE, 0.01}, {"k", UNIT_RATE, 1e3},
    {"K", UNIT_RATE, 1e3},    {"M", UNIT_RATE, 1e6},   {"m", UNIT_CPUS, 0.001},
};

static double suffix_factor(const char *suffix, enum unit unit) {
    if (!*suffix) return 1;
    for (size_t i = 0; i < sizeof suffixes / sizeof *suffixes; i++)
        if (suffixes[i].unit == unit && strcmp(suffixes[i].text, suffix) == 0)
            return suffixes[i].factor;
    return NAN;
}

static const char *expected(enum unit unit) {
    switch (unit) {
    case UNIT_COUNT: return "a whole number";
    case UNIT_SHARE: return "a share such as 25% or 0.25";
    case UNIT_TIME: return "a time: a number with ns, us, ms, s or min";
    case UNIT_RATE: return "a rate per second such as 800, 50k or 2M";
    case UNIT_CPUS: return "a number of CPUs such as 0.5 or 500m, or none";
    default: return "a number";
    }
}

bool check_range(double value, struct range range, struct error *error) {
    if (value >= range.min && value <= range.max) return true;
    if (range.unit == UNIT_CPUS && value == 0) return true;
    return fail(error, "%s is outside the limits, %s to %s", show_setting(value, range.unit),
                show_setting(range.min, range.unit), show_setting(range.max, range.unit));
}

bool parse_quantity(const char *string, struct range range, double *value, struct error *error) {
    char *end = NULL;
    if (range.unit == UNIT_CPUS && strcmp(string, "none") == 0) string = "0";
    double number = strtod(string, &end);
    size_t length = (size_t)(end - string);
    bool decimal = length > 0 && strspn(string, "0123456789.eE+-") >= length;
    /* Adding 0.0 turns a minus zero into zero. */
    *value = number * suffix_factor(end + strspn(end, " "), range.unit) + 0.0;
    if (!decimal || isnan(*value) || (range.unit == UNIT_COUNT && *value != floor(*value)))
        return fail(error, "'%s' is not %s", string, expected(range.unit));
    if (range.unit == UNIT_TIME && fabs(*value - round(*value)) > 1e-3)
        return fail(error, "'%s' is not a whole number of nanoseconds", string);
    /* Settings must survive the trip through a result file, which keeps six figures of a real. */
    bool whole = range.unit == UNIT_TIME || range.unit == UNIT_COUNT;
    *value = whole ? round(*value) : strtod(text("%.6g", *value), NULL);
    return check_range(*value, range, error);
}

static const char *const time_units[] = {" ns", " µs", " ms", " s"};
static const char *const multiples[] = {"", " k", " M", " G"};

const char *show_digits(double value, int digits) {
    int decimals = value > 0 ? digits - 1 - (int)floor(log10(value)) : 0;
    return text("%.*f", decimals > 0 ? decimals : 0, value);
}

static const char *three_figures(double value, const char *suffix) {
    int decimals = value >= 9.995 ? 1 : 2;
    if (value == 0 || value >= 99.95) decimals = 0;
    if (value > 0 && value < 0.01) return text("%s%s", show_digits(value, 2), suffix);
    return text("%.*f%s", decimals, value, suffix);
}

const char *show_measure(double value, enum unit unit) {
    if (isnan(value)) return "-";
    if (unit == UNIT_SHARE) return text("%.0f%%", 100 * value);
    if (unit == UNIT_COUNT && value < 1000) return text("%.0f", value);
    int step = 0;
    for (; step < 3 && value >= 999.5; step++) value /= 1000;
    return three_figures(value, (unit == UNIT_TIME ? time_units : multiples)[step]);
}

const char *show_setting(double value, enum unit unit) {
    if (isnan(value)) return "-";
    if (unit == UNIT_SHARE) return text("%g%%", 100 * value);
    if (unit == UNIT_RATE && value >= 1e6) return text("%.12g M/s", value / 1e6);
    if (unit == UNIT_RATE)
        return value >= 1e3 ? text("%.12g k/s", value / 1e3) : text("%.12g/s", value);
    if (unit == UNIT_CPUS)
        return value == 0 ? "none" : text("%g CPU%s", value, value == 1 ? "" : "s");
    if (unit != UNIT_TIME) return text("%.15g", value);
    int step = 0;
    for (; step < 3 && value >= 1000; step++) value /= 1000;
    return text("%.12g%s", value, time_units[step]);
}

const char *show_duration(double ns) {
    double seconds = round(ns / 1e9);
    if (ns < 9.95e9) return text("%.1f s", ns / 1e9);
    if (seconds < 120) return text("%.0f s", seconds);
    if (seconds < 7200) return text("%.0f min %.0f s", floor(seconds / 60), fmod(seconds, 60));
    return text("%.1f h", seconds / 3600);
}
