/* Decides which analysis a file gets. */
#include "analysis/conclusion.h"

#include "analysis/advice.h"
#include "analysis/gate_verdicts.h"

static size_t count_swap_rows(struct group rows) {
    size_t count = 0;
    for (size_t i = 0; i < rows.count; i++) count += rows.at[i]->kind == ROW_PROGRAM;
    return count;
}

/* Each run is ranked by itself, since only its own passes form pairs. */
static bool rank_swaps(struct conclusion *conclusion, struct error *error) {
    if (count_swap_rows(conclusion->all) < conclusion->all.count)
        return fail(error, "the rows of a swap cannot be combined with other trials");
    struct groups runs = group_by(conclusion->all, keys_just(C_RUN));
    for (size_t i = 0; i < runs.count; i++) {
        struct swap_ranking ranking;
        if (!swap_ranking_of(runs.at[i], &ranking, error)) return false;
        ARRAY_ADD(&conclusion->swaps, ranking);
    }
    return true;
}

static void conclude_choice(struct conclusion *conclusion, struct words *warnings) {
    const struct row *first = conclusion->all.at[0];
    enum goal goal = view_goal(&conclusion->view, first);
    conclusion->kind = CONCLUSION_CHOICE;
    conclusion->decision = decide_choice(conclusion->all, goal);
    if (row_has(first, C_GOAL) && !row_says(first, C_GOAL, goal_names[goal]))
        words_add(warnings, text("the finalists were picked for the goal %s; run choose again to "
                                 "race all locks for %s",
                                 first->at[C_GOAL].text, goal_names[goal]));
}

bool conclude(struct results *results, const char *goal, struct conclusion *conclusion,
              struct error *error) {
    *conclusion = (struct conclusion){CONCLUSION_PROFILE, results};
    if (results->is_profile) return true;
    conclusion->all = results_group(results);
    if (count_swap_rows(conclusion->all)) {
        conclusion->kind = CONCLUSION_SWAP;
        if (!rank_swaps(conclusion, error)) conclusion->why_unranked = text("%s", error->text);
        return true;
    }
    if (is_gate(conclusion->all)) {
        conclusion->kind = CONCLUSION_VERDICT;
        return comparison_of_gate(conclusion->all, &conclusion->comparison, error);
    }
    conclusion->kind = CONCLUSION_RANKING;
    conclusion->view = view_of(conclusion->all);
    conclusion->view.has_goal = goal != NULL;
    if (goal) conclusion->view.goal = goal_named(goal);
    if (is_choose_run(conclusion->all))
        conclude_choice(conclusion, &results->warnings);
    else
        forget_harmless_doubts(&conclusion->view);
    return true;
}
