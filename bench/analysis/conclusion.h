/* Works out what a file amounts to, before it is printed or drawn. This is the one place that
 * tells the kinds of file apart. */
#pragma once
#include "analysis/comparison.h"
#include "analysis/decision.h"
#include "analysis/profile_verdict.h"
#include "analysis/swap_ranking.h"
#include "analysis/traffic_findings.h"
#include "analysis/view.h"

enum conclusion_kind {
    CONCLUSION_RANKING,
    CONCLUSION_VERDICT,
    CONCLUSION_CHOICE,
    CONCLUSION_SWAP,
    CONCLUSION_PROFILE,
};

struct conclusion {
    enum conclusion_kind kind;
    const struct results *results; /* It is empty for a comparison of two files. */
    struct group all;
    struct view view;                /* A ranking and a choice have this. */
    struct comparison comparison;    /* A verdict has this. */
    struct choose_decision decision; /* A choice has this. */
    struct traffic_findings traffic; /* A simulation that has just run has these. */
    struct {
        ARRAY_OF(struct swap_ranking);
    } swaps;
    /* This says why a swap's rows cannot be ranked, or is NULL. They can still be exported. */
    const char *why_unranked;
};

/* `goal` is the name of one, or NULL for the default. */
bool conclude(struct results *results, const char *goal, struct conclusion *conclusion,
              struct error *error);
