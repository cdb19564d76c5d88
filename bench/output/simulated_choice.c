/* Puts the simulated findings of `choose` into words and into JSON. */
#include "output/simulated_choice.h"

#include "output/exports.h"

#include <string.h>

enum { MOST_BRIEF_REASONS = 2 };

static const char *labels_in_words(struct group rows) {
    struct words labels = {0};
    for (size_t i = 0; i < rows.count; i++) words_add(&labels, rows.at[i]->at[C_LOCK].text);
    return words_in_prose(labels, labels.count);
}

struct words not_simulated_in_words(const struct choose_decision *decision, bool is_brief) {
    const char *opening = decision->machine
                              ? "Not simulated, and so not judged"
                              : "Not simulated, which counts neither for nor against a lock";
    struct groups reasons = group_by(decision->not_simulated, keys_just(C_NOTES));
    struct words sentences = {0};
    if (is_brief && reasons.count > MOST_BRIEF_REASONS) {
        words_add(&sentences, text("%s: %s. 'lockbench report' says why.", opening,
                                   labels_in_words(decision->not_simulated)));
        return sentences;
    }
    for (const struct group *same = reasons.at; same < reasons.at + reasons.count; same++)
        words_add(&sentences, text("%s: %s (%s).", opening, labels_in_words(*same),
                                   row_show(same->at[0], C_NOTES)));
    return sentences;
}

struct words cost_doubts_in_words(const struct choose_decision *decision) {
    struct words sentences = {0}, variants = {0};
    for (size_t i = 0; i < decision->reversals.count; i++)
        words_add_once(&variants, decision->reversals.at[i].variant);
    for (size_t i = 0; i < variants.count; i++) {
        struct words pairs = {0};
        for (size_t j = 0; j < decision->reversals.count; j++) {
            const struct reversal *reversal = &decision->reversals.at[j];
            if (strcmp(reversal->variant, variants.at[i]) == 0)
                words_add(&pairs, text("%s leads %s", reversal->ahead, reversal->behind));
        }
        words_add(&sentences, text("Cannot tell whether %s: with %s, the order changes, and those "
                                   "costs are assumed.",
                                   words_in_prose(pairs, pairs.count), variants.at[i]));
    }
    return sentences;
}

static const char *show_rate(const struct row *row) {
    return show_measure(row->at[C_OPS_PER_S].number, UNIT_RATE);
}

static const char *collapse_in_words(const struct choose_decision *decision,
                                     const struct simulated_finalist *lock) {
    struct lag lag = lock->collapse;
    const char *figures =
        text("%s %s, where %s has %s (%s)", show_rate(lag.own),
             row_is_of_barrier(lag.own) ? "rounds/s" : "ops/s", lag.faster->at[C_LOCK].text,
             show_rate(lag.faster), row_show(lag.own, C_CONDITION));
    bool is_choice = decision->choice && strcmp(decision->choice, lock->label) == 0;
    const char *subject = is_choice ? text("Warning: the choice, %s,", lock->label) : lock->label;
    if (!lock->spared_by) return text("%s collapses: %s.", subject, figures);
    return text("%s may collapse: %s. With %s it does not, so the simulator cannot tell.", subject,
                figures, lock->spared_by);
}

static void describe_tie(const struct choose_decision *decision, struct words *items) {
    struct words outrun = decision->outrun;
    if (!decision->choice) return;
    if (outrun.count)
        words_add(items, text("That breaks the tie with %s: %s is clearly faster there.",
                              words_in_prose(outrun, outrun.count), decision->choice));
    else if (decision->verdict == CHOOSE_CHANGE && decision->tied.count + decision->undecided.count)
        words_add(items, "It breaks no tie.");
    words_add_all(items, cost_doubts_in_words(decision));
}

static void describe_finalists(const struct choose_decision *decision, struct words *items) {
    struct words shortfalls = {0};
    bool any_collapses = false;
    for (size_t i = 0; i < decision->finalists.count; i++) {
        const struct simulated_finalist *lock =
            large_machine_find(&decision->large, decision->finalists.at[i].row->at[C_LOCK].text);
        if (!lock) continue;
        words_add(&shortfalls,
                  text("%s %s", lock->label, show_measure(lock->shortfalls->factor, UNIT_REAL)));
        if (lock->collapse.own) words_add(items, collapse_in_words(decision, lock));
        any_collapses |= lock->collapse.own != NULL;
    }
    words_add(items, text("%s shortfall in throughput: %s.",
                          any_collapses ? "Worst" : "None of these collapses. Their worst",
                          words_join(shortfalls, ", ")));
}

void add_large_machine(struct document *document, const struct choose_decision *decision,
                       bool is_brief) {
    if (decision->machine || !decision->simulated.count || !decision_has_finals(decision)) return;
    const struct row *row = decision->simulated.at[0];
    struct words items = not_simulated_in_words(decision, is_brief);
    if (decision->large.count) {
        describe_tie(decision, &items);
        describe_finalists(decision, &items);
    } else {
        words_add(&items, "Fewer than two finalists were simulated, so there is no finding.");
    }
    document_add_list(document,
                      text("Simulated, not measured: %s threads on %s", row_show(row, C_THREADS),
                           row_show(row, C_SIMULATED_MACHINE)),
                      items);
    if (!is_brief && decision->large.count)
        document_add(document, PARAGRAPH, simulation_notice(decision->simulated));
}

static json_t *lag_json(struct lag lag) {
    if (!lag.own) return json_null();
    return json_pack("{so ss so ss so}", "factor", json_figure(lag.factor), "condition",
                     row_show(lag.own, C_CONDITION), "ops_per_s",
                     json_figure(lag.own->at[C_OPS_PER_S].number), "other_lock",
                     lag.faster->at[C_LOCK].text, "other_ops_per_s",
                     json_figure(lag.faster->at[C_OPS_PER_S].number));
}

static json_t *simulated_finalist_json(const struct simulated_finalist *lock) {
    const char *collapses = lock->spared_by ? "unknown" : "yes";
    return json_pack("{ss so ss so ss?}", "lock", lock->label, "shortfall",
                     lag_json(lock->shortfalls[0]), "collapses",
                     lock->collapse.own ? collapses : "no", "collapse", lag_json(lock->collapse),
                     "spared_by", lock->spared_by);
}

static json_t *large_machine_json(const struct choose_decision *decision) {
    if (decision->machine || !decision->simulated.count) return json_null();
    const struct row *row = decision->simulated.at[0];
    json_t *finalists = json_array();
    for (size_t i = 0; i < decision->large.count; i++)
        json_array_append_new(finalists, simulated_finalist_json(&decision->large.at[i]));
    return json_pack("{ss sI so so}", "simulated_machine", row_show(row, C_SIMULATED_MACHINE),
                     "threads", (json_int_t)row->at[C_THREADS].number, "breaks_tie_with",
                     json_words(decision->outrun), "finalists", finalists);
}

json_t *simulated_choice_json(const struct choose_decision *decision) {
    json_t *not_simulated = json_array(), *reversals = json_array();
    for (size_t i = 0; i < decision->not_simulated.count; i++) {
        const struct row *row = decision->not_simulated.at[i];
        json_array_append_new(not_simulated, json_pack("{ss ss?}", "lock", row->at[C_LOCK].text,
                                                       "reason", row->at[C_NOTES].text));
    }
    for (size_t i = 0; i < decision->reversals.count; i++) {
        const struct reversal *reversal = &decision->reversals.at[i];
        json_array_append_new(reversals, json_pack("{ss ss ss}", "lock", reversal->ahead, "against",
                                                   reversal->behind, "with", reversal->variant));
    }
    return json_pack("{ss? so so so}", "simulated_machine", decision->machine, "not_simulated",
                     not_simulated, "cannot_tell", reversals, "large_machine",
                     large_machine_json(decision));
}
