/* Puts the decision of `choose` into words and into JSON. */
#include "output/decision_report.h"

#include "analysis/interface.h"
#include "output/adoption.h"
#include "output/exports.h"
#include "output/simulated_choice.h"

#include <math.h>
#include <string.h>

static const char *label_of(const struct competitor *lock) {
    return lock->row->at[C_LOCK].text;
}

static const char *term_in_words(const struct course *course, size_t term) {
    return text("%s (%s)", measure_title(term_measure(course, term)),
                condition_name(course, term / course->measure_count));
}

static const char *show_term(const struct course *course, const struct competitor *lock,
                             size_t term) {
    enum column column = term_column(course, term);
    const char *rate = row_is_of_barrier(lock->row) ? " rounds/s" : " ops/s";
    const struct row *cell = course->conditions.at[term / course->measure_count].at[0];
    double value = term_value(course, lock, term);
    bool fills_window =
        term_measure(course, term) == GOAL_LATENCY && value >= cell->at[C_WAIT_WINDOW].number;
    return text("%s%s%s", fills_window ? "≥ " : "", show_measure(value, columns[column].range.unit),
                column == C_OPS_PER_S ? rate : "");
}

static const char *terms_in_words(const struct course *course, const struct duel *duel,
                                  struct term_numbers terms) {
    struct words parts = {0};
    for (const size_t *term = terms.at; term < terms.at + terms.count; term++)
        words_add(&parts,
                  text("%s, %s against %s", term_in_words(course, *term),
                       show_term(course, duel->own, *term), show_term(course, duel->other, *term)));
    return terms.count ? words_join(parts, "; ") : "nothing beyond the noise";
}

static void describe_duel(const struct course *course, const struct duel *duel, const char *subject,
                          struct words *items) {
    words_add(items, text("Against %s %s gains most in: %s.", label_of(duel->other), subject,
                          terms_in_words(course, duel, duel->gains)));
    words_add(items, text("Against %s %s loses most in: %s.", label_of(duel->other), subject,
                          terms_in_words(course, duel, duel->losses)));
}

static const char *weakness_in_words(const struct choose_decision *decision) {
    const struct course *course = &decision->course;
    const struct competitor *choice = &decision->finalists.at[0],
                            *better = decision->better_finalist,
                            *dropped = decision->better_in_heats;
    size_t term = choice->worst_term;
    if (!better) return "It is within 5% of the best finalist everywhere.";
    const char *words =
        text("It is weakest in %s: %s, where %s had %s.", term_in_words(course, term),
             show_term(course, choice, term), label_of(better), show_term(course, better, term));
    if (!dropped) return words;
    return text("%s In the heats, %s had %s there.", words, label_of(dropped),
                show_term(course, dropped, term));
}

static void describe_rivals(const struct choose_decision *decision, struct words *items) {
    struct words tied = decision->tied, undecided = decision->undecided;
    if (tied.count) words_add(items, text("Tied with it: %s.", words_in_prose(tied, tied.count)));
    if (undecided.count)
        words_add(items, text("Undecided: this run cannot tell it from %s.%s",
                              words_in_prose(undecided, undecided.count),
                              decision->machine ? "" : " A larger --budget may."));
    if (decision->machine) words_add_all(items, cost_doubts_in_words(decision));
    if (!tied.count && !undecided.count && decision->finalists.count > 1)
        words_add(items, "It beats every other finalist.");
    if (decision->close_losers.count)
        words_add(items, text("No finalist was beaten, so %s, which came close in the heats, may "
                              "be as good.",
                              words_in_prose(decision->close_losers, 5)));
}

static void describe_reader_writer(const struct choose_decision *decision, struct words *items) {
    const struct duel *duel = &decision->reader_writer;
    if (!duel->own) {
        words_add(
            items,
            "No finalist is known to be a reader-writer lock, so this run cannot tell whether "
            "one pays. Add the group rw to --locks.");
        return;
    }
    static const char *const findings[] = {
        [PAYS_UNKNOWN] = "This run cannot tell whether a reader-writer lock pays",
        [PAYS_NOT] = "A reader-writer lock does not pay",
        [PAYS] = "A reader-writer lock pays"};
    words_add(items,
              text("%s: the best of them, %s, has a worst shortfall of %.2f, and the best "
                   "exclusive lock, %s, has %.2f.",
                   findings[duel->payoff], label_of(duel->own), exp(duel->own->log_shortfall),
                   label_of(duel->other), exp(duel->other->log_shortfall)));
    if (duel->own != decision->against_reference.own ||
        duel->other != decision->against_reference.other)
        describe_duel(&decision->course, duel, label_of(duel->own), items);
}

static void describe_choice(const struct choose_decision *decision, struct words *items) {
    const struct row *choice = decision->finalists.at[0].row;
    for (size_t i = 0; i < decision->other_interfaces.count; i++)
        words_add(items, other_interface_in_words(decision->other_interfaces.at[i]));
    if (needs_other_interface(choice) && decision->drop_in)
        words_add(items, text("Of the finalists that need no such change, the choice is %s.",
                              decision->drop_in));
    describe_rivals(decision, items);
    if (decision->against_reference.own)
        describe_duel(&decision->course, &decision->against_reference, "it", items);
    if (decision->finalists.count > 1) words_add(items, weakness_in_words(decision));
    if (decision->course.has_reads) describe_reader_writer(decision, items);
    if (decision->verdict == CHOOSE_CHANGE)
        words_add(items, text("It passed %s%s.", row_show(choice, C_VERIFIED),
                              strstr(row_show(choice, C_VERIFIED), "explore")
                                  ? ""
                                  : "; explore did not judge all of its code"));
    if (row_says(choice, C_SLEEPS, "no"))
        words_add(items,
                  "Warning: it never sleeps, as far as it declares, so a long wait burns a CPU.");
}

static const char *passed_over_in_words(const struct row *row) {
    const char *label = row->at[C_LOCK].text;
    if (row_status(row) == STATUS_OK)
        return text("%s is passed over: it %s.", label, row_show(row, C_HAZARD));
    if (row_in_stage(row, STAGE_VERIFICATION))
        return text("%s is passed over: %s.", label, row_show(row, C_NOTES));
    return text("%s is passed over: %s (%s%s): %s.", label, row->at[C_STATUS].text,
                row->at[C_CONDITION].text,
                row->kind == ROW_SIMULATED
                    ? text(", simulated on %s", row_show(row, C_SIMULATED_MACHINE))
                    : "",
                row_show(row, C_NOTES));
}

static const char *verdict_in_words(const struct choose_decision *decision) {
    if (decision->verdict == CHOOSE_DISTURBED)
        return "No choice: the run was too disturbed to tell";
    if (decision->verdict == CHOOSE_CANNOT_TELL) return "No choice: cannot tell";
    if (!decision->choice) return "No choice";
    return text("Choice: %s%s%s", decision->verdict == CHOOSE_KEEP ? "keep " : "", decision->choice,
                needs_other_interface(decision->finalists.at[0].row)
                    ? ", which needs another interface"
                    : "");
}

const char *decision_headline(const struct choose_decision *decision) {
    const char *verdict = verdict_in_words(decision);
    return decision->machine ? text("%s (simulated on %s)", verdict, decision->machine) : verdict;
}

static const char *reason_in_words(const struct choose_decision *decision) {
    enum goal goal = decision->course.goal;
    const char *measures =
        goal == GOAL_BALANCED ? "throughput, tail wait and CPU together" : measure_title(goal);
    switch (decision->verdict) {
    case CHOOSE_TOO_SHORT:
        return text("The run ended before each finalist had %d passes. Raise --budget, or name "
                    "fewer --locks.",
                    LEAST_FINAL_PASSES);
    case CHOOSE_ALL_PASSED_OVER:
        return decision->dropped.count ? "Every finalist was passed over."
                                       : "Every lock that was tried was passed over.";
    case CHOOSE_DISTURBED:
        return text("The threads did not get the CPUs that the conditions name (%s), so another "
                    "lock may win on a quiet machine. Run it again there, or on idle CPUs with "
                    "taskset.",
                    notes_text(decision->disturbances));
    case CHOOSE_CANNOT_TELL:
        return text("Whether to keep %s depends on costs that were assumed for this machine. "
                    "'lockbench measure-machine' on the real one measures them.",
                    decision->reference);
    case CHOOSE_KEEP:
        if (decision->finalists.count == 1) return "No other lock was in the finals.";
        return text("No finalist beats it beyond the noise, in %s over all conditions.", measures);
    default:
        if (decision->is_by_simulation)
            return text("The measurements do not separate it from the best finalist in %s, and it "
                        "is clearly faster than that one on a large simulated machine.",
                        measures);
        if (!decision->against_reference.own)
            return text(
                "It is the best finalist in %s, but was not compared with %s, which has no score.",
                measures, decision->reference);
        return text("Of the finalists that beat %s, it falls least short of the best in %s, over "
                    "all conditions.",
                    decision->reference, measures);
    }
}

void add_decision(struct document *document, const struct choose_decision *decision,
                  bool is_brief) {
    struct words items = view_doubts(&decision->finals);
    document_add(document, HEADING, decision_headline(decision));
    document_add(document, PARAGRAPH, reason_in_words(decision));
    struct words unjudged = {0};
    for (size_t i = 0; i < decision->passed_over.count; i++) {
        const struct row *row = decision->passed_over.at[i];
        if (is_not_simulated(row)) continue;
        words_add(status_is_failure(row_status(row)) ? &items : &unjudged,
                  passed_over_in_words(row));
    }
    if (decision->machine) words_add_all(&items, not_simulated_in_words(decision, is_brief));
    if (decision->choice)
        describe_choice(decision, &items);
    else
        words_add_all(&items, cost_doubts_in_words(decision));
    words_add_all(&items, unjudged);
    for (size_t i = 0; i < items.count; i++) document_add(document, ITEM, items.at[i]);
    add_large_machine(document, decision, is_brief);
}

static const char *show_shortfall(double factor) {
    if (isnan(factor)) return "-";
    if (factor < 9.995) return text("%.2f", factor);
    if (factor < 999.5) return text("%.0f", factor);
    return ">999";
}

static const char *outcome_of(const struct choose_decision *decision,
                              const struct competitor *lock) {
    if (!row_in_stage(lock->row, STAGE_FINAL)) return "left in the heats";
    if (!decision->choice) return "not judged";
    if (lock == decision->finalists.at) return "the choice";
    if (words_have(decision->tied, label_of(lock))) return "tied";
    return words_have(decision->undecided, label_of(lock)) ? "undecided" : "beaten";
}

static void add_lock_line(struct table *table, const struct choose_decision *decision,
                          const struct competitor *lock) {
    const struct lock_record *record = lock->details;
    struct line *line = table_line(table);
    if (decision->choice &&
        (lock == decision->finalists.at || words_have(decision->tied, label_of(lock))))
        line->tone = TONE_GOOD;
    LINE_ADD(line, label_of(lock), outcome_of(decision, lock), text("%zu", record->most_passes),
             show_shortfall(exp(lock->log_shortfall)),
             lock->log_shortfall > 0 ? term_in_words(&decision->course, lock->worst_term) : "");
}

static struct table heat_map_table(const struct choose_decision *decision) {
    static const char *const shades[] = {" ", "░", "▒", "▓", "█"};
    static const double limits[] = {1.1, 1.3, 1.7, 3};
    const struct contest *finalists = &decision->finalists;
    struct table table = {0};
    table_column(&table, "condition", 'l');
    for (size_t i = 0; i < finalists->count; i++)
        table_column(&table, label_of(&finalists->at[i]), 'r');
    for (size_t condition = 0; condition < decision->course.conditions.count; condition++) {
        struct line *line = table_line(&table);
        words_add(&line->cells, condition_name(&decision->course, condition));
        for (size_t i = 0; i < finalists->count; i++) {
            double factor = shortfall_in_condition(decision, &finalists->at[i], condition);
            size_t shade = 0;
            while (shade < sizeof limits / sizeof *limits && factor >= limits[shade]) shade++;
            words_add(&line->cells,
                      text("%s%s %s", shades[shade], shades[shade], show_shortfall(factor)));
        }
    }
    return table;
}

void add_finalists(struct document *document, const struct choose_decision *decision,
                   bool all_locks) {
    if (!decision_has_finals(decision)) return;
    struct table table = {0};
    struct words dropped = {0};
    table_columns(&table, "lock,outcome", 'l');
    table_columns(&table, "passes,worst shortfall", 'r');
    table_column(&table, "in", 'l');
    for (size_t i = 0; i < decision->finalists.count; i++)
        add_lock_line(&table, decision, &decision->finalists.at[i]);
    for (size_t i = 0; i < decision->dropped.count; i++) {
        if (all_locks) add_lock_line(&table, decision, &decision->dropped.at[i]);
        words_add(&dropped, label_of(&decision->dropped.at[i]));
    }
    document_add(document, HEADING,
                 view_heading(&decision->finals, all_locks ? "All locks" : "Finalists"));
    document_add_table(document, table);
    if (dropped.count && !all_locks)
        document_add(
            document, ITEM,
            text("Left in the heats, the closest first: %s. 'lockbench report --all' says why.",
                 words_in_prose(dropped, 4)));
}

void add_shortfalls(struct document *document, const struct choose_decision *decision) {
    if (!decision_has_finals(decision)) return;
    document_add(document, HEADING,
                 text("%s from the best finalist in each condition (1 is the best)",
                      decision->machine ? "Simulated shortfall" : "Shortfall"));
    document_add_table(document, heat_map_table(decision));
}

static json_t *lock_json(const struct choose_decision *decision, const struct competitor *lock) {
    const struct course *course = &decision->course;
    const struct lock_record *record = lock->details;
    json_t *shortfalls = json_object();
    for (size_t i = 0; i < course->conditions.count; i++)
        json_object_set_new(shortfalls, condition_name(course, i),
                            json_figure(shortfall_in_condition(decision, lock, i)));
    return json_pack(
        "{ss ss ss? ss? sI so ss ss so sb}", "lock", label_of(lock), "outcome",
        outcome_of(decision, lock), "verified", lock->row->at[C_VERIFIED].text, "sleeps",
        lock->row->at[C_SLEEPS].text, "passes", (json_int_t)record->most_passes, "worst_shortfall",
        json_figure(exp(lock->log_shortfall)), "worst_condition",
        condition_name(course, lock->worst_term / course->measure_count), "worst_measure",
        goal_names[term_measure(course, lock->worst_term)], "shortfalls", shortfalls,
        "needs_other_interface", needs_other_interface(lock->row));
}

static json_t *locks_json(const struct choose_decision *decision, const struct contest *locks) {
    json_t *array = json_array();
    for (size_t i = 0; i < locks->count; i++)
        json_array_append_new(array, lock_json(decision, &locks->at[i]));
    return array;
}

static json_t *term_json(const struct course *course, size_t term, const struct competitor *own,
                         const struct competitor *other) {
    if (!own || !other) return json_null();
    return json_pack("{ss ss ss so ss so}", "condition",
                     condition_name(course, term / course->measure_count), "column",
                     columns[term_column(course, term)].name, "lock", label_of(own), "value",
                     json_figure(term_value(course, own, term)), "other_lock", label_of(other),
                     "other_value", json_figure(term_value(course, other, term)));
}

static json_t *terms_json(const struct course *course, const struct duel *duel,
                          struct term_numbers terms) {
    json_t *array = json_array();
    for (size_t i = 0; i < terms.count; i++)
        json_array_append_new(array, term_json(course, terms.at[i], duel->own, duel->other));
    return array;
}

static json_t *duel_json(const struct course *course, const struct duel *duel) {
    static const char *const payoffs[] = {
        [PAYS_UNKNOWN] = "unknown", [PAYS_NOT] = "no", [PAYS] = "yes"};
    return json_pack("{ss ss? ss? so so}", "pays", payoffs[duel->payoff], "lock",
                     duel->own ? label_of(duel->own) : NULL, "against",
                     duel->other ? label_of(duel->other) : NULL, "gains",
                     terms_json(course, duel, duel->gains), "losses",
                     terms_json(course, duel, duel->losses));
}

static json_t *choice_json(const struct choose_decision *decision) {
    const struct course *course = &decision->course;
    const struct competitor *choice = decision->finalists.at;
    const struct duel *reference = &decision->against_reference, *shared = &decision->reader_writer;
    return json_pack("{so so? so so so? ss? so}", "may_be_as_good",
                     json_words(decision->close_losers), "against_reference",
                     reference->own ? duel_json(course, reference) : NULL, "weakest",
                     term_json(course, choice->worst_term, choice, decision->better_finalist),
                     "weakest_against_heats",
                     term_json(course, choice->worst_term, choice, decision->better_in_heats),
                     "reader_writer", course->has_reads ? duel_json(course, shared) : NULL,
                     "drop_in", decision->drop_in, "adoption", adoption_json(choice->row));
}

json_t *decision_json(const struct choose_decision *decision) {
    static const char *const verdicts[] = {
        [CHOOSE_TOO_SHORT] = "too-short", [CHOOSE_ALL_PASSED_OVER] = "all-passed-over",
        [CHOOSE_DISTURBED] = "disturbed", [CHOOSE_CANNOT_TELL] = "cannot-tell",
        [CHOOSE_KEEP] = "keep",           [CHOOSE_CHANGE] = "change"};
    json_t *passed_over = json_array();
    struct words tied = {0};
    if (decision->choice) words_add(&tied, decision->choice);
    for (size_t i = 0; i < decision->tied.count; i++) words_add(&tied, decision->tied.at[i]);
    for (size_t i = 0; i < decision->undecided.count; i++)
        words_add(&tied, decision->undecided.at[i]);
    for (size_t i = 0; i < decision->passed_over.count; i++) {
        const struct row *row = decision->passed_over.at[i];
        json_array_append_new(passed_over,
                              json_pack("{ss ss ss?}", "lock", row->at[C_LOCK].text, "status",
                                        row->at[C_STATUS].text, "reason", row->at[C_NOTES].text));
    }
    json_t *object =
        json_pack("{ss ss ss? so so ss sI so so so so}", "verdict", verdicts[decision->verdict],
                  "reason", reason_in_words(decision), "choice", decision->choice, "tied",
                  json_words(tied), "undecided", json_words(decision->undecided), "goal",
                  goal_names[decision->course.goal], "trials", (json_int_t)decision->rows.count,
                  "doubts", json_words(view_doubts(&decision->finals)), "finalists",
                  locks_json(decision, &decision->finalists), "left_in_heats",
                  locks_json(decision, &decision->dropped), "passed_over", passed_over);
    if (decision->choice) json_object_update_new(object, choice_json(decision));
    json_object_update_new(object, simulated_choice_json(decision));
    return object;
}
