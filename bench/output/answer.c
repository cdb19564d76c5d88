/* Writes a sweep's answer: the lock to use in each setting, and what to know before using it. */
#include "analysis/advice.h"
#include "output/sections.h"

#include <math.h>

enum { MOST_PANELS = 12, MOST_NAMES = 3 };

static const char *all_names(struct words names) {
    return words_in_prose(names, names.count);
}

static const char *advised_in_words(const struct choice *choice) {
    const char *names = all_names(choice->tied);
    if (choice->undecided.count)
        return text("undecided: %s or %s", words_join(choice->tied, " = "),
                    words_join(choice->undecided, " or "));
    return choice->tied.count > 1 ? text("tie: %s", names) : names;
}

static struct table answer_header(struct keys keys, bool shows_goal) {
    static const char *const titles[] = {"ops/s",   "of ideal", "p99 wait", "p99.9",
                                         "longest", "fairness", "CPU/op"};
    struct table table = {0};
    for (size_t i = 0; i < keys.count; i++) table_column(&table, columns[keys.at[i]].title, 'l');
    table_column(&table, "threads", 'l');
    if (shows_goal) table_column(&table, "goal", 'l');
    for (size_t i = 0; i < sizeof titles / sizeof *titles; i++)
        table_column(&table, titles[i], 'r');
    table_column(&table, "distrust", 'l');
    table_column(&table, "use", 'l');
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
    words_add(&line->cells, show_measure(best->throughput, UNIT_RATE));
    words_add(&line->cells, show_measure(best->ideal_share, UNIT_SHARE));
    words_add(&line->cells, show_spread(best->p99, C_WAIT_P99));
    words_add(&line->cells, show_spread(best->p999, C_WAIT_P999));
    words_add(&line->cells, show_spread(best->longest, C_WAIT_MAX));
    words_add(&line->cells, show_measure(best->fairness, UNIT_REAL));
    words_add(&line->cells, show_measure(best->cpu_per_op, UNIT_TIME));
    words_add(&line->cells, choice->doubts ? notes_text(choice->doubts) : "");
    words_add(&line->cells, advised_in_words(choice));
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

static void remark_on_advice(struct words *items, const struct advice *advice, struct keys keys) {
    const struct choice *choice = &advice->choice;
    struct words remarks = {0};
    if (choice->best.overloaded)
        words_add(&remarks, "no lock keeps up with the arrivals: this is overload");
    else if (choice->best.starves)
        words_add(&remarks, "every lock starves some thread, or is far slower than this one");
    else if (choice->best.starves_at.count && !choice->best.may_starve)
        words_add(&remarks,
                  text("%s is fair on the whole, but not at %s threads", choice->tied.at[0],
                       words_in_prose(choice->best.starves_at, MOST_NAMES)));
    if (choice->best.unjudged_at.count)
        words_add(&remarks,
                  text("too little time was simulated to judge the fairness of %s at %s threads",
                       choice->tied.at[0], words_in_prose(choice->best.unjudged_at, MOST_NAMES)));
    if (choice->faster.row) words_add(&remarks, passed_over_in_words(choice));
    if (choice->overloaded.count)
        words_add(&remarks,
                  text("overload rules out %s", words_in_prose(choice->overloaded, MOST_NAMES)));
    if (choice->incomplete.count)
        words_add(&remarks, text("a missing thread count or measure rules out %s",
                                 words_in_prose(choice->incomplete, MOST_NAMES)));
    if (choice->best.ideal_share > 1.05)
        words_add(&remarks, "the rate is above the ideal, so the sections and think times ran "
                            "shorter than asked; distrust these figures");
    if (remarks.count == 0) return;
    const char *setting = settings_in_words(advice->rows.at[0], keys);
    words_add(items, text("At %s%sthreads %s, %s.", setting, *setting ? ", " : "",
                          advice_threads_in_words(advice), words_join(remarks, "; ")));
}

static void remark_on_conditions(struct words *items, const struct view *view,
                                 struct advices advices) {
    struct words spinners = {0}, untried = conditions_not_tried(view->all);
    for (size_t i = 0; i < advices.count; i++) {
        const struct row *pick = advices.at[i].choice.best.row;
        if (row_says(pick, C_SLEEPS, "no")) words_add_once(&spinners, pick->at[C_LOCK].text);
    }
    if (spinners.count)
        words_add(
            items,
            text("Warning: %s never sleep%s, as far as %s. Waiters that spin or yield cost nothing "
                 "on an idle machine, but take CPU time from other work on a shared one.",
                 all_names(spinners), spinners.count == 1 ? "s" : "",
                 spinners.count == 1 ? "it declares" : "they declare"));
    if (advices.count && untried.count)
        words_add(items,
                  text("Not tried: %s.%s", words_join(untried, "; "),
                       view->all.at[0]->kind == ROW_MEASURED && row_has(view->all.at[0], C_LINES)
                           ? " 'lockbench choose' tries them all."
                           : ""));
}

static void remark_on_collapses(struct words *items, const struct view *view) {
    struct groups runs = group_by(view->all, keys_just(C_RUN));
    for (const struct group *run = runs.at; run < runs.at + runs.count; run++) {
        if (keys_varying(keys_just(C_THREADS), *run).count == 0) continue;
        struct words collapses = collapses_in_run(view, *run);
        words_add(items, text("Collapses to under a tenth of a lock's own peak%s: %s.",
                              runs.count > 1 ? text(", in run %s", run->at[0]->at[C_RUN].text) : "",
                              collapses.count ? words_join(collapses, "; ") : "none"));
    }
}

static struct words remarks_on_answer(const struct view *view, struct advices advices,
                                      struct keys keys) {
    struct words items = view_doubts(view);
    for (size_t i = 0; i < advices.count; i++) remark_on_advice(&items, &advices.at[i], keys);
    if (view->short_cells) words_add(&items, view_short_windows(view));
    if (view->panels.count > MOST_PANELS)
        words_add(&items, text("This covers only the first %d of the %zu settings.", MOST_PANELS,
                               view->panels.count));
    if (advices.has_single_pass)
        words_add(&items, "One pass shows no spread, so it names no winner; use --reps=3.");
    if (advices.count == 0 && !advices.has_single_pass)
        words_add(&items, "No lock that may be advised has the figures that the goal needs at "
                          "every thread count.");
    for (size_t i = 0; i < view->hazards.count; i++) words_add(&items, view->hazards.at[i]);
    if (view->broken.count)
        words_add(&items, "A lock that failed anywhere in a run is never recommended.");
    remark_on_conditions(&items, view, advices);
    remark_on_collapses(&items, view);
    return items;
}

void add_answer(struct document *document, const struct view *view) {
    if (view->all.at[0]->kind == ROW_EXPLORED) return;
    struct advices advices = advise(view, MOST_PANELS);
    struct keys keys = keys_without(view->varying, C_THREADS);
    bool goals_differ = false, is_unjudged = false;
    for (size_t i = 0; i < advices.count; i++) {
        goals_differ |= advices.at[i].choice.goal != advices.at[0].choice.goal;
        is_unjudged |= advices.at[i].choice.best.unjudged_at.count > 0;
    }
    struct table table = answer_header(keys, goals_differ);
    for (size_t i = 0; i < advices.count; i++) add_line(&table, &advices.at[i], keys, goals_differ);
    document_add(document, HEADING, view_heading(view, "Answer"));
    if (advices.count)
        document_add(
            document, PARAGRAPH,
            text("%s%s; the figures are those of the first one named. Speed says nothing of "
                 "a lock's correctness: that is for 'check' and 'explore'.",
                 goals_differ ? "The best lock for the goal that starves no thread"
                              : goal_in_words(advices.at[0].choice.goal),
                 is_unjudged ? ", as far as that could be judged" : ""));
    document_add_table(document, table);
    struct words items = remarks_on_answer(view, advices, keys);
    for (size_t i = 0; i < items.count; i++) document_add(document, ITEM, items.at[i]);
}
