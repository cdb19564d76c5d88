/* Decides whether the passes of two locks differ by more than their noise. Values are natural
 * logarithms. The test is Student's t on trimmed means (Yuen and Dixon's form), which lets one bad
 * pass in six go by. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

struct estimate {
    double centre;
    double variance; /* This is the variance of the centre, or NaN for a single value. */
    double degrees;  /* The variance has this many degrees of freedom. */
};

struct estimate estimate_of_sorted(const double *values, size_t count);
/* Estimates the mean of several independent estimates. */
struct estimate estimate_mean(const struct estimate *parts, size_t count);

/* Estimates the variance of points around a smooth curve, from how far each lies off the line
 * between its two neighbours. A bend in the curve counts as noise. `x` must be increasing, and
 * fewer than three points give NaN. */
double scatter_variance(const double *x, const double *y, size_t count);
/* Returns the degrees of freedom of that estimate, whose distances overlap. */
double scatter_degrees(size_t count);

/* Returns the standard error of the difference. A few passes can agree by luck, so the two are
 * taken to be at least as noisy as `usual_variance`, which is that of the other locks beside
 * them. */
double difference_error(struct estimate a, struct estimate b, double usual_variance);
/* Says whether `a` exceeds `b` by more than `margin`. If it does not, this says so wrongly with a
 * chance of at most `alpha`. */
bool clearly_exceeds(struct estimate a, struct estimate b, double margin, double usual_variance,
                     double alpha);
