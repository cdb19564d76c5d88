/* Turns cells into costs, scores competitors by their worst shortfall, and tells them apart. */
#include "analysis/contest.h"

#include "stats/sample.h"
#include "system/memory.h"

#include <math.h>
#include <stdlib.h>

bool goal_uses(enum goal goal, enum goal measure) {
    return goal == GOAL_BALANCED || goal == measure;
}

const char *measure_title(enum goal measure) {
    static const char *const titles[] = {[GOAL_THROUGHPUT] = "throughput",
                                         [GOAL_LATENCY] = "tail wait",
                                         [GOAL_CPU] = "CPU per operation"};
    return titles[measure];
}

enum column weighed_tail_column(const struct row *cell) {
    return row_has(cell, C_RATE) || cell->at[C_THREADS].number == 1 ? C_TAIL : C_WAIT_MAX;
}

/* A window without operations stands for half of one, so that its cost is finite. */
static double time_per_op(const struct row *row) {
    double rate = row->at[C_OPS_PER_S].number;
    return rate == 0 ? 2 * fmax(1e6, row->at[C_ELAPSED].number) : 1e9 / rate;
}

double weighed_wait_ns(const struct row *cell, double wait_ns) {
    double window_ns = cell->at[C_WAIT_WINDOW].number;
    bool is_cut = cell->kind == ROW_SIMULATED && row_has(cell, C_CONDITION) && wait_ns > window_ns;
    return is_cut ? window_ns : wait_ns;
}

/* A percentile that is only a lower bound must not win, so the longest wait stands in for it. Tails
 * vary far more than rates, and the square root makes four times the wait weigh like half the rate.
 */
static double tail_cost(const struct row *row, bool weighed) {
    enum column column = weighed ? weighed_tail_column(row) : C_TAIL;
    if (row_is_lower_bound(row, column) && row_has(row, C_WAIT_MAX)) column = C_WAIT_MAX;
    if (!row_has(row, column)) column = C_TAIL;
    double wait = row->at[column].number;
    return weighed ? sqrt(weighed_wait_ns(row, wait) + WAIT_ALLOWANCE_NS) : wait;
}

static double cost_of(const struct row *row, enum goal measure, bool weighed) {
    if (measure == GOAL_LATENCY) return tail_cost(row, weighed);
    if (measure == GOAL_CPU && row->at[C_OPS_PER_S].number != 0)
        return row->at[C_CPU_PER_OP].number;
    return time_per_op(row);
}

struct term term_of(struct group cell, enum goal measure, bool weighed) {
    struct term term = {NAN, {NAN, NAN, NAN}};
    double *logs = pool_alloc(cell.count, sizeof *logs);
    size_t count = 0;
    for (size_t i = 0; i < cell.count; i++) {
        double cost = cost_of(cell.at[i], measure, weighed);
        if (!isnan(cost)) logs[count++] = log(fmin(1e30, fmax(cost, 1e-6)));
    }
    sort_values(logs, count);
    if (2 * count > cell.count)
        term = (struct term){median_of_sorted(logs, count), estimate_of_sorted(logs, count)};
    pool_free(logs);
    return term;
}

struct term term_mean(const struct term *terms, size_t count) {
    struct estimate *estimates = pool_alloc(count, sizeof *estimates);
    double sum = 0;
    for (size_t i = 0; i < count; i++) {
        estimates[i] = terms[i].estimate;
        sum += terms[i].log_cost;
    }
    struct term mean = {sum / (double)count, estimate_mean(estimates, count)};
    pool_free(estimates);
    return mean;
}

static void find_best_and_usual_noise(struct contest *contest, size_t term) {
    double *variances = pool_alloc(contest->count, sizeof *variances), best = NAN;
    size_t count = 0;
    for (size_t i = 0; i < contest->count; i++) {
        const struct term *own = &contest->at[i].terms[term];
        best = fmin(best, own->log_cost);
        if (!isnan(own->estimate.variance)) variances[count++] = own->estimate.variance;
    }
    sort_values(variances, count);
    contest->best_log_costs[term] = best;
    contest->usual_variances[term] = median_of_sorted(variances, count);
    pool_free(variances);
}

void contest_score(const struct contest *contest, struct competitor *competitor) {
    competitor->log_shortfall = 0;
    competitor->worst_term = 0;
    for (size_t term = 0; term < contest->term_count; term++) {
        double shortfall = competitor->terms[term].log_cost - contest->best_log_costs[term];
        if (!(shortfall > competitor->log_shortfall)) continue;
        competitor->log_shortfall = shortfall;
        competitor->worst_term = term;
    }
}

static int by_shortfall(const void *a, const void *b) {
    const struct competitor *first = a, *second = b;
    if (first->log_shortfall != second->log_shortfall)
        return first->log_shortfall < second->log_shortfall ? -1 : 1;
    return value_compare(C_LOCK, first->row->at[C_LOCK], second->row->at[C_LOCK]);
}

void contest_sort(struct contest *contest) {
    if (contest->count > 1) qsort(contest->at, contest->count, sizeof *contest->at, by_shortfall);
}

void contest_judge(struct contest *contest) {
    contest->best_log_costs = pool_alloc(contest->term_count, sizeof(double));
    contest->usual_variances = pool_alloc(contest->term_count, sizeof(double));
    for (size_t term = 0; term < contest->term_count; term++)
        find_best_and_usual_noise(contest, term);
    for (size_t i = 0; i < contest->count; i++) contest_score(contest, &contest->at[i]);
    contest_sort(contest);
}

enum relation tie_or_undecided(double difference, double error) {
    bool is_tie = fabs(difference) <= log1p(LEAST_DIFFERENCE) && error <= LEAST_DIFFERENCE;
    return is_tie ? RELATION_TIE : RELATION_UNDECIDED;
}

/* The worse one is apart when in some term it clearly falls further short than the better one does
 * in its own worst. The rate is divided over the terms and the ordered pairs (Bonferroni). */
enum relation contest_relation(const struct contest *contest, size_t first, size_t second,
                               double false_separation_rate) {
    const struct competitor *ahead = &contest->at[first], *behind = &contest->at[second];
    if (ahead->log_shortfall > behind->log_shortfall)
        return contest_relation(contest, second, first, false_separation_rate);
    const double *usual = contest->usual_variances;
    double lead = behind->log_shortfall - ahead->log_shortfall;
    if (lead <= log1p(LEAST_DIFFERENCE)) {
        size_t term = behind->worst_term;
        double error = difference_error(behind->terms[term].estimate, ahead->terms[term].estimate,
                                        usual[term]);
        return tie_or_undecided(lead, error);
    }
    double alpha = false_separation_rate /
                   (double)(contest->count * (contest->count - 1) * contest->term_count);
    for (size_t term = 0; term < contest->term_count; term++) {
        double margin =
            ahead->log_shortfall - (ahead->terms[term].log_cost - contest->best_log_costs[term]);
        if (clearly_exceeds(behind->terms[term].estimate, ahead->terms[term].estimate, margin,
                            usual[term], alpha))
            return RELATION_APART;
    }
    return RELATION_UNDECIDED;
}

double contest_gain(const struct contest *contest, size_t better, size_t worse, size_t term) {
    struct term own = contest->at[better].terms[term], other = contest->at[worse].terms[term];
    double alpha = FALSE_SEPARATION_RATE / (double)((contest->count - 1) * contest->term_count);
    double gain = other.log_cost - own.log_cost, usual = contest->usual_variances[term];
    if (!(gain > log1p(LEAST_DIFFERENCE))) return 0;
    return clearly_exceeds(other.estimate, own.estimate, 0, usual, alpha) ? gain : 0;
}

static double largest_gain(const struct contest *contest, size_t better, size_t worse) {
    double largest = 0;
    for (size_t term = 0; term < contest->term_count; term++)
        largest = fmax(largest, contest_gain(contest, better, worse, term));
    return largest;
}

bool contest_outdoes(const struct contest *contest, size_t better, size_t worse) {
    double lead = contest->at[worse].log_shortfall - contest->at[better].log_shortfall;
    if (lead <= log1p(LEAST_DIFFERENCE)) return false;
    return contest_relation(contest, better, worse, FALSE_SEPARATION_RATE) == RELATION_APART ||
           largest_gain(contest, better, worse) > largest_gain(contest, worse, better);
}

bool contest_is_beaten(const struct contest *contest, size_t index, double false_separation_rate) {
    for (size_t i = 0; i < index; i++)
        if (contest_relation(contest, i, index, false_separation_rate) == RELATION_APART)
            return true;
    return false;
}
