/* Puts the ranking of a `swap` into a table, sentences, JSON and a chart. */
#include "output/swap_report.h"

#include "output/adoption.h"
#include "output/exports.h"
#include "output/plot/row_chart.h"
#include "record/command.h"
#include "stats/verdict.h"

#include <math.h>

static const char *label_of(const struct swap_entry *entry) {
    return entry->rows.at[0]->at[C_LOCK].text;
}

static const char *show_ratio(double ratio) {
    return isnan(ratio) ? "-" : text("%.2f×", ratio);
}

static const char *show_interval(struct interval ratios) {
    return isfinite(ratios.high) ? text("%.2f to %.2f", ratios.low, ratios.high) : "-";
}

static enum tone tone_of(const struct swap_entry *entry) {
    if (entry->verdict == SWAP_FASTER) return TONE_GOOD;
    if (entry->verdict == SWAP_SLOWER || entry->failure) return TONE_BAD;
    return entry->verdict == SWAP_BASELINE || entry->verdict == SWAP_SAME ? TONE_PLAIN
                                                                          : TONE_DOUBTFUL;
}

static const char *show_score(double score) {
    return isnan(score) ? "-" : show_digits(score, 4);
}

static void add_table(struct document *document, const struct swap_ranking *ranking) {
    struct table table = {.expendable = "swapped,CPU time,CPUs"};
    table_column(&table, "lock", 'l');
    table_columns(&table,
                  "runs,time,score,speed-up,interval,CPUs,CPU time,CPU cost,interval,swapped", 'r');
    table_column(&table, "verdict", 'l');
    for (const struct swap_entry *entry = ranking->at; entry < ranking->at + ranking->count;
         entry++) {
        struct line *line = table_line(&table);
        double swapped = cell_median(entry->rows, C_SWAPPED),
               score = cell_median(entry->rows, C_SCORE);
        double cpus = cell_median(entry->rows, C_CPUS_USED);
        line->tone = tone_of(entry);
        LINE_ADD(line, label_of(entry), text("%zu", entry->rows.count),
                 show_measure(cell_median(entry->rows, C_ELAPSED), UNIT_TIME), show_score(score),
                 show_ratio(entry->speed_up.estimate), show_interval(entry->speed_up),
                 isnan(cpus) ? "-" : text("%.1f", cpus),
                 show_measure(cell_median(entry->rows, C_CPU_PER_OP), UNIT_TIME),
                 show_ratio(entry->cpu_cost.estimate), show_interval(entry->cpu_cost),
                 isnan(swapped) ? "-" : text("%.0f", swapped), swap_verdict_name(entry));
    }
    document_add_table(document, table);
}

static const char *swapped_in_words(const struct row *row) {
    double swapped = row->at[C_SWAPPED].number, passed = row->at[C_PASSED].number;
    if (row_has(row, C_SWAPPED_SITE))
        return text("Only the locks that %s takes were swapped, wherever else they are taken too. "
                    "In one run with %s, that was %.0f of %.0f acquisitions.%s",
                    row->at[C_SWAPPED_SITE].text, row->at[C_LOCK].text, swapped, swapped + passed,
                    row_has(row, C_PASSED_KINDS)
                        ? text(" Passed through: %s.", row->at[C_PASSED_KINDS].text)
                        : "");
    if (passed == 0 && !row_has(row, C_PASSED_KINDS)) return "Every acquisition was swapped.";
    if (passed == 0)
        return text("In one run with %s, %.0f acquisitions were swapped, but %s.",
                    row->at[C_LOCK].text, swapped, row->at[C_PASSED_KINDS].text);
    return text("In one run with %s, %.0f of %.0f acquisitions were swapped. Passed through: %s.",
                row->at[C_LOCK].text, swapped, swapped + passed, row_show(row, C_PASSED_KINDS));
}

static const char *modes_in_words(const struct swap_modes *modes) {
    return text("native's runs fall into two modes, which widens the intervals: %zu of %zu got "
                "%.1f CPUs in place of %.1f, and were %.2f times as fast. %s",
                modes->runs_with_fewer, modes->runs, modes->fewer_cpus, modes->more_cpus,
                modes->speed_with_fewer,
                modes->speed_with_fewer > 1 ? "Threads that share a CPU do not fight over a lock."
                                            : "Other load may have taken the rest.");
}

static struct words remarks_on(const struct swap_ranking *ranking) {
    struct words remarks = {0};
    if (ranking->native_modes.are_found)
        words_add(&remarks, modes_in_words(&ranking->native_modes));
    for (const struct swap_entry *entry = ranking->at; entry < ranking->at + ranking->count;
         entry++) {
        const struct row *first = entry->rows.at[0];
        if (entry->failure)
            words_add(&remarks, text("%s: %s: %s", label_of(entry), swap_verdict_name(entry),
                                     row_show(entry->failure, C_NOTES)));
        else if (row_has(first, C_HAZARD))
            words_add(&remarks,
                      text("%s is never advised: %s", label_of(entry), first->at[C_HAZARD].text));
        if (row_says(first, C_CONTENDER, "pthread-mutex") &&
            (entry->verdict == SWAP_FASTER || entry->verdict == SWAP_SLOWER))
            words_add(&remarks, text("%s is the lock that native uses, so its difference comes "
                                     "from swapping itself, which moves a lock to a cache line of "
                                     "its own. The other locks have that effect too.",
                                     label_of(entry)));
    }
    return remarks;
}

static bool any_has(const struct swap_ranking *ranking, enum swap_verdict verdict) {
    for (size_t i = 1; i < ranking->count; i++)
        if (ranking->at[i].verdict == verdict) return true;
    return false;
}

static const char *what_gives_more_runs(const struct swap_ranking *ranking) {
    return row_has(ranking->at[0].rows.at[0], C_BUDGET) ? "A larger --budget" : "More --reps";
}

static const char *why_leader_lost(const struct swap_ranking *ranking) {
    const struct swap_entry *leader = ranking->leader;
    const char *led =
        text("%s led, with %s,", label_of(leader), show_ratio(ranking->leader_in_search));
    if (!leader->is_afresh || leader->verdict == SWAP_TOO_FEW_RUNS)
        return text("%s but the run ended before it had been measured afresh.", led);
    return text("%s but %s did not bear that out (%s), so no lock is advised.%s", led,
                text_counted(leader->rows.count, "fresh pair"), swap_verdict_name(leader),
                leader->verdict == SWAP_WITHIN_NOISE
                    ? text(" %s would narrow the interval.", what_gives_more_runs(ranking))
                    : "");
}

static const char *why_no_winner(const struct swap_ranking *ranking) {
    if (ranking->at[0].failure) return "The untouched program failed, so nothing can be compared.";
    if (ranking->leader) return why_leader_lost(ranking);
    if (any_has(ranking, SWAP_HARDLY_SWAPPED))
        return "So few acquisitions were swapped that these times say nothing about the locks. "
               "'lockbench profile' shows where the program waits.";
    if (any_has(ranking, SWAP_TOO_FEW_RUNS))
        return text("There are too few runs to tell a gain from noise; that takes --reps=%zu or "
                    "more%s.",
                    ranking->least_runs,
                    row_has(ranking->at[0].rows.at[0], C_BUDGET) ? ", or a larger --budget" : "");
    if (any_has(ranking, SWAP_FASTER)) return "No lock that can be advised was faster than native.";
    if (any_has(ranking, SWAP_WITHIN_NOISE))
        return text("No lock was shown to be faster than native. %s would narrow the intervals.",
                    what_gives_more_runs(ranking));
    if (ranking->count < 2 || ranking->at[1].failure) return "No lock has a score.";
    return "No lock was reliably faster than native.";
}

static const char *rivals_in_words(const struct swap_ranking *ranking, enum relation relation,
                                   const char *opening) {
    struct words names = {0};
    for (size_t i = 0; i < ranking->count; i++)
        if (ranking->at[i].to_best == relation) words_add(&names, label_of(&ranking->at[i]));
    return names.count ? text(" %s %s.", opening, words_in_prose(names, 5)) : "";
}

static const char *site_options(const struct row *row) {
    if (!row_has(row, C_SWAPPED_SITE)) return "";
    return text(" --profile=%s --site=%s", text_for_shell(row_show(row, C_SITE_PROFILE)),
                text_for_shell(row->at[C_SWAPPED_SITE].text));
}

static void add_winner(struct document *document, const struct swap_ranking *ranking,
                       const char *lockbench) {
    const struct swap_entry *best = ranking->best;
    const struct row *row = best->rows.at[0];
    const char *ties = text("%s%s", rivals_in_words(ranking, RELATION_TIE, "It ties with"),
                            rivals_in_words(ranking, RELATION_UNDECIDED,
                                            "The runs are too noisy to decide between it and"));
    const char *afresh = best->is_afresh ? text(" That is from %s, run after it had led with %s.",
                                                text_counted(best->rows.count, "fresh pair"),
                                                show_ratio(ranking->leader_in_search))
                                         : "";
    document_add(document, PARAGRAPH,
                 text("%s makes the program %.2f times as fast (%s), for %.2f times the CPU "
                      "time.%s%s To run the program with it:",
                      label_of(best), best->speed_up.estimate, show_interval(best->speed_up),
                      best->cpu_cost.estimate, afresh, ties));
    document_add(document, COMMAND,
                 text("%s swap --once --locks=%s%s -- %s", text_for_shell(lockbench),
                      text_for_shell(row_show(row, C_CONTENDER)), site_options(row),
                      command_to_suggest(row->at[C_COMMAND].text)));
    add_adoption(document, row, lockbench);
}

static const char *measure_in_words(const struct row *row) {
    if (!row_has(row, C_SCORE_PATTERN))
        return row_has(row, C_CLIENT) ? "the client's wall time" : "wall time";
    return text("the number that '%s' finds", row->at[C_SCORE_PATTERN].text);
}

void add_swap_ranking(struct document *document, const struct swap_ranking *ranking,
                      const char *lockbench) {
    const struct row *row = ranking->at[0].rows.at[0];
    document_add(document, HEADING, row_show(row, C_COMMAND));
    document_add(document, PARAGRAPH,
                 text("Medians on %s CPUs. The speed-up is by %s.", row_show(row, C_CPUS),
                      measure_in_words(row)));
    if (row_has(row, C_CLIENT))
        document_add(document, PARAGRAPH,
                     text("The client is %s. The CPU time is the server's while the client ran.",
                          row->at[C_CLIENT].text));
    add_table(document, ranking);
    if (ranking->most_passed)
        document_add(document, PARAGRAPH, swapped_in_words(ranking->most_passed));
    document_add_list(document, "Remarks", remarks_on(ranking));
    if (ranking->best)
        add_winner(document, ranking, lockbench);
    else
        document_add(document, PARAGRAPH, why_no_winner(ranking));
}

static json_t *interval_json(struct interval ratios) {
    bool bounded = isfinite(ratios.high);
    return json_pack("{so so so}", "estimate", json_figure(ratios.estimate), "low",
                     json_figure(bounded ? ratios.low : NAN), "high", json_figure(ratios.high));
}

json_t *swap_ranking_json(const struct swap_ranking *ranking) {
    json_t *locks = json_array();
    for (const struct swap_entry *entry = ranking->at; entry < ranking->at + ranking->count;
         entry++) {
        const struct row *row = entry->failure ? entry->failure : entry->rows.at[0];
        const char *verdict = entry->verdict == SWAP_BASELINE ? NULL : swap_verdict_name(entry);
        json_array_append_new(
            locks, json_pack("{ss ss ss? ss? so so sb sb si sb}", "lock", label_of(entry), "status",
                             row->at[C_STATUS].text, "notes", row->at[C_NOTES].text, "verdict",
                             verdict, "speed_up", interval_json(entry->speed_up), "cpu_cost",
                             interval_json(entry->cpu_cost), "ties_with_best",
                             entry->to_best == RELATION_TIE, "undecided_with_best",
                             entry->to_best == RELATION_UNDECIDED, "runs", (int)entry->rows.count,
                             "afresh", entry->is_afresh));
    }
    const struct row *row = ranking->at[0].rows.at[0];
    return json_pack("{ss? ss? ss? ss? ss? so ss? ss? ss? so so so}", "run_id",
                     row->at[C_RUN_ID].text, "command", row->at[C_COMMAND].text, "client",
                     row->at[C_CLIENT].text, "site", row->at[C_SWAPPED_SITE].text, "leader",
                     ranking->leader ? label_of(ranking->leader) : NULL, "leader_in_search",
                     json_figure(ranking->leader ? ranking->leader_in_search : NAN), "best",
                     ranking->best ? label_of(ranking->best) : NULL, "why_no_best",
                     ranking->best ? NULL : why_no_winner(ranking), "swapped",
                     ranking->most_passed ? swapped_in_words(ranking->most_passed) : NULL,
                     "remarks", json_words(remarks_on(ranking)), "locks", locks, "adoption",
                     ranking->best ? adoption_json(ranking->best->rows.at[0]) : json_null());
}

/* A row chart picks its colours and shapes by the gate's verdicts. */
static enum verdict colour_of(enum swap_verdict verdict) {
    if (verdict == SWAP_FASTER) return VERDICT_IMPROVED;
    if (verdict == SWAP_SLOWER) return VERDICT_REGRESSED;
    return verdict == SWAP_SAME ? VERDICT_PASSED : VERDICT_INCONCLUSIVE;
}

void add_swap_figure(struct figures *figures, const struct swap_ranking *ranking,
                     const struct plot_request *request) {
    if (ranking->count < 2 || isnan(ranking->at[1].speed_up.estimate)) return;
    const struct row *row = ranking->at[0].rows.at[0];
    struct row_chart chart = {.name = "speed-ups",
                              .x_label = "speed-up over native (higher is better)",
                              .captions = {"Speed-up over the untouched program",
                                           text("%.120s", row_show(row, C_COMMAND)),
                                           "Dashed lines mark a change of 5%."},
                              .of_ratios = true,
                              .threshold = LEAST_DIFFERENCE};
    for (size_t i = 1; i < ranking->count; i++) {
        const struct swap_entry *entry = &ranking->at[i];
        struct interval speed_up = entry->speed_up;
        if (!plot_shows_lock(request, label_of(entry))) continue;
        ARRAY_ADD(&chart,
                  (struct chart_row){label_of(entry), swap_verdict_name(entry), speed_up.estimate,
                                     speed_up.low, speed_up.high, colour_of(entry->verdict)});
    }
    row_chart_draw(&chart, request, figures);
}
