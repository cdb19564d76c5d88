/* Divides a sweep into the cases that get advice, and finds what the sweep did not try. */
#include "analysis/advice.h"

#include "analysis/assumed_costs.h"
#include "analysis/interface.h"
#include "analysis/neighbours.h"

#include <math.h>
#include <string.h>

/* Work that ran at another speed cannot make up for a lead of more than this factor. */
static const double REACH_OF_DRIFT = 1.3;

static bool has_lock_that_mostly_drifted(const struct view *view, struct group rows) {
    struct groups locks = group_by(rows, keys_just(C_LOCK));
    for (size_t i = 0; i < locks.count; i++)
        if (view_may_advise(view, locks.at[i].at[0]) &&
            notes_among(locks.at[i], 1U << NOTE_DRIFT, 0.5))
            return true;
    return false;
}

/* Leaves out the disturbed trials, and then the thread counts at which some cell has only trials
 * that lacked their CPUs. */
static struct group trusted_rows(struct group rows) {
    struct groups counts = group_by(undisturbed_rows(rows, 1), keys_just(C_THREADS));
    struct group trusted = {0};
    for (const struct group *count = counts.at; count < counts.at + counts.count; count++) {
        if (notes_among(*count, PASSING_NOTES & CPUS_TAKEN_NOTES, 0)) continue;
        for (size_t i = 0; i < count->count; i++) group_add(&trusted, count->at[i]);
    }
    return trusted;
}

/* A disturbance could change the choice if the other trials favour a lock that it rules out, or if
 * there are too few others to tell. */
static unsigned doubts_that_matter(const struct view *view, struct group rows,
                                   const struct choice *choice) {
    unsigned doubts = choice->doubts & ~(unsigned)PASSING_NOTES,
             seen = notes_among(rows, PASSING_NOTES, 0);
    if (!seen) return doubts;
    struct group trusted = trusted_rows(rows);
    if (2 * group_by(trusted, keys_just(C_THREADS)).count <=
        group_by(rows, keys_just(C_THREADS)).count)
        return doubts | seen;
    struct choice again = choice_among(view, trusted);
    if (!again.made || !(words_have(choice->tied, again.tied.at[0]) ||
                         words_have(choice->undecided, again.tied.at[0])))
        return doubts | seen;
    bool drift_matters =
        choice->least_lead <= REACH_OF_DRIFT && has_lock_that_mostly_drifted(view, trusted);
    return drift_matters ? doubts | 1U << NOTE_DRIFT : doubts;
}

/* An interrupted sweep has one thread count at which only some of the locks ran. */
static struct group without_unfinished_count(struct group rows) {
    if (!row_has(rows.at[0], C_PLAN_CELLS)) return rows;
    struct groups counts = group_by(rows, keys_just(C_THREADS));
    size_t locks = group_by(rows, keys_just(C_LOCK)).count, unfinished = 0;
    struct group finished = {0};
    for (const struct group *count = counts.at; count < counts.at + counts.count; count++) {
        bool is_finished = group_by(*count, keys_just(C_LOCK)).count == locks;
        unfinished += !is_finished;
        for (size_t i = 0; is_finished && i < count->count; i++) group_add(&finished, count->at[i]);
    }
    return unfinished == 1 && finished.count ? finished : rows;
}

static void advise_on(const struct view *view, struct advice advice, struct advices *advices) {
    if (advice.rows.count == 0) return;
    advice.rows = without_unfinished_count(advice.rows);
    advice.choice = choice_among(view, advice.rows);
    if (!advice.choice.repeated) advices->has_single_pass = true;
    if (!advice.choice.made || !advice.choice.repeated) return;
    advice.choice.doubts = doubts_that_matter(view, advice.rows, &advice.choice);
    advice.beats_ideal = advice.choice.best.ideal_share > 1 + LEAST_DIFFERENCE;
    struct words labels = {0};
    advice.rivals = rivals_on_variants(view, advice.rows, &advice.choice, &labels);
    advice.has_untried_costs = variants_miss_goal(view, advice.rows);
    words_add_all(&advice.choice.undecided, labels);
    ARRAY_ADD(advices, advice);
}

/* One thread has no contention, so it counts only where it is all that fits the CPUs. */
struct advices advise(const struct view *view, size_t most_panels) {
    struct advices advices = {0};
    for (size_t panel = 0; panel < view->panels.count && panel < most_panels; panel++) {
        struct group rows = view->panels.at[panel], by_crowding[CROWDINGS] = {{0}};
        for (size_t i = 0; i < rows.count; i++)
            group_add(&by_crowding[crowding_of(rows.at[i])], rows.at[i]);
        struct group fitting = by_crowding[CROWDING_WITHIN_CPUS];
        if (fitting.count == 0) fitting = by_crowding[CROWDING_ALONE];
        advise_on(view, (struct advice){panel, false, fitting}, &advices);
        advise_on(view, (struct advice){panel, true, by_crowding[CROWDING_OVER_CPUS]}, &advices);
    }
    return advices;
}

void forget_harmless_doubts(struct view *view) {
    enum { MOST_PANELS = 48 };
    if (view->panels.count > MOST_PANELS || view_doubts(view).count == 0) return;
    struct advices advices = advise(view, MOST_PANELS);
    if (advices.count == 0 || advices.has_single_pass) return;
    unsigned harmless = PASSING_NOTES;
    for (size_t i = 0; i < advices.count; i++) harmless &= ~advices.at[i].choice.doubts;
    view_forget_doubts(view, harmless);
}

const char *advice_threads_in_words(const struct advice *advice) {
    struct groups counts = group_by(advice->rows, keys_just(C_THREADS));
    const struct row *first = counts.at[0].at[0], *last = counts.at[counts.count - 1].at[0];
    const char *span = row_show(first, C_THREADS);
    if (counts.count > 1) span = text("%s-%s", span, row_show(last, C_THREADS));
    if (!row_has(first, C_CPUS)) return span;
    return text("%s (%s CPUs)", span, advice->crowded ? "over" : "within");
}

struct words conditions_not_tried(struct group rows) {
    bool contention = false, parallel = false, crowded = false, neighbours = false, stall = false,
         rate = false;
    bool is_mutex = false, is_barrier = false, imbalance = false;
    for (size_t i = 0; i < rows.count; i++) {
        const union value *at = rows.at[i]->at;
        contention |= at[C_THREADS].number > 1;
        parallel |= at[C_THREADS].number > 1 && at[C_CPUS].number != 1;
        crowded |= at[C_THREADS].number > at[C_CPUS].number;
        neighbours |= at[C_NEIGHBOURS].number > 0;
        stall |= at[C_STALL].number > 0;
        imbalance |= at[C_IMBALANCE].number > 0;
        is_barrier |= row_is_of_barrier(rows.at[i]);
        rate |= row_has(rows.at[i], C_RATE);
        is_mutex |= row_says(rows.at[i], C_WORKLOAD, columns[C_WORKLOAD].neutral);
    }
    struct words untried = {0};
    if (!contention) words_add(&untried, "any contention at all, since only one thread ran");
    if (contention && !parallel)
        words_add(&untried, "threads that run at the same time, since there is one CPU");
    if (!crowded) words_add(&untried, "more threads than CPUs");
    if (!neighbours) words_add(&untried, "busy neighbours");
    if (is_mutex && !stall) words_add(&untried, "a stalling holder");
    if (is_mutex && !rate) words_add(&untried, "light or bursty load");
    if (is_barrier && !imbalance) words_add(&untried, "uneven work");
    return untried;
}

/* Each thread adds its work to a barrier's round, and a single one has nobody to wait for. */
static double work_rate(struct group cell) {
    double rate = cell_value(cell, C_OPS_PER_S), threads = cell.at[0]->at[C_THREADS].number;
    if (!row_is_of_barrier(cell.at[0])) return rate;
    return threads > 1 ? rate * threads : NAN;
}

/* Returns the first thread count at which the lock does a tenth of what it did with fewer, or
 * NaN. One thread that plays both producer and consumer wakes nobody, so it sets no peak. */
static double collapse_of(struct group lock) {
    struct groups cells = group_by(lock, keys_just(C_THREADS));
    double peak = 0;
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        if (row_has(cell->at[0], C_PRODUCERS) && cell->at[0]->at[C_THREADS].number == 1) continue;
        double rate = work_rate(*cell);
        if (rate * COLLAPSE_FACTOR < peak) return cell->at[0]->at[C_THREADS].number;
        peak = fmax(peak, rate);
    }
    return NAN;
}

static const char *collapses_in_words(const struct view *view, struct group lock) {
    struct groups panels = group_by(lock, keys_without(view->varying, C_THREADS));
    double earliest = NAN, latest = NAN;
    size_t count = 0;
    for (size_t i = 0; i < panels.count; i++) {
        double threads = collapse_of(panels.at[i]);
        earliest = fmin(earliest, threads);
        latest = fmax(latest, threads);
        if (!isnan(threads)) count++;
    }
    if (count == 0) return NULL;
    return text("from %.0f%s threads%s", earliest, latest > earliest ? text("-%.0f", latest) : "",
                count < panels.count ? text(" in %zu of %zu settings", count, panels.count) : "");
}

/* Locks that collapse alike are named together. */
static struct words collapses_in_run(const struct view *view, struct group run) {
    struct groups locks = group_by(run, keys_just(C_LOCK));
    struct words of_lock = {0}, distinct = {0};
    for (size_t i = 0; i < locks.count; i++) {
        const char *where =
            row_is_floor(locks.at[i].at[0]) ? NULL : collapses_in_words(view, locks.at[i]);
        words_add(&of_lock, where ? where : "");
        if (where) words_add_once(&distinct, where);
    }
    for (size_t kind = 0; kind < distinct.count; kind++) {
        struct words names = {0};
        for (size_t i = 0; i < of_lock.count; i++)
            if (strcmp(of_lock.at[i], distinct.at[kind]) == 0)
                words_add(&names, locks.at[i].at[0]->at[C_LOCK].text);
        distinct.at[kind] = text("%s %s", words_in_prose(names, names.count), distinct.at[kind]);
    }
    return distinct;
}

static void note_other_interfaces(const struct advice *advice, struct words *sentences) {
    for (size_t i = 0; i < advice->rows.count; i++) {
        const struct row *row = advice->rows.at[i];
        const char *label = row->at[C_LOCK].text;
        if (needs_other_interface(row) &&
            (words_have(advice->choice.tied, label) || words_have(advice->choice.undecided, label)))
            words_add_once(sentences, other_interface_in_words(row));
    }
}

struct answer answer_of(const struct view *view, size_t most_panels) {
    struct groups runs = group_by(view->all, keys_just(C_RUN));
    struct answer answer = {advise(view, most_panels), .runs = runs.count};
    for (size_t i = 0; i < answer.advices.count; i++) {
        const struct choice *choice = &answer.advices.at[i].choice;
        answer.goals_differ |= choice->goal != answer.advices.at[0].choice.goal;
        answer.is_unjudged |= choice->best.unjudged_at.count > 0;
        if (row_says(choice->best.row, C_SLEEPS, "no"))
            words_add_once(&answer.spinners, choice->best.row->at[C_LOCK].text);
        note_other_interfaces(&answer.advices.at[i], &answer.other_interfaces);
    }
    answer.not_tried = conditions_not_tried(view->all);
    for (const struct group *run = runs.at; run < runs.at + runs.count; run++)
        if (keys_varying(keys_just(C_THREADS), *run).count)
            ARRAY_ADD(&answer.collapses,
                      (struct run_collapses){run->at[0], collapses_in_run(view, *run)});
    return answer;
}
