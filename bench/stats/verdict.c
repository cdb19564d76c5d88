/* Decides whether NEW is worse than BASE, from paired or from unpaired measurements. */
#include "stats/verdict.h"

#include "stats/sample.h"

#include <math.h>

static const size_t looks[] = {FIRST_LOOK, 24, 36, 54, 80, 120, 180, 270, 400, MAX_PAIRS};
/* When a test is one of many, it passes a loss of exactly the threshold with at most this chance,
 * over all its looks. */
static const double FALSE_PASS_RATE = 0.1;
enum { LOOKS = sizeof looks / sizeof *looks };

const char *verdict_name(enum verdict verdict) {
    static const char *const names[] = {[VERDICT_INCONCLUSIVE] = "inconclusive",
                                        [VERDICT_PASSED] = "passed",
                                        [VERDICT_IMPROVED] = "improved",
                                        [VERDICT_REGRESSED] = "regressed",
                                        [VERDICT_LEFT_OUT] = "left out"};
    return names[verdict];
}

enum verdict verdict_for(struct interval interval, struct rule rule) {
    double rise = log(1 + rule.threshold);
    double fall = rule.threshold < 1 ? log(1 - rule.threshold) : -rise;
    bool fell = interval.high < 0 && interval.estimate < fall;
    bool rose = interval.low > 0 && interval.estimate > rise;
    if (rule.higher_is_better ? fell : rose) return VERDICT_REGRESSED;
    if (fell || rose) return VERDICT_IMPROVED;
    bool no_large_loss = rule.higher_is_better ? interval.low > fall : interval.high < rise;
    return no_large_loss ? VERDICT_PASSED : VERDICT_INCONCLUSIVE;
}

bool is_look(size_t pairs) {
    for (size_t i = 0; i < LOOKS; i++)
        if (looks[i] == pairs) return true;
    return false;
}

/* The false-alarm rate is divided over the cells and the looks (Bonferroni). A look that the time
 * budget forces takes the place of the later ones. */
struct decision decide_pairs(const double *log_ratios, size_t count, struct rule rule) {
    double alpha = FALSE_ALARM_RATE / (double)LOOKS / (double)rule.cells;
    struct interval interval = signed_rank_interval(log_ratios, count, alpha);
    if (rule.is_one_of_many && count >= FIRST_LOOK &&
        verdict_for(interval, rule) == VERDICT_INCONCLUSIVE) {
        struct interval narrower =
            signed_rank_interval(log_ratios, count, FALSE_PASS_RATE / (double)LOOKS);
        if (verdict_for(narrower, rule) == VERDICT_PASSED)
            return (struct decision){VERDICT_PASSED, narrower};
    }
    return (struct decision){verdict_for(interval, rule), interval};
}

/* Where NEW is usually better, a pair is a loss only by its distance from no change. */
struct outliers count_outliers(const double *log_ratios, size_t count, double centre,
                               struct rule rule) {
    struct outliers outliers = {0};
    double better = rule.higher_is_better ? 1 : -1;
    for (size_t i = 0; i < count; i++) {
        outliers.losses += better * log_ratios[i] < fmin(better * centre, 0) - log(2);
        outliers.gains += better * log_ratios[i] > better * centre + log(2);
    }
    outliers.matter =
        (double)outliers.losses - (double)outliers.gains > rule.threshold * (double)count;
    return outliers;
}

/* More repetitions say nothing about how far a whole run drifted, so that allowance does not
 * shrink with them: a machine is taken to move between runs as much as it does between trials. */
struct decision decide_blocks(const double *base, size_t base_count, const double *next,
                              size_t next_count, struct rule rule, double least_drift,
                              double *drift) {
    struct interval interval =
        welch_interval(base, base_count, next, next_count, FALSE_ALARM_RATE / (double)rule.cells);
    double scatter = sqrt(variance_of(base, base_count) + variance_of(next, next_count));
    double allowance = fmax(log(1 + least_drift), scatter);
    interval.low -= allowance;
    interval.high += allowance;
    *drift = expm1(allowance);
    return (struct decision){verdict_for(interval, rule), interval};
}
