/* Works out what a set of rows amounts to, before it is printed: a sweep's ranking, a gate's
 * verdict or a choice. */
#pragma once
#include "analysis/comparison.h"
#include "analysis/decision.h"
#include "analysis/traffic_findings.h"
#include "analysis/view.h"
#include "cli/options.h"

enum conclusion_kind { CONCLUSION_RANKING, CONCLUSION_VERDICT, CONCLUSION_CHOICE };

struct conclusion {
    enum conclusion_kind kind;
    const struct results *results; /* It is empty for a comparison of two files. */
    struct group all;
    struct view view;                /* A ranking and a choice have this. */
    struct comparison comparison;    /* A verdict has this. */
    struct choose_decision decision; /* A choice has this. */
    struct traffic_findings traffic; /* A simulation that has just run has these. */
};

bool conclude(const struct invocation *invocation, struct results *results,
              struct conclusion *conclusion, struct error *error);
/* Returns the code that a command exits with when it has just measured or judged this. */
enum exit_code exit_code_for(const struct conclusion *conclusion);
