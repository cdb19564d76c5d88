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
    if (is_brief && reasons.count > (decision->large.count ? 0 : MOST_BRIEF_REASONS)) {
        words_add(&sentences, text("%s: %s. --all says why.", opening,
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

static bool collapse_alike(const struct simulated_finalist *a, const struct simulated_finalist *b) {
    return a->collapse.own && a->collapse.faster == b->collapse.faster &&
           a->spared_by == b->spared_by;
}

/* Names the locks that fall behind the same trial as this one, each with its rate. */
static const char *collapses_in_words(const struct large_machine *large,
                                      const struct simulated_finalist *lock) {
    const struct row *faster = lock->collapse.faster;
    struct words locks = {0};
    for (size_t i = 0; i < large->count; i++)
        if (collapse_alike(&large->at[i], lock))
            words_add(&locks,
                      text("%s to %s", large->at[i].label, show_rate(large->at[i].collapse.own)));
    const char *figures = text("where %s has %s %s (%s): %s", faster->at[C_LOCK].text,
                               show_rate(faster), row_is_of_barrier(faster) ? "rounds/s" : "ops/s",
                               row_show(faster, C_CONDITION), words_in_prose(locks, locks.count));
    if (!lock->spared_by) return text("Collapses, %s.", figures);
    return text("May collapse, %s. With %s that is gone, so the simulator cannot tell.", figures,
                lock->spared_by);
}

static struct words all_collapses_in_words(const struct choose_decision *decision) {
    const struct large_machine *large = &decision->large;
    const struct simulated_finalist *choice =
        decision->choice ? large_machine_find(large, decision->choice) : NULL;
    struct words sentences = {0};
    if (choice && choice->collapse.own)
        words_add(&sentences,
                  text("Warning: %s %s there. For many cores, choose with --machine.",
                       choice->label, choice->spared_by ? "may collapse" : "collapses"));
    for (size_t i = 0; i < large->count; i++)
        if (large->at[i].collapse.own)
            words_add_once(&sentences, collapses_in_words(large, &large->at[i]));
    return sentences;
}

static void describe_tie(const struct choose_decision *decision, struct words *items) {
    struct words outrun = decision->outrun;
    if (!decision->choice) return;
    if (outrun.count)
        words_add(items, text("It breaks the tie with %s: %s is faster.",
                              words_in_prose(outrun, outrun.count), decision->choice));
    else if (decision->verdict == CHOOSE_CHANGE && decision->tied.count + decision->undecided.count)
        words_add(items, "It breaks no tie.");
    words_add_all(items, cost_doubts_in_words(decision));
}

static const char *shortfalls_in_words(const struct large_machine *large) {
    struct words shortfalls = {0};
    for (size_t i = 0; i < large->count; i++)
        words_add(&shortfalls, text("%s %s", large->at[i].label,
                                    show_measure(large->at[i].shortfalls->factor, UNIT_REAL)));
    return words_join(shortfalls, ", ");
}

void add_large_machine(struct document *document, const struct choose_decision *decision,
                       bool is_brief) {
    if (decision->machine || !decision->simulated.count || !decision_has_finals(decision)) return;
    const struct row *row = decision->simulated.at[0];
    struct words items = all_collapses_in_words(decision);
    bool any_collapses = items.count > 0;
    words_add_all(&items, not_simulated_in_words(decision, is_brief));
    if (decision->large.count) {
        describe_tie(decision, &items);
        if (!any_collapses || !is_brief)
            words_add(&items, text("%s shortfall in throughput: %s.",
                                   any_collapses ? "Worst" : "None of these collapses. Their worst",
                                   shortfalls_in_words(&decision->large)));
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
