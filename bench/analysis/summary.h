/* Computes what the trials of one cell say together. */
#pragma once
#include "record/group.h"

/* A lock has collapsed where it does this many times less than at its own peak. */
static const double COLLAPSE_FACTOR = 10;

/* The figures are all NaN when the cell has no score, because a trial failed or most trials lack
 * the column. */
struct spread {
    /* This is the median of the trials, or for a longest wait their maximum. */
    double value;
    double low, high;

    bool lower_bound;
};

struct spread cell_spread(struct group cell, enum column column);
double cell_value(struct group cell, enum column column);
/* Works as cell_value does, but gives the median of a longest wait too. */
double cell_median(struct group cell, enum column column);
/* Returns the first failed row, else the first that is unsupported, else the first. */
const struct row *cell_worst(struct group cell);
/* Returns the notes that at least half of the trials carry. Fewer trials than that hardly move a
 * median. */
unsigned cell_notes(struct group cell);
/* These notes show a passing disturbance, which another trial may escape. */
enum { PASSING_NOTES = 1U << NOTE_BUSY | 1U << NOTE_STEAL | 1U << NOTE_DRIFT | 1U << NOTE_LATE };
/* With these, the threads lacked their CPUs, so that other locks may win. A change in the CPU's
 * speed only adds noise. */
enum { CPUS_TAKEN_NOTES = 1U << NOTE_BUSY | 1U << NOTE_STEAL | 1U << NOTE_THROTTLED };
/* Returns those notes of the set that any row has, provided that at least this share has one. */
unsigned notes_among(struct group rows, unsigned set, double least_share);
/* Leaves out the trials with a passing note, from each cell that has at least `least` others. */
struct group undisturbed_rows(struct group rows, size_t least);
/* Says whether this is the `none` contender, the harness's floor, which is never ranked. */
bool row_is_floor(const struct row *row);
/* Says whether the setting is absent, or has the value that changes nothing. */
bool setting_is_neutral(const struct row *row, enum column column);
