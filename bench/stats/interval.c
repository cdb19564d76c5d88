/* Computes the signed-rank interval and Welch's, and the Student distribution that Welch's
 * needs. */
#include "stats/interval.h"

#include "stats/sample.h"
#include "system/memory.h"

#include <math.h>

/* Returns the largest k with P(W < k) <= alpha, where W sums each of 1..count with probability
 * 1/2. */
static size_t walsh_rank(size_t count, double alpha) {
    size_t half = count * (count + 1) / 4;
    double *chance = pool_alloc(half + 1, sizeof *chance);
    chance[0] = 1;
    for (size_t rank = 1; rank <= count; rank++) {
        size_t reach = rank * (rank + 1) / 2;
        for (size_t sum = (reach < half ? reach : half) + 1; sum-- > 0;)
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
    }
    size_t k = 0;
    for (double tail = 0; k <= half && tail + chance[k] <= alpha; k++) tail += chance[k];
    pool_free(chance);
    return k;
}

struct interval signed_rank_interval(const double *differences, size_t count, double alpha) {
    size_t total = count * (count + 1) / 2, filled = 0;
    double *averages = pool_alloc(total, sizeof *averages);
    for (size_t i = 0; i < count; i++)
        for (size_t j = i; j < count; j++)
            averages[filled++] = (differences[i] + differences[j]) / 2;
    sort_values(averages, total);
    struct interval interval = {median_of_sorted(averages, total), -HUGE_VAL, HUGE_VAL};
    size_t k = walsh_rank(count, alpha);
    if (k > 0) {
        interval.low = averages[k - 1];
        interval.high = averages[total - k];
    }
    pool_free(averages);
    return interval;
}

/* With t = sqrt(degrees) / tan(angle), the density in the angle is sin(angle)^(degrees - 1): the
 * tail is an integral over a short range, done by Simpson's rule. */
static double student_tail(double angle, double degrees) {
    enum { STEPS = 400 };
    double sum = 0;
    for (int i = 0; i <= STEPS; i++) {
        double weight = i % 2 ? 4 : 2;
        if (i == 0 || i == STEPS) weight = 1;
        sum += weight * pow(sin(angle * i / (double)STEPS), degrees - 1);
    }
    double scale = exp(lgamma((degrees + 1) / 2) - lgamma(degrees / 2)) / sqrt(M_PI);
    return scale * sum * angle / (3 * STEPS);
}

double student_tail_chance(double t, double degrees) {
    return student_tail(atan(sqrt(degrees) / t), degrees);
}

double student_critical(double alpha, double degrees) {
    double low = 0, high = M_PI / 2;
    for (int i = 0; i < 36; i++) {
        double middle = (low + high) / 2;
        if (student_tail(middle, degrees) < alpha)
            low = middle;
        else
            high = middle;
    }
    return sqrt(degrees) / tan((low + high) / 2);
}

struct interval welch_interval(const double *a, size_t a_count, const double *b, size_t b_count,
                               double alpha) {
    double estimate = mean_of(b, b_count) - mean_of(a, a_count);
    if (a_count < 2 || b_count < 2) return (struct interval){estimate, -HUGE_VAL, HUGE_VAL};
    double a_part = variance_of(a, a_count) / (double)a_count;
    double b_part = variance_of(b, b_count) / (double)b_count;
    double variance = a_part + b_part;
    if (variance == 0) return (struct interval){estimate, estimate, estimate};
    double degrees =
        variance * variance /
        (a_part * a_part / (double)(a_count - 1) + b_part * b_part / (double)(b_count - 1));
    double margin = student_critical(alpha, degrees) * sqrt(variance);
    return (struct interval){estimate, estimate - margin, estimate + margin};
}
