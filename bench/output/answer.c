/* Writes a sweep's answer: the lock to use in each setting, and what to know before using it. */
#include "analysis/advice.h"
#include "output/sections.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

enum { MOST_PANELS = 12, MOST_BRIEF_PANELS = 6, MOST_NAMES = 3 };

static const char *all_names(struct words names) {
    return words_in_prose(names, names.count);
}

static const char *advised_in_words(const struct advice *advice) {
    const struct choice *choice = &advice->choice;
    const char *names = all_names(choice->tied);
    if (choice->undecided.count)
        return text("%s: %s or %s", advice->rivals.count ? "cannot tell" : "undecided",
                    words_join(choice->tied, " = "), words_join(choice->undecided, " or "));
    return choice->tied.count > 1 ? text("tie: %s", names) : names;
}

static struct table answer_header(struct keys keys, bool shows_goal) {
    struct table table = {0};
    for (size_t i = 0; i < keys.count; i++) table_column(&table, columns[keys.at[i]].title, 'l');
    table_column(&table, "threads", 'l');
    if (shows_goal) table_column(&table, "goal", 'l');
    table_columns(&table, "ops/s,of ideal,p99 wait,p99.9,longest,fairness,CPU/op", 'r');
    table_columns(&table, "distrust,use", 'l');
    return table;
}

static void add_line(struct table *table, const struct advice *advice, struct keys keys,
                     bool shows_goal) {
    const struct choice *choice = &advice->choice;
    const struct lock_summary *best = &choice->best;
    struct line *line = table_line(table);
    line->starts_group = true;
    if (choice->doubts) line->tone = TONE_DOUBTFUL;
    for (size_t i = 0; i < keys.count; i++)
        words_add(&line->cells, row_show(advice->rows.at[0], keys.at[i]));
    words_add(&line->cells, advice_threads_in_words(advice));
    if (shows_goal) words_add(&line->cells, goal_names[choice->goal]);
    LINE_ADD(line, show_measure(best->throughput, UNIT_RATE),
             show_measure(best->ideal_share, UNIT_SHARE), show_spread(best->p99, C_WAIT_P99),
             show_spread(best->p999, C_WAIT_P999), show_spread(best->longest, C_WAIT_MAX),
             show_measure(best->fairness, UNIT_REAL), show_measure(best->cpu_per_op, UNIT_TIME),
             choice->doubts ? notes_text(choice->doubts) : "", advised_in_words(advice));
}

static const char *passed_over_in_words(const struct choice *choice) {
    const struct lock_summary *faster = &choice->faster;
    const char *speed = text("%s %s %s times as fast", faster->row->at[C_LOCK].text,
                             faster->row->kind == ROW_SIMULATED ? "is predicted to be" : "measured",
                             show_measure(faster->throughput / choice->best.throughput, UNIT_REAL));
    if (faster->may_starve)
        return text("%s, but too little time was simulated to judge its fairness", speed);
    return text("%s, but starves threads (%s)", speed,
                faster->fairness < LEAST_FAIRNESS ? text("fairness %.2f", faster->fairness)
                                                  : "one was kept out for a whole window");
}

static const char *remark_on_advice(const struct advice *advice, bool is_brief) {
    const struct choice *choice = &advice->choice;
    struct words remarks = {0};
    if (choice->best.overloaded)
        words_add(&remarks, "no lock keeps up with the arrivals: this is overload");
    else if (choice->best.starves)
        words_add(&remarks, "every lock starves some thread, or is far slower than this one");
    else if (choice->best.starves_at.count && !choice->best.may_starve && !is_brief)
        words_add(&remarks,
                  text("%s is fair on the whole, but not at %s threads", choice->tied.at[0],
                       words_in_prose(choice->best.starves_at, MOST_NAMES)));
    if (choice->best.unjudged_at.count)
        words_add(&remarks,
                  text("too little time was simulated to judge the fairness of %s at %s threads",
                       choice->tied.at[0], words_in_prose(choice->best.unjudged_at, MOST_NAMES)));
    if (advice->rivals.count)
        words_add(&remarks, text("the winner depends on the assumed costs, and would be %s",
                                 words_join(advice->rivals, ", or ")));
    if (advice->has_untried_costs)
        words_add(&remarks,
                  "the assumed costs were varied only for the goal that simulate was given");
    if (choice->faster.row) words_add(&remarks, passed_over_in_words(choice));
    if (choice->overloaded.count)
        words_add(&remarks,
                  text("overload rules out %s", words_in_prose(choice->overloaded, MOST_NAMES)));
    if (choice->incomplete.count)
        words_add(&remarks, text("a missing thread count or measure rules out %s",
                                 words_in_prose(choice->incomplete, MOST_NAMES)));
    if (advice->beats_ideal)
        words_add(&remarks, "the rate is above the ideal, so the sections and think times ran "
                            "shorter than asked; distrust these figures");
    return words_join(remarks, "; ");
}

static const char *case_in_words(const struct view *view, const struct advice *advice) {
    const char *setting =
        settings_in_words(advice->rows.at[0], keys_without(view->varying, C_THREADS));
    return text("%s%sthreads %s", setting, *setting ? ", " : "", advice_threads_in_words(advice));
}

/* Neighbouring cases with the same remark share a sentence. */
static void remark_on_advices(struct words *items, const struct view *view, struct advices advices,
                              bool is_brief) {
    struct words cases = {0};
    for (size_t i = 0; i < advices.count; i++) {
        const char *remark = remark_on_advice(&advices.at[i], is_brief);
        if (!*remark) continue;
        words_add(&cases, case_in_words(view, &advices.at[i]));
        if (i + 1 < advices.count &&
            strcmp(remark, remark_on_advice(&advices.at[i + 1], is_brief)) == 0)
            continue;
        words_add(items, text("At %s, %s.", words_join(cases, " and at "), remark));
        cases = (struct words){0};
    }
}

static void remark_on_conditions(struct words *items, const struct view *view,
                                 const struct answer *answer) {
    struct words spinners = answer->spinners, untried = answer->not_tried;
    words_add_all(items, answer->other_interfaces);
    if (spinners.count)
        words_add(items,
                  text("Warning: %s never sleep%s, as far as %s, so a long wait burns a CPU.",
                       all_names(spinners), spinners.count == 1 ? "s" : "",
                       spinners.count == 1 ? "it declares" : "they declare"));
    const struct row *row = view->all.at[0];
    const char *choose = row_has(row, C_LINES) ? " 'lockbench choose' tries them all." : "";
    if (row_is_of_barrier(row)) choose = " 'lockbench choose --workload=barrier' tries them all.";
    if (answer->advices.count && untried.count)
        words_add(items, text("Not tried: %s.%s", words_join(untried, "; "),
                              row->kind == ROW_MEASURED ? choose : ""));
}

static void remark_on_collapses(struct words *items, const struct answer *answer) {
    for (size_t i = 0; i < answer->collapses.count; i++) {
        struct run_collapses run = answer->collapses.at[i];
        words_add(items, text("Collapses to under a tenth of a lock's own peak%s: %s.",
                              answer->runs > 1 ? text(", in run %s", run.row->at[C_RUN].text) : "",
                              run.places.count ? words_join(run.places, "; ") : "none"));
    }
}

static struct words remarks_on_answer(const struct view *view, const struct answer *answer,
                                      size_t most_panels) {
    struct advices advices = answer->advices;
    struct words items = view_doubts(view);
    remark_on_advices(&items, view, advices, most_panels == MOST_BRIEF_PANELS);
    if (view->short_cells) words_add(&items, view_short_windows(view));
    if (view->panels.count > most_panels)
        words_add(&items, text("This covers only the first %zu of the %zu settings.", most_panels,
                               view->panels.count));
    if (advices.has_single_pass)
        words_add(&items, "One pass shows no spread, so it names no winner; use --reps=3.");
    if (advices.count == 0 && !advices.has_single_pass)
        words_add(&items, "No lock that may be advised has the figures that the goal needs at "
                          "every thread count.");
    words_add_all(&items, view->hazards);
    if (view->broken.count)
        words_add(&items, "A lock that failed anywhere in a run is never recommended.");
    remark_on_conditions(&items, view, answer);
    remark_on_collapses(&items, answer);
    return items;
}

void add_answer(struct document *document, const struct view *view) {
    if (view->all.at[0]->kind == ROW_EXPLORED) return;
    struct answer answer = answer_of(view, MOST_PANELS);
    struct advices advices = answer.advices;
    struct keys keys = keys_without(view->varying, C_THREADS);
    bool goals_differ = answer.goals_differ;
    struct table table = answer_header(keys, goals_differ);
    for (size_t i = 0; i < advices.count; i++) add_line(&table, &advices.at[i], keys, goals_differ);
    document_add(document, HEADING, view_heading(view, "Answer"));
    if (advices.count)
        document_add(
            document, PARAGRAPH,
            text("%s%s; the figures are those of the first one named. Speed says nothing of "
                 "a lock's correctness: that is for 'check' and 'explore'.",
                 goals_differ ? "The best lock for the goal that starves no thread"
                              : goal_in_words(advices.at[0].choice.goal, advices.at[0].rows.at[0]),
                 answer.is_unjudged ? ", as far as that could be judged" : ""));
    document_add_table(document, table);
    struct words items = remarks_on_answer(view, &answer, MOST_PANELS);
    for (size_t i = 0; i < items.count; i++) document_add(document, ITEM, items.at[i]);
}

void add_brief_answer(struct document *document, const struct view *view) {
    struct answer answer = answer_of(view, MOST_BRIEF_PANELS);
    struct advices advices = answer.advices;
    struct words items = {0};
    for (const struct advice *advice = advices.at; advice < advices.at + advices.count; advice++) {
        const struct choice *choice = &advice->choice;
        words_add(&items,
                  text("%s: %s%s", case_in_words(view, advice), advised_in_words(advice),
                       choice->doubts ? text(" (distrust: %s)", notes_text(choice->doubts)) : ""));
    }
    words_add_all(&items, remarks_on_answer(view, &answer, MOST_BRIEF_PANELS));
    const char *heading = view_heading(view, "Answer");
    if (advices.count && !answer.goals_differ)
        heading = text("%s: t%s%s", heading,
                       goal_in_words(advices.at[0].choice.goal, advices.at[0].rows.at[0]) + 1,
                       answer.is_unjudged ? ", as far as that could be judged" : "");
    document_add_list(document, heading, items);
}

static json_t *wait_json(struct spread wait) {
    return json_pack("{so sb}", "ns", json_figure(wait.value), "lower_bound", wait.lower_bound);
}

static json_t *summary_json(const struct lock_summary *lock) {
    if (!lock->row) return json_null();
    return json_pack("{ss so so so so so so so sb sb so so sb}", "lock", lock->row->at[C_LOCK].text,
                     "ops_per_s", json_figure(lock->throughput), "ideal_share",
                     json_figure(lock->ideal_share), "wait_p99", wait_json(lock->p99), "wait_p999",
                     wait_json(lock->p999), "wait_max", wait_json(lock->longest), "fairness",
                     json_figure(lock->fairness), "cpu_ns_per_op", json_figure(lock->cpu_per_op),
                     "starves", lock->starves, "may_starve", lock->may_starve, "starves_at",
                     json_words(lock->starves_at), "unjudged_at", json_words(lock->unjudged_at),
                     "overloaded", lock->overloaded);
}

static json_t *advice_json(const struct advice *advice) {
    const struct choice *choice = &advice->choice;
    const struct row *row = advice->rows.at[0];
    json_t *settings = json_columns(row, OF_SETTING), *threads = json_array();
    struct groups counts = group_by(advice->rows, keys_just(C_THREADS));
    for (size_t i = 0; i < counts.count; i++)
        json_array_append_new(threads, json_figure(counts.at[i].at[0]->at[C_THREADS].number));
    json_object_set_new(settings, columns[C_THREADS].name, threads);
    return json_pack("{ss? so sb ss so so so so so so ss? sb so}", "run_id", row->at[C_RUN_ID].text,
                     "settings", settings, "over_cpus", advice->crowded, "goal",
                     goal_names[choice->goal], "best", summary_json(&choice->best), "tied",
                     json_words(choice->tied), "undecided", json_words(choice->undecided),
                     "passed_over", summary_json(&choice->faster), "overloaded",
                     json_words(choice->overloaded), "incomplete", json_words(choice->incomplete),
                     "distrust", notes_text(choice->doubts), "beats_ideal", advice->beats_ideal,
                     "with_other_costs", json_words(advice->rivals));
}

json_t *answer_json(const struct view *view) {
    if (view->all.at[0]->kind == ROW_EXPLORED) return json_null();
    struct answer answer = answer_of(view, SIZE_MAX);
    json_t *advice = json_array(), *collapses = json_array();
    for (size_t i = 0; i < answer.advices.count; i++)
        json_array_append_new(advice, advice_json(&answer.advices.at[i]));
    for (size_t i = 0; i < answer.collapses.count; i++) {
        struct run_collapses run = answer.collapses.at[i];
        json_array_append_new(collapses, json_pack("{ss? so}", "run_id", run.row->at[C_RUN_ID].text,
                                                   "places", json_words(run.places)));
    }
    return json_pack("{so so so so so so so}", "advice", advice, "collapses", collapses, "doubts",
                     json_words(view_doubts(view)), "hazards", json_words(view->hazards),
                     "never_sleep", json_words(answer.spinners), "not_tried",
                     json_words(answer.not_tried), "remarks",
                     json_words(remarks_on_answer(view, &answer, SIZE_MAX)));
}
