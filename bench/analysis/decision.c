/* Reads the choice, and all that is said of it, from the rows of the finals. */
#include "analysis/decision.h"

#include "analysis/interface.h"

#include <math.h>
#include <string.h>

const char NOT_VERIFIED_IN_TIME[] = "the budget ended before it was verified";

/* A lock of the heats is close within this factor of the last finalist's shortfall. It is worth a
 * mention in one term when it is this many times better there than any finalist. */
static const double CLOSE_IN_HEATS = 1.5, BETTER_IN_HEATS = 1.25;
static const double MOST_DISTURBED_SHARE = 0.25;

bool is_choose_run(struct group rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (!row_has(rows.at[i], C_CONDITION) || !row_has(rows.at[i], C_STAGE) ||
            row_has(rows.at[i], C_GATE_SIDE))
            return false;
    return rows.count > 0 && keys_varying(keys_just(C_RUN), rows).count == 0;
}

static struct group in_stage(struct group rows, enum stage stage) {
    return group_where(rows, C_STAGE, (union value){.text = stage_names[stage]});
}

const char *reference_for(const char *workload) {
    return workload && same_name(workload, "barrier") ? "pthread-barrier" : "pthread-mutex";
}

static bool is_reference(const struct row *row) {
    return row_says(row, C_CONTENDER, reference_for(row->at[C_WORKLOAD].text));
}

/* The reference is what users have already, so it competes without being verified. */
static void place_lock(struct choose_decision *decision, struct group lock) {
    struct group finals = in_stage(lock, STAGE_FINAL), heats = in_stage(lock, STAGE_HEAT);
    const struct row *worst = cell_worst(lock);
    if (row_status(worst) != STATUS_OK || row_has(worst, C_HAZARD))
        group_add(&decision->passed_over, worst);
    else if (finals.count && (row_has(finals.at[0], C_VERIFIED) || is_reference(worst)))
        ARRAY_ADD(&decision->finalists, course_competitor(&decision->course, finals));
    else if (heats.count)
        ARRAY_ADD(&decision->dropped, course_competitor(&decision->course, heats));
}

/* A larger budget does not help when the finalists failed. */
static bool were_all_passed_over(const struct choose_decision *decision) {
    bool failed_in_finals = false;
    for (size_t i = 0; i < decision->finalists.count; i++)
        if (row_has(decision->finalists.at[i].row, C_VERIFIED)) return false;
    for (size_t i = 0; i < decision->passed_over.count; i++)
        failed_in_finals |= row_in_stage(decision->passed_over.at[i], STAGE_FINAL);
    return failed_in_finals || (decision->passed_over.count && !decision->dropped.count);
}

static bool was_cut_short(const struct choose_decision *decision) {
    for (size_t i = 0; i < decision->finalists.count; i++) {
        const struct lock_record *record = decision->finalists.at[i].details;
        if (record->fewest_passes < LEAST_FINAL_PASSES) return true;
    }
    return decision->finalists.count == 0;
}

static unsigned find_disturbances(struct group final_rows) {
    struct groups cells = cells_of(final_rows);
    unsigned set = 0;
    double disturbed = 0;
    for (size_t i = 0; i < cells.count; i++) {
        unsigned own = notes_among(cells.at[i], CPUS_TAKEN_NOTES, 0.5);
        disturbed += own != 0;
        set |= own;
    }
    return disturbed > MOST_DISTURBED_SHARE * (double)cells.count ? set : 0;
}

/* Returns the place of the first finalist with this text in the column, or else their number. */
static size_t first_with(const struct contest *finalists, enum column column, const char *word) {
    size_t place = 0;
    while (place < finalists->count && !row_says(finalists->at[place].row, column, word)) place++;
    return place;
}

/* Moves the best finalist that outdoes the reference to the front, or else the reference. A leader
 * that beats that finalist stays where it is. */
static enum choose_verdict put_choice_first(struct choose_decision *decision) {
    struct contest *finalists = &decision->finalists;
    size_t reference = first_with(finalists, C_CONTENDER, decision->reference), place = 0;
    if (reference == finalists->count) return CHOOSE_CHANGE;
    while (place < reference && !contest_outdoes(finalists, place, reference)) place++;
    if (place < reference && contest_is_beaten(finalists, place, FALSE_SEPARATION_RATE)) place = 0;
    struct competitor choice = finalists->at[place];
    memmove(finalists->at + 1, finalists->at, place * sizeof choice);
    finalists->at[0] = choice;
    return place == reference ? CHOOSE_KEEP : CHOOSE_CHANGE;
}

static struct term_numbers largest_gains(const struct choose_decision *decision, size_t own,
                                         size_t other) {
    const struct contest *finalists = &decision->finalists;
    size_t measures = decision->course.measure_count;
    struct term_numbers found = {0};
    for (size_t measure = 0; measure < measures; measure++) {
        size_t best = 0;
        double largest = 0;
        for (size_t term = measure; term < finalists->term_count; term += measures) {
            double gain = contest_gain(finalists, own, other, term);
            if (gain > largest) best = term;
            largest = fmax(largest, gain);
        }
        if (largest > 0) ARRAY_ADD(&found, best);
    }
    return found;
}

static struct duel duel_of(const struct choose_decision *decision, size_t own, size_t other) {
    const struct contest *finalists = &decision->finalists;
    if (own == other || own == finalists->count || other == finalists->count)
        return (struct duel){0};
    enum payoff payoff = contest_outdoes(finalists, own, other) ? PAYS : PAYS_UNKNOWN;
    if (contest_outdoes(finalists, other, own) ||
        contest_relation(finalists, own, other, FALSE_SEPARATION_RATE) == RELATION_TIE)
        payoff = PAYS_NOT;
    return (struct duel){&finalists->at[own], &finalists->at[other], payoff,
                         largest_gains(decision, own, other), largest_gains(decision, other, own)};
}

/* The finals have only so many places. When none of the locks there is beaten, the next ones from
 * the heats may well be as good. */
static void find_rivals(struct choose_decision *decision) {
    const struct contest *finalists = &decision->finalists;
    bool any_beaten = false;
    double last = finalists->at[0].log_shortfall;
    for (size_t i = 1; i < finalists->count; i++) {
        const struct competitor *lock = &finalists->at[i];
        enum relation relation = contest_relation(finalists, 0, i, FALSE_SEPARATION_RATE);
        if (is_reference(lock->row) && decision->verdict == CHOOSE_CHANGE) continue;
        any_beaten |= relation == RELATION_APART;
        last = fmax(last, lock->log_shortfall);
        if (relation != RELATION_APART)
            words_add(relation == RELATION_TIE ? &decision->tied : &decision->undecided,
                      lock->row->at[C_LOCK].text);
    }
    for (size_t i = 0; !any_beaten && i < decision->dropped.count; i++)
        if (decision->dropped.at[i].log_shortfall <= last + log(CLOSE_IN_HEATS))
            words_add(&decision->close_losers, decision->dropped.at[i].row->at[C_LOCK].text);
}

/* Returns the lock that is best in this term, if its cost there is below the limit. */
static const struct competitor *best_below(const struct contest *contest, size_t term,
                                           double log_limit) {
    const struct competitor *best = NULL;
    for (size_t i = 0; i < contest->count; i++) {
        if (!(contest->at[i].terms[term].log_cost < log_limit)) continue;
        best = &contest->at[i];
        log_limit = best->terms[term].log_cost;
    }
    return best;
}

/* The drop-in is found by the same rule as the choice: it must outdo the reference. */
static void find_other_interfaces(struct choose_decision *decision) {
    const struct contest *finalists = &decision->finalists;
    const struct competitor *reference = decision->against_reference.other;
    for (size_t i = 0; i < finalists->count; i++) {
        const struct competitor *lock = &finalists->at[i];
        const char *label = lock->row->at[C_LOCK].text;
        if (needs_other_interface(lock->row)) {
            if (i == 0 || lock == decision->reader_writer.own ||
                words_have(decision->tied, label) || words_have(decision->undecided, label))
                group_add(&decision->other_interfaces, lock->row);
        } else if (!decision->drop_in &&
                   (i == 0 || !reference || lock == reference ||
                    contest_outdoes(finalists, i, (size_t)(reference - finalists->at)))) {
            decision->drop_in = label;
        }
    }
}

static void describe_choice(struct choose_decision *decision) {
    const struct contest *finalists = &decision->finalists;
    const struct competitor *choice = &finalists->at[0];
    size_t term = choice->worst_term;
    decision->choice = choice->row->at[C_LOCK].text;
    find_rivals(decision);
    decision->against_reference =
        duel_of(decision, 0, first_with(finalists, C_CONTENDER, decision->reference));
    decision->better_finalist =
        best_below(finalists, term, choice->terms[term].log_cost - log1p(LEAST_DIFFERENCE));
    if (decision->better_finalist)
        decision->better_in_heats = best_below(
            &decision->dropped, term, finalists->best_log_costs[term] - log(BETTER_IN_HEATS));
    if (decision->course.has_reads)
        decision->reader_writer = duel_of(decision, first_with(finalists, C_SHARED_MODE, "yes"),
                                          first_with(finalists, C_SHARED_MODE, "no"));
    find_other_interfaces(decision);
}

static enum choose_verdict reach_verdict(struct choose_decision *decision) {
    for (size_t i = 0; i < decision->passed_over.count; i++)
        if (row_says(decision->passed_over.at[i], C_NOTES, NOT_VERIFIED_IN_TIME))
            return CHOOSE_TOO_SHORT;
    if (were_all_passed_over(decision)) return CHOOSE_ALL_PASSED_OVER;
    if (was_cut_short(decision)) return CHOOSE_TOO_SHORT;
    decision->finals = view_of(in_stage(decision->rows, STAGE_FINAL));
    decision->disturbances = find_disturbances(decision->finals.all);
    return decision->disturbances ? CHOOSE_DISTURBED : put_choice_first(decision);
}

static struct choose_decision decide(struct group rows, enum goal goal) {
    struct choose_decision decision = {course_of(rows, goal), .rows = rows};
    struct groups locks = group_by(rows, keys_just(C_LOCK));
    decision.reference = reference_for(rows.count ? rows.at[0]->at[C_WORKLOAD].text : NULL);
    decision.finalists.term_count = decision.dropped.term_count = decision.course.term_count;
    for (size_t i = 0; i < locks.count; i++) place_lock(&decision, locks.at[i]);
    contest_judge(&decision.finalists);
    for (size_t i = 0; i < decision.dropped.count; i++)
        contest_score(&decision.finalists, &decision.dropped.at[i]);
    contest_sort(&decision.dropped);
    decision.verdict = reach_verdict(&decision);
    if (decision.verdict == CHOOSE_KEEP || decision.verdict == CHOOSE_CHANGE)
        describe_choice(&decision);
    return decision;
}

/* Disturbances are harmless when the other trials alone choose no lock that is called beaten. That
 * shows nothing of a cell that lacked its CPUs and has too few other trials. */
struct choose_decision decide_choice(struct group rows, enum goal goal) {
    struct choose_decision decision = decide(rows, goal);
    if (!decision.choice || view_doubts(&decision.finals).count == 0) return decision;
    struct choose_decision again = decide(undisturbed_rows(rows, LEAST_FINAL_PASSES), goal);
    unsigned remaining = notes_among(again.finals.all, CPUS_TAKEN_NOTES, 0);
    if (again.choice &&
        (strcmp(again.choice, decision.choice) == 0 || words_have(decision.tied, again.choice) ||
         words_have(decision.undecided, again.choice)))
        view_forget_doubts(&decision.finals, PASSING_NOTES & ~remaining);
    return decision;
}

bool decision_has_finals(const struct choose_decision *decision) {
    return decision->choice || decision->verdict == CHOOSE_DISTURBED;
}

double shortfall_in_condition(const struct choose_decision *decision, const struct competitor *lock,
                              size_t condition) {
    size_t measures = decision->course.measure_count;
    double worst = NAN;
    for (size_t term = condition * measures; term < (condition + 1) * measures; term++)
        worst = fmax(worst, lock->terms[term].log_cost - decision->finalists.best_log_costs[term]);
    return worst < 0 ? 1 : exp(worst);
}
