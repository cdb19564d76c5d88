/* Reads the choice, and all that is said of it, from the rows of the finals. */
#include "analysis/decision.h"

#include "analysis/interface.h"
#include "analysis/pick.h"

#include <math.h>
#include <string.h>

const char NOT_VERIFIED_IN_TIME[] = "the budget ended before it was verified";
const char NOT_SIMULATED_IN_TIME[] = "the budget left no time for it";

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

const char *reference_for(const struct row *row) {
    return row_is_of_barrier(row) ? "pthread-barrier" : "pthread-mutex";
}

static bool is_reference(const struct row *row) {
    return row_says(row, C_CONTENDER, reference_for(row));
}

static bool is_of_simulation_stage(const struct row *row) {
    return row->kind == ROW_SIMULATED && row_in_stage(row, STAGE_SIMULATION);
}

bool is_not_simulated(const struct row *row) {
    return row->kind == ROW_SIMULATED && row_status(row) == STATUS_UNSUPPORTED &&
           !row_in_stage(row, STAGE_VERIFICATION);
}

/* The reference is what users have already, so it competes without being verified. A measured lock
 * stays in the race if it merely cannot be simulated. */
static void place_lock(struct choose_decision *decision, struct group lock) {
    struct group finals = in_stage(lock, STAGE_FINAL), heats = in_stage(lock, STAGE_HEAT);
    struct group counted = {0};
    if (is_not_simulated(cell_worst(lock))) group_add(&decision->not_simulated, cell_worst(lock));
    for (size_t i = 0; i < lock.count; i++)
        if (decision->machine || !is_not_simulated(lock.at[i])) group_add(&counted, lock.at[i]);
    if (counted.count == 0) return;
    const struct row *worst = cell_worst(counted);
    if (row_status(worst) != STATUS_OK || row_has(worst, C_HAZARD))
        group_add(&decision->passed_over, worst);
    else if (finals.count && (row_has(finals.at[0], C_VERIFIED) || is_reference(worst)))
        ARRAY_ADD(&decision->finalists, course_competitor(&decision->course, finals));
    else if (heats.count)
        ARRAY_ADD(&decision->dropped, course_competitor(&decision->course, heats));
}

static void judge_simulated_stage(struct choose_decision *decision) {
    struct group rows = {0};
    for (size_t i = 0; i < decision->simulated.count; i++)
        for (size_t place = 0; place < decision->finalists.count; place++)
            if (row_says(decision->simulated.at[i], C_LOCK, label_at(&decision->finalists, place)))
                group_add(&rows, decision->simulated.at[i]);
    if (decision->machine)
        decision->range = cost_range_of(rows, decision->course.goal);
    else
        decision->large = large_machine_of(rows, decision->reference);
}

/* A larger budget does not help when the finalists failed. */
static bool were_all_passed_over(const struct choose_decision *decision) {
    bool failed_in_finals = false;
    for (size_t i = 0; i < decision->finalists.count; i++)
        if (row_has(decision->finalists.at[i].row, C_VERIFIED)) return false;
    for (size_t i = 0; i < decision->passed_over.count; i++) {
        const struct row *row = decision->passed_over.at[i];
        failed_in_finals |=
            row_in_stage(row, STAGE_FINAL) ||
            (row_in_stage(row, STAGE_SIMULATION) && status_is_failure(row_status(row)));
    }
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

static void compare_on_large_machine(struct choose_decision *decision, size_t rival) {
    const char *label = label_at(&decision->finalists, rival);
    struct simulated_lead own = large_machine_lead(&decision->large, decision->choice, label),
                          other = large_machine_lead(&decision->large, label, decision->choice);
    if (own.holds) words_add(&decision->outrun, label);
    note_reversal(decision, 0, rival, own.undone_by);
    note_reversal(decision, rival, 0, other.undone_by);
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
        if (relation == RELATION_APART && decision->verdict == CHOOSE_CHANGE) {
            bool is_ahead = lock->log_shortfall < finalists->at[0].log_shortfall;
            size_t ahead = is_ahead ? i : 0, behind = is_ahead ? 0 : i;
            if (note_reversal(decision, ahead, behind, reversed_by(decision, ahead, behind)))
                relation = RELATION_UNDECIDED;
        }
        any_beaten |= relation == RELATION_APART;
        last = fmax(last, lock->log_shortfall);
        if (relation == RELATION_APART) continue;
        words_add(relation == RELATION_TIE ? &decision->tied : &decision->undecided,
                  label_at(finalists, i));
        compare_on_large_machine(decision, i);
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
        if (row_says(decision->passed_over.at[i], C_NOTES, NOT_VERIFIED_IN_TIME) ||
            row_says(decision->passed_over.at[i], C_NOTES, NOT_SIMULATED_IN_TIME))
            return CHOOSE_TOO_SHORT;
    if (were_all_passed_over(decision)) return CHOOSE_ALL_PASSED_OVER;
    if (was_cut_short(decision)) return CHOOSE_TOO_SHORT;
    decision->finals = view_of(in_stage(decision->rows, STAGE_FINAL));
    decision->disturbances = find_disturbances(decision->finals.all);
    return decision->disturbances ? CHOOSE_DISTURBED : put_choice_first(decision);
}

/* The simulated rows of a measured race all belong to one stage. A simulated race may have no
 * others, if none of its locks could be built. */
static const char *simulated_machine_of_race(struct group rows) {
    for (size_t i = 0; i < rows.count; i++)
        if (rows.at[i]->kind != ROW_SIMULATED) return NULL;
    return rows.count ? rows.at[0]->at[C_SIMULATED_MACHINE].text : NULL;
}

static struct choose_decision decide(struct group rows, enum goal goal) {
    struct choose_decision decision = {0};
    struct groups locks = group_by(rows, keys_just(C_LOCK));
    for (size_t i = 0; i < rows.count; i++)
        group_add(is_of_simulation_stage(rows.at[i]) ? &decision.simulated : &decision.rows,
                  rows.at[i]);
    decision.course = course_of(decision.rows, goal);
    decision.machine = simulated_machine_of_race(rows);
    decision.reference = rows.count ? reference_for(rows.at[0]) : NULL;
    decision.finalists.term_count = decision.dropped.term_count = decision.course.term_count;
    for (size_t i = 0; i < locks.count; i++) place_lock(&decision, locks.at[i]);
    contest_judge(&decision.finalists);
    for (size_t i = 0; i < decision.dropped.count; i++)
        contest_score(&decision.finalists, &decision.dropped.at[i]);
    contest_sort(&decision.dropped);
    judge_simulated_stage(&decision);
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
    return decision->choice || decision->verdict == CHOOSE_DISTURBED ||
           decision->verdict == CHOOSE_CANNOT_TELL;
}

double shortfall_in_condition(const struct choose_decision *decision, const struct competitor *lock,
                              size_t condition) {
    size_t measures = decision->course.measure_count;
    double worst = NAN;
    for (size_t term = condition * measures; term < (condition + 1) * measures; term++)
        worst = fmax(worst, lock->terms[term].log_cost - decision->finalists.best_log_costs[term]);
    return worst < 0 ? 1 : exp(worst);
}
