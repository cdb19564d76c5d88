/* Weighs the finalists against the reference, and against what the simulator says of them. */
#include "analysis/pick.h"

#include "analysis/interface.h"

#include <math.h>
#include <string.h>

/* A variant of a machine has one pass, so a rival's gain there counts only from this factor up. */
static const double GAIN_ON_VARIANT = 1.3;

const char *label_at(const struct contest *finalists, size_t place) {
    return finalists->at[place].row->at[C_LOCK].text;
}

size_t first_with(const struct contest *finalists, enum column column, const char *word) {
    size_t place = 0;
    while (place < finalists->count && !row_says(finalists->at[place].row, column, word)) place++;
    return place;
}

const char *reversed_by(const struct choose_decision *decision, size_t ahead, size_t behind) {
    const struct contest *finalists = &decision->finalists;
    return variant_that_favours(&decision->range, label_at(finalists, behind),
                                label_at(finalists, ahead), 0);
}

bool note_reversal(struct choose_decision *decision, size_t ahead, size_t behind,
                   const char *variant) {
    const struct contest *finalists = &decision->finalists;
    if (variant)
        ARRAY_ADD(&decision->reversals, (struct reversal){label_at(finalists, ahead),
                                                          label_at(finalists, behind), variant});
    return variant != NULL;
}

/* Says whether it is worth changing to this finalist. Where the reference has no score, it is. */
static bool is_worth_changing_to(const struct choose_decision *decision, size_t place,
                                 size_t reference) {
    return reference == decision->finalists.count ||
           (contest_outdoes(&decision->finalists, place, reference) &&
            !reversed_by(decision, place, reference));
}

/* The reference is kept only if no finalist outdoes it, whatever the assumed costs are. */
static enum choose_verdict keep_or_cannot_tell(struct choose_decision *decision) {
    const struct contest *finalists = &decision->finalists;
    size_t reference = first_with(finalists, C_CONTENDER, decision->reference);
    for (size_t i = 0; i < finalists->count; i++) {
        if (i == reference) continue;
        double lead = finalists->at[reference].log_shortfall - finalists->at[i].log_shortfall;
        if (contest_outdoes(finalists, i, reference))
            note_reversal(decision, i, reference, reversed_by(decision, i, reference));
        else
            note_reversal(decision, reference, i,
                          variant_that_favours(&decision->range, label_at(finalists, i),
                                               label_at(finalists, reference),
                                               fmax(0, lead) + log(GAIN_ON_VARIANT)));
    }
    return decision->reversals.count ? CHOOSE_CANNOT_TELL : CHOOSE_KEEP;
}

/* A finalist that the measurements would justify as well takes the place of one that it outruns on
 * the large machine, unless it would make the user change to another interface. */
static size_t break_tie(struct choose_decision *decision, size_t best, size_t reference) {
    const struct contest *finalists = &decision->finalists;
    size_t measured = best;
    for (size_t i = 0; i < reference; i++) {
        if (!is_worth_changing_to(decision, i, reference) ||
            contest_is_beaten(finalists, i, FALSE_SEPARATION_RATE) ||
            needs_other_interface(finalists->at[i].row) >
                needs_other_interface(finalists->at[measured].row))
            continue;
        if (large_machine_lead(&decision->large, label_at(finalists, i), label_at(finalists, best))
                .holds)
            best = i;
    }
    decision->is_by_simulation = best != measured;
    return best;
}

/* Moves the best finalist that outdoes the reference to the front, or else the reference. A leader
 * that beats that finalist stays where it is. */
enum choose_verdict put_choice_first(struct choose_decision *decision) {
    struct contest *finalists = &decision->finalists;
    size_t reference = first_with(finalists, C_CONTENDER, decision->reference), place = 0;
    while (place < reference && !is_worth_changing_to(decision, place, reference)) place++;
    enum choose_verdict verdict = place < reference ? CHOOSE_CHANGE : keep_or_cannot_tell(decision);
    if (verdict == CHOOSE_CANNOT_TELL) return verdict;
    if (verdict == CHOOSE_CHANGE) {
        if (contest_is_beaten(finalists, place, FALSE_SEPARATION_RATE) &&
            !reversed_by(decision, 0, place))
            place = 0;
        place = break_tie(decision, place, reference);
    }
    struct competitor choice = finalists->at[place];
    memmove(finalists->at + 1, finalists->at, place * sizeof choice);
    finalists->at[0] = choice;
    return verdict;
}
