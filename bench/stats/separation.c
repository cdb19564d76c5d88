/* Computes trimmed means with their variance, and tests the difference between two. */
#include "stats/separation.h"

#include "stats/interval.h"

#include <math.h>

/* Counted operations can be exactly equal in every pass, but never prove a difference of 0.1%. */
static const double LEAST_VARIANCE = 1e-6;

struct estimate estimate_of_sorted(const double *values, size_t count) {
    size_t trimmed = count < 2 ? 0 : (count - 2) / 4;
    double kept = (double)(count - 2 * trimmed), sum = 0, squares = 0;
    for (size_t i = trimmed; i < count - trimmed; i++) sum += values[i];
    /* For the variance, each trimmed value counts as the nearest one that was kept. */
    double low = values[trimmed], high = values[count - 1 - trimmed];
    double clamped_mean = (sum + (double)trimmed * (low + high)) / (double)count;
    for (size_t i = 0; i < count; i++)
        squares += pow(fmax(low, fmin(high, values[i])) - clamped_mean, 2);
    return (struct estimate){sum / kept, count > 1 ? squares / (kept * (kept - 1)) : NAN, kept - 1};
}

/* The degrees of freedom are Satterthwaite's. */
struct estimate estimate_mean(const struct estimate *parts, size_t count) {
    double centres = 0, variances = 0, weights = 0, n = (double)count;
    for (const struct estimate *part = parts; part < parts + count; part++) {
        double variance = part->variance + LEAST_VARIANCE;
        centres += part->centre;
        variances += variance;
        weights += variance * variance / part->degrees;
    }
    return (struct estimate){centres / n, variances / (n * n), variances * variances / weights};
}

double scatter_variance(const double *x, const double *y, size_t count) {
    double sum = 0;
    for (size_t i = 1; i + 1 < count; i++) {
        double right = (x[i] - x[i - 1]) / (x[i + 1] - x[i - 1]), left = 1 - right;
        double distance = y[i] - left * y[i - 1] - right * y[i + 1];
        sum += distance * distance / (1 + left * left + right * right);
    }
    return count < 3 ? NAN : sum / (double)(count - 2);
}

/* Second differences of independent values correlate by -2/3 with the next, and by 1/6 with the one
 * after. Satterthwaite's rule then gives this. */
double scatter_degrees(size_t count) {
    double distances = (double)count - 2;
    return distances <= 1 ? 1 : 36 * distances * distances / (70 * distances - 36);
}

double difference_error(struct estimate a, struct estimate b, double usual_variance) {
    if (isnan(a.variance + b.variance)) return NAN;
    double a_count = a.degrees + 1, b_count = b.degrees + 1;
    double pooled = (a.degrees * a_count * a.variance + b.degrees * b_count * b.variance) /
                    (a.degrees + b.degrees);
    double variance = pooled * (1 / a_count + 1 / b_count);
    return sqrt(fmax(variance, 2 * fmax(usual_variance, LEAST_VARIANCE)));
}

bool clearly_exceeds(struct estimate a, struct estimate b, double margin, double usual_variance,
                     double alpha) {
    double t = (a.centre - b.centre - margin) / difference_error(a, b, usual_variance);
    return t > 1 && student_tail_chance(t, fmin(200, a.degrees + b.degrees)) < alpha;
}
