/* Decides which analysis a set of rows gets, and which exit code its outcome deserves. */
#include "cli/conclusion.h"

#include "analysis/advice.h"
#include "analysis/gate_verdicts.h"
#include "contenders/registry.h"

#include <stdlib.h>
#include <string.h>

/* Older files do not say which built-in locks have a hazard, or sleep. The registry knows. */
static void describe_builtin_locks(const struct results *results) {
    const char *last_spelling = NULL;
    const struct lock_entry *entry = NULL;
    for (size_t i = 0; i < results->rows.count; i++) {
        struct row *row = (struct row *)results->rows.at[i];
        const char *spelling = row->at[row_has(row, C_CONTENDER) ? C_CONTENDER : C_LOCK].text;
        if (row_has(row, C_SOURCE_HASH) || row->kind == ROW_EXPLORED) continue;
        if (spelling != last_spelling) {
            char *name = strndup(spelling, strcspn(spelling, ":"));
            entry = name ? registry_builtin(name) : NULL;
            last_spelling = spelling;
            free(name);
        }
        if (entry) lock_entry_describe(entry, row);
    }
}

bool conclude(const struct invocation *invocation, struct results *results,
              struct conclusion *conclusion, struct error *error) {
    describe_builtin_locks(results);
    *conclusion = (struct conclusion){.results = results, .all = results_group(results)};
    if (is_gate(conclusion->all)) {
        conclusion->kind = CONCLUSION_VERDICT;
        return comparison_of_gate(conclusion->all, &conclusion->comparison, error);
    }
    conclusion->view = view_of(conclusion->all);
    conclusion->view.has_goal = invocation->given[O_GOAL] != NULL;
    if (conclusion->view.has_goal) conclusion->view.goal = goal_named(invocation->given[O_GOAL]);
    if (is_choose_run(conclusion->all)) {
        const struct row *first = conclusion->all.at[0];
        enum goal goal = view_goal(&conclusion->view, first);
        conclusion->kind = CONCLUSION_CHOICE;
        conclusion->decision = decide_choice(conclusion->all, goal);
        if (row_has(first, C_GOAL) && !row_says(first, C_GOAL, goal_names[goal]))
            words_add(&results->warnings, text("the finalists were picked for the goal %s; run "
                                               "choose again to race all locks for %s",
                                               first->at[C_GOAL].text, goal_names[goal]));
    } else {
        forget_harmless_doubts(&conclusion->view);
    }
    return true;
}

enum exit_code exit_code_for(const struct conclusion *conclusion) {
    if (conclusion->kind == CONCLUSION_CHOICE && !conclusion->decision.choice &&
        !conclusion->view.broken.count)
        return EXIT_INCONCLUSIVE;
    if (conclusion->kind != CONCLUSION_VERDICT)
        return conclusion->view.broken.count ? EXIT_FINDING : EXIT_FINE;
    switch (comparison_verdict(&conclusion->comparison)) {
    case VERDICT_REGRESSED: return EXIT_FINDING;
    case VERDICT_INCONCLUSIVE: return EXIT_INCONCLUSIVE;
    default: return EXIT_FINE;
    }
}
