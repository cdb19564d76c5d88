/* Adds up what the threads counted and timed on the paths of each site. */
#include "program/site_figures.h"

#include "system/memory.h"

#include <math.h>

enum { HOLDERS_NAMED = 3, LEAST_SAMPLE_PAIRS = 20 };

static void distinct_merge(struct distinct *into, const struct distinct *from) {
    for (unsigned i = 0; i < EXACT_PLACES; i++)
        if (from->exact[i]) distinct_add_exact(into, from->exact[i]);
    for (unsigned i = 0; i < RANKS; i++) distinct_raise_rank(into, i, from->ranks[i]);
}

/* While many ranks are still 0, their number gives the better estimate. */
static double distinct_count(const struct distinct *set) {
    if (set->count <= EXACT_COUNT) return set->count;
    double sum = 0, zeros = 0, ranks = RANKS;
    for (unsigned i = 0; i < RANKS; i++) {
        sum += ldexp(1, -set->ranks[i]);
        if (set->ranks[i] == 0) zeros++;
    }
    double estimate = 0.7213 / (1 + 1.079 / ranks) * ranks * ranks / sum;
    if (estimate <= 2.5 * ranks && zeros > 0) estimate = ranks * log(ranks / zeros);
    return fmax(round(estimate), EXACT_COUNT + 1);
}

static void merge_samples(struct path_samples *into, const struct path_samples *from) {
    histogram_merge(&into->waits, &from->waits);
    histogram_merge(&into->holds, &from->holds);
    histogram_merge(&into->gaps, &from->gaps);
    distinct_merge(&into->locks, &from->locks);
    distinct_merge(&into->threads, &from->threads);
    if (from->has_swappable_lock) into->has_swappable_lock = true;
    into->sample_pairs += from->sample_pairs;
    into->same_lock_pairs += from->same_lock_pairs;
}

static double quantile_of(const struct histogram *histogram, uint64_t count, double share) {
    if (count == 0) return NAN;
    return histogram_at_rank(histogram, (uint64_t)fmax(1, ceil(share * (double)count)));
}

/* Fills in p50 and the two columns after it, and returns the text of all quantiles, or NULL. */
static const char *fill_percentiles(const struct histogram *histogram, union value *p50) {
    uint64_t count = histogram_count(histogram);
    p50[0].number = quantile_of(histogram, count, 0.5);
    p50[1].number = quantile_of(histogram, count, 0.9);
    p50[2].number = quantile_of(histogram, count, 0.99);
    if (count == 0) return NULL;
    struct text_buffer buffer;
    text_buffer_open(&buffer);
    for (unsigned i = 0; i < SITE_QUANTILES; i++)
        fprintf(buffer.out, "%s%.0f", i ? " " : "",
                quantile_of(histogram, count, (i + 0.5) / (double)SITE_QUANTILES));
    return text_buffer_close(&buffer);
}

/* Two threads want the same one of n equally used locks once in n times. Uneven use only
 * makes that more often, so the samples count only where they show it beyond chance. */
static double effective_locks(const struct path_samples *samples, double locks) {
    if (locks == 1 || samples->sample_pairs < LEAST_SAMPLE_PAIRS) return locks;
    double if_even = (double)samples->sample_pairs / locks;
    if ((double)samples->same_lock_pairs <= if_even + 4 * sqrt(if_even)) return locks;
    return round(10 * (double)samples->sample_pairs / (double)samples->same_lock_pairs) / 10;
}

static void fill_samples(const struct timed_paths *paths, int index, union value *at) {
    struct path_samples *sum = pool_alloc(1, sizeof *sum);
    for (uint32_t path = 0; path < MAX_PATHS; path++)
        if (paths->site_of[path] == index) merge_samples(sum, &paths->area->samples[path]);
    fill_percentiles(&sum->waits, &at[S_WAIT_P50]);
    at[S_HOLD_QUANTILES].text = fill_percentiles(&sum->holds, &at[S_HOLD_P50]);
    at[S_GAP_QUANTILES].text = fill_percentiles(&sum->gaps, &at[S_GAP_P50]);
    at[S_LOCKS].number = distinct_count(&sum->locks);
    at[S_THREADS].number = distinct_count(&sum->threads);
    at[S_EFFECTIVE_LOCKS].number = effective_locks(sum, at[S_LOCKS].number);
    at[S_SWAPPABLE].text = sum->has_swappable_lock ? "yes" : "no";
    pool_free(sum);
}

/* `blamed` has the time for which each site was waited for, and is used up. */
static const char *holders_in_words(const struct profile *profile, double *blamed, double wait_ns) {
    struct words holders = {0};
    while (holders.count < HOLDERS_NAMED) {
        size_t most = 0;
        for (size_t i = 1; i < profile->count; i++)
            if (blamed[i] > blamed[most]) most = i;
        if (blamed[most] <= 0.01 * wait_ns) break;
        words_add(&holders, text("%.0f%% %s", 100 * blamed[most] / wait_ns,
                                 profile->at[most].at[S_SITE].text));
        blamed[most] = 0;
    }
    return holders.count ? words_join(holders, "; ") : NULL;
}

static int site_of_path(const struct timed_paths *paths, uint32_t path) {
    return path < MAX_PATHS ? paths->site_of[path] : NO_SITE;
}

static const char *holders_of(const struct timed_paths *paths, const struct profile *profile,
                              int index) {
    double wait_ns = profile->at[index].at[S_WAIT].number;
    if (wait_ns == 0) return NULL;
    double *blamed = pool_alloc(profile->count, sizeof *blamed);
    const struct tally *end = area_tallies_end(paths->area);
    for (const struct tally *tally = paths->area->tallies; tally < end; tally++) {
        if (site_of_path(paths, tally->path) != index) continue;
        for (unsigned i = 0; i < BLAMED_PATHS; i++) {
            int holder = site_of_path(paths, tally->blames[i].path);
            if (holder != NO_SITE) blamed[holder] += (double)tally->blames[i].wait_ns;
        }
    }
    const char *holders = holders_in_words(profile, blamed, wait_ns);
    pool_free(blamed);
    return holders;
}

static void fill_counts(const struct timed_paths *paths, int index, union value *at) {
    struct tally sum = {0};
    double lost_ns = 0;
    for (uint32_t path = 0; path < MAX_PATHS; path++) {
        const struct path_total *total = &paths->totals[path];
        if (paths->site_of[path] != index) continue;
        tally_add(&sum, &total->sum);
        lost_ns += total->lost_share * (double)total->sum.wait_ns;
    }
    /* A thread may have been killed between counting the wait and counting the acquisition. */
    at[S_ACQUISITIONS].number = fmax((double)sum.acquisitions, (double)sum.contended);
    at[S_CONTENDED].number = (double)sum.contended;
    at[S_RETAKES].number = (double)sum.retakes;
    at[S_FAILED].number = (double)sum.failures;
    at[S_WAIT].number = round(lost_ns);
    at[S_WAIT_MAX].number = sum.wait_ns ? (double)sum.longest_wait_ns : NAN;
    at[S_READ_SHARE].number = sum.reads ? (double)sum.reads / at[S_ACQUISITIONS].number : 0;
}

void fill_timed_figures(const struct timed_paths *paths, struct profile *profile) {
    for (int index = 0; index < (int)profile->count; index++) {
        union value *at = profile->at[index].at;
        fill_counts(paths, index, at);
        fill_samples(paths, index, at);
        at[S_HELD_BY].text = holders_of(paths, profile, index);
    }
}
