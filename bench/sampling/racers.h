/* The contenders of a `choose` while they race: their trials, and their order so far. */
#pragma once
#include "analysis/decision.h"
#include "sampling/passes.h"

enum { FINALISTS = 8, MOST_WITHOUT_HEATS = 5 };

struct racer {
    struct cell *cells; /* There is one for each condition, in the course's order. */
    struct group rows;  /* These are its rows in the present stage. */
    struct competitor score;
    bool failed;
};

struct racers {
    ARRAY_OF(struct racer *);
};

/* This is what the heats and the finals share. */
struct track {
    struct runner *runner;
    struct course course;
    enum stage stage;
    uint64_t random;
    double budget_ns;
};

bool track_has_time(const struct track *track);
/* Gives one trial to each racer that has not failed, as long as the budget lasts. */
bool run_condition(struct track *track, struct racers racers, size_t condition,
                   struct error *error);
/* Leaves out those that failed or have not run, scores the rest, and puts the best first. */
struct contest rank_racers(const struct track *track, struct racers *racers);
bool racers_have(struct racers racers, const struct racer *racer);
