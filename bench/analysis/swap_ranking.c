/* Works out each contender's speed-up over the untouched program, and which one won. */
#include "analysis/swap_ranking.h"

#include "stats/sample.h"
#include "stats/verdict.h"

#include <math.h>
#include <stdlib.h>

const char NATIVE[] = "native";

/* The chance that noise makes any contender look faster, and likewise slower. */
static const double FALSE_CALL_RATE = 0.01;
/* With fewer swapped acquisitions in a run, or a smaller share, the lock hardly took part. */
static const double LEAST_SWAPPED = 100, LEAST_SWAPPED_SHARE = 0.1;

struct log_ratios {
    ARRAY_OF(double);
};

/* With a budget, the search gets half of the error rate, which is divided over the contenders and
 * the looks (Bonferroni). Its first look gets half of that, since most calls are made there. The
 * other half is for the fresh pairs of a leader that the search could not call faster. */
struct error_rates {
    double first_passes, at_first_look, at_later_look;
};

static struct error_rates error_rates_for(size_t contenders, bool has_budget, double first_passes) {
    double each = FALSE_CALL_RATE / (double)(contenders ? contenders : 1);
    if (!has_budget) return (struct error_rates){INFINITY, each};
    return (struct error_rates){first_passes, each / 4, each / 4 / (SWAP_LOOKS - 1)};
}

/* A machine keeps its state for seconds, so neighbouring pairs are alike, and say less than their
 * number suggests. The means of stretches of pairs show that. This is their interval's reach. */
static double reach_of_stretches(struct log_ratios ratios, double alpha) {
    enum { STRETCHES = 6, LEAST_PAIRS = 4 * STRETCHES };
    double means[STRETCHES];
    if (ratios.count < LEAST_PAIRS) return 0;
    for (size_t i = 0; i < STRETCHES; i++) {
        size_t start = i * ratios.count / STRETCHES, end = (i + 1) * ratios.count / STRETCHES;
        means[i] = mean_of(ratios.at + start, end - start);
    }
    return student_critical(alpha, STRETCHES - 1) *
           sqrt(variance_of(means, STRETCHES) / (double)STRETCHES);
}

static struct interval interval_of(struct log_ratios ratios, struct error_rates rates) {
    bool is_first = (double)ratios.count <= rates.first_passes;
    return signed_rank_interval(ratios.at, ratios.count,
                                is_first ? rates.at_first_look : rates.at_later_look);
}

/* By chance alone, all of n pairs fall on one side once in 2^n times. */
size_t swap_least_runs(size_t contenders, bool has_budget) {
    return (size_t)ceil(-log2(error_rates_for(contenders, has_budget, 0).at_first_look));
}

/* An interval reaches about 2.4 standard errors to each side. It is to reach 5%, and at most half
 * of the way to no change. */
double swap_fresh_pairs_wanted(const struct swap_entry *leader) {
    double reach = fmin(log1p(LEAST_DIFFERENCE), log(leader->speed_up.estimate) / 2);
    return ceil(pow(2.4 * leader->scatter / reach, 2));
}

static struct log_ratios paired(struct group rows, struct group base, enum column column) {
    struct log_ratios ratios = {0};
    for (size_t i = 0; i < rows.count && ratios.count < MAX_REPS; i++) {
        struct group partners = group_where(base, C_REP, rows.at[i]->at[C_REP]);
        if (partners.count == 0) continue;
        double ratio = log(rows.at[i]->at[column].number / partners.at[0]->at[column].number);
        if (isfinite(ratio)) ARRAY_ADD(&ratios, ratio);
    }
    return ratios;
}

static struct interval as_ratios(struct interval logs) {
    return (struct interval){exp(logs.estimate), exp(logs.low), exp(logs.high)};
}

static enum swap_verdict verdict_of(const struct swap_entry *entry, struct log_ratios ratios,
                                    struct interval interval) {
    struct rule rule = {LEAST_DIFFERENCE, .higher_is_better = true};
    double swapped = cell_median(entry->rows, C_SWAPPED),
           passed = cell_median(entry->rows, C_PASSED) -
                    fmax(0, cell_median(entry->rows, C_PASSED_ELSEWHERE));
    if (swapped < LEAST_SWAPPED) return SWAP_HARDLY_SWAPPED;
    enum verdict verdict = verdict_for(interval, rule);
    if (verdict == VERDICT_REGRESSED) return SWAP_SLOWER;
    if (verdict != VERDICT_IMPROVED && swapped < LEAST_SWAPPED_SHARE * (swapped + passed))
        return SWAP_HARDLY_SWAPPED;
    if (!isfinite(interval.low)) return SWAP_TOO_FEW_RUNS;
    bool is_same = verdict == VERDICT_PASSED && interval.high < log1p(LEAST_DIFFERENCE);
    if (verdict != VERDICT_IMPROVED && !is_same) return SWAP_WITHIN_NOISE;
    if (count_outliers(ratios.at, ratios.count, interval.estimate, rule).matter)
        return SWAP_ERRATIC;
    return is_same ? SWAP_SAME : SWAP_FASTER;
}

static struct swap_entry entry_of(struct group rows) {
    struct swap_entry entry = {rows, .verdict = SWAP_NO_SCORE, .to_best = RELATION_APART};
    entry.speed_up = entry.cpu_cost = (struct interval){NAN, NAN, NAN};
    for (size_t i = rows.count; i-- > 0;)
        if (row_status(rows.at[i]) != STATUS_OK) entry.failure = rows.at[i];
    return entry;
}

static void judge(struct swap_entry *entry, struct group native, struct error_rates rates) {
    struct log_ratios speeds = paired(entry->rows, native, C_OPS_PER_S);
    struct log_ratios costs = paired(entry->rows, native, C_CPU_PER_OP);
    struct interval interval = interval_of(speeds, rates);
    entry->scatter = sqrt(variance_of(speeds.at, speeds.count));
    if (entry->is_afresh) {
        double reach = reach_of_stretches(speeds, rates.at_first_look);
        interval.low = fmin(interval.low, interval.estimate - reach);
        interval.high = fmax(interval.high, interval.estimate + reach);
    }
    entry->verdict = verdict_of(entry, speeds, interval);
    entry->speed_up = as_ratios(interval);
    entry->cpu_cost = as_ratios(interval_of(costs, rates));
}

static int fastest_first(const void *first, const void *second) {
    const struct swap_entry *a = first, *b = second;
    double speed_a = fmax(a->speed_up.estimate, 0), speed_b = fmax(b->speed_up.estimate, 0);
    if (speed_a != speed_b) return speed_a > speed_b ? -1 : 1;
    return value_compare(C_LOCK, a->rows.at[0]->at[C_LOCK], b->rows.at[0]->at[C_LOCK]);
}

static enum relation relation_to(const struct swap_entry *best, const struct swap_entry *entry,
                                 struct error_rates rates) {
    struct log_ratios ratios = paired(entry->rows, best->rows, C_OPS_PER_S);
    if (ratios.count < 2) return RELATION_UNDECIDED;
    struct interval interval = interval_of(ratios, rates);
    if (interval.high < 0 && -interval.estimate > log1p(LEAST_DIFFERENCE)) return RELATION_APART;
    sort_values(ratios.at, ratios.count);
    return tie_or_undecided(interval.estimate,
                            sqrt(estimate_of_sorted(ratios.at, ratios.count).variance));
}

static bool may_be_advised(const struct swap_entry *entry) {
    const struct row *row = entry->rows.at[0];
    return !row_has(row, C_HAZARD) && !row_says(row, C_CONTENDER, NATIVE);
}

/* A few slow runs among few pairs may be the machine's. */
static bool is_unsettled(const struct swap_entry *entry) {
    enum { PAIRS_TO_BE_ERRATIC = 40 };
    return entry->verdict == SWAP_WITHIN_NOISE || entry->verdict == SWAP_TOO_FEW_RUNS ||
           (entry->verdict == SWAP_ERRATIC && entry->rows.count < PAIRS_TO_BE_ERRATIC);
}

/* With a budget, a lock that only seems faster gets the chance to show it in fresh pairs. */
static struct swap_entry *first_in_line(const struct swap_ranking *ranking, bool has_budget) {
    struct swap_entry *promising = NULL;
    for (struct swap_entry *entry = ranking->at; entry < ranking->at + ranking->count; entry++) {
        if (!may_be_advised(entry)) continue;
        if (entry->verdict == SWAP_FASTER) return entry;
        if (!promising && has_budget && entry->verdict == SWAP_WITHIN_NOISE &&
            entry->speed_up.estimate > 1 + LEAST_DIFFERENCE)
            promising = entry;
    }
    return promising;
}

/* Whether a lock beats native no longer matters once it is clearly behind the leader. */
static void relate_to_leader(struct swap_ranking *ranking, struct swap_entry *leader,
                             struct error_rates rates) {
    for (struct swap_entry *entry = ranking->at; entry < ranking->at + ranking->count; entry++) {
        entry->is_close_call |= is_unsettled(entry);
        if (!leader || entry == leader) continue;
        if (entry->verdict != SWAP_FASTER && !entry->is_close_call) continue;
        enum relation relation = relation_to(leader, entry, rates);
        bool is_rival = entry->verdict == SWAP_FASTER || leader->verdict != SWAP_FASTER;
        if (is_rival && may_be_advised(entry)) entry->to_best = relation;
        entry->is_close_call = relation == RELATION_UNDECIDED && may_be_advised(entry);
        leader->is_close_call |= entry->is_close_call;
    }
}

static struct group rows_of_stage(struct group rows, bool afresh) {
    struct group found = {0};
    for (size_t i = 0; i < rows.count; i++)
        if (row_says(rows.at[i], C_AFRESH, "yes") == afresh) group_add(&found, rows.at[i]);
    return found;
}

/* A file from before there were fresh pairs keeps the winner that it had. */
static void judge_leader(struct swap_ranking *ranking, struct swap_entry *leader,
                         struct group rows) {
    const struct row *first = leader->rows.at[0];
    struct group fresh = group_where(rows_of_stage(rows, true), C_LOCK, first->at[C_LOCK]);
    ranking->leader = leader;
    ranking->leader_in_search = leader->speed_up.estimate;
    if (fresh.count) {
        double alpha = leader->verdict == SWAP_FASTER ? FALSE_CALL_RATE : FALSE_CALL_RATE / 2;
        *leader = entry_of(fresh);
        leader->is_afresh = true;
        if (!leader->failure)
            judge(leader, ranking->at[0].rows, (struct error_rates){INFINITY, alpha});
        ranking->any_failed |= leader->failure && status_is_failure(row_status(leader->failure));
    }
    if (leader->verdict == SWAP_FASTER && (fresh.count || !row_has(first, C_AFRESH)))
        ranking->best = leader;
    for (size_t i = 0; i < ranking->count && !ranking->best; i++)
        ranking->at[i].to_best = RELATION_APART;
}

/* A run may have missed a whole program, whose acquisitions nobody counted. */
static bool passed_more(const struct row *row, const struct row *other) {
    if (row_has(row, C_PASSED_KINDS) && !row_has(other, C_PASSED_KINDS)) return true;
    return row->at[C_PASSED].number > other->at[C_PASSED].number;
}

static void add_contender(struct swap_ranking *ranking, struct swap_entry entry) {
    ranking->any_failed |= entry.failure && status_is_failure(row_status(entry.failure));
    ranking->any_compared |= !entry.failure && entry.verdict != SWAP_HARDLY_SWAPPED;
    for (size_t i = 0; i < entry.rows.count && !entry.failure; i++) {
        const struct row *row = entry.rows.at[i], *most = ranking->most_passed;
        if (row_has(row, C_PASSED) && (!most || passed_more(row, most))) ranking->most_passed = row;
    }
    ARRAY_ADD(ranking, entry);
}

bool swap_ranking_of(struct group rows, struct swap_ranking *ranking, struct error *error) {
    struct group native = group_where(rows, C_LOCK, (union value){.text = NATIVE});
    if (native.count == 0)
        return fail(error, "there is no run of the untouched program, `native`, to compare with");
    struct groups by_lock = group_by(rows_of_stage(rows, false), keys_just(C_LOCK));
    size_t contenders = by_lock.count ? by_lock.count - 1 : 0;
    bool has_budget = row_has(native.at[0], C_BUDGET);
    struct error_rates rates =
        error_rates_for(contenders, has_budget, native.at[0]->at[C_PLAN_PASSES].number);
    *ranking = (struct swap_ranking){.least_runs = swap_least_runs(contenders, has_budget)};
    ARRAY_ADD(ranking, entry_of(native));
    bool has_baseline = !ranking->at[0].failure;
    if (has_baseline) {
        ranking->at[0].verdict = SWAP_BASELINE;
        ranking->native_modes = swap_modes_of(native);
    }
    for (size_t i = 0; i < by_lock.count; i++) {
        if (row_says(by_lock.at[i].at[0], C_LOCK, NATIVE)) continue;
        struct swap_entry entry = entry_of(by_lock.at[i]);
        if (has_baseline && !entry.failure) judge(&entry, native, rates);
        add_contender(ranking, entry);
    }
    qsort(ranking->at + 1, ranking->count - 1, sizeof *ranking->at, fastest_first);
    struct swap_entry *leader = first_in_line(ranking, has_budget);
    relate_to_leader(ranking, leader, rates);
    if (leader) judge_leader(ranking, leader, rows);
    return true;
}

const char *swap_verdict_name(const struct swap_entry *entry) {
    static const char *const names[] = {
        [SWAP_BASELINE] = "",
        [SWAP_FASTER] = "faster",
        [SWAP_SLOWER] = "slower",
        [SWAP_SAME] = "no difference",
        [SWAP_WITHIN_NOISE] = "within noise",
        [SWAP_ERRATIC] = "erratic",
        [SWAP_TOO_FEW_RUNS] = "too few runs",
        [SWAP_HARDLY_SWAPPED] = "hardly swapped",
        [SWAP_NO_SCORE] = "no baseline",
    };
    return entry->failure ? entry->failure->at[C_STATUS].text : names[entry->verdict];
}
