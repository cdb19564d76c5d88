/* This is the one rule by which locks are ranked, in a table, in a sweep's answer and in `choose`.
 *
 * Each competitor has a cost in each of the same few terms, such as the time per operation at four
 * threads. Its shortfall in a term is its cost over the lowest cost there, and the competitor whose
 * worst shortfall is smallest leads. With a single term, that is simply the lowest cost. */
#pragma once
#include "record/row.h"
#include "stats/separation.h"

/* This is the chance that a contest sets any two equal locks apart, however many compete. */
static const double FALSE_SEPARATION_RATE = 0.05;
/* A smaller difference than this does not count, even where it is certain. */
static const double LEAST_DIFFERENCE = 0.05;
/* Where waits are weighed against other measures, this is added to each. The scheduler or the
 * hypervisor often takes as long, so that a ratio of shorter waits would only show luck. */
static const double WAIT_ALLOWANCE_NS = 500e3;

struct term {
    /* It comes from the median of the passes, and is NaN when it was not measured. */
    double log_cost;
    struct estimate estimate;
};

struct competitor {
    const struct row *row;
    struct term *terms;
    const void *details;  /* The caller may keep anything here. */
    double log_shortfall; /* This is the worst of its shortfalls. */
    size_t worst_term;
};

struct contest {
    ARRAY_OF(struct competitor);
    size_t term_count;
    double *best_log_costs, *usual_variances; /* Each has one value for each term. */
};

bool goal_uses(enum goal goal, enum goal measure);
/* Returns "throughput", "tail wait" or "CPU per operation". */
const char *measure_title(enum goal measure);
/* Returns the column that shows the tail of the waits, where it is weighed against other measures.
 * Threads that run flat out can be starved without moving any percentile, so there it is the
 * longest wait. */
enum column weighed_tail_column(const struct row *cell);
/* The simulator follows a wait past both ends of the window, and further for some locks than for
 * others. So in a simulated race, a wait counts only up to the window's length. */
double weighed_wait_ns(const struct row *cell, double wait_ns);

/* Computes the term for one measure of one cell. `weighed` says whether it is weighed against other
 * measures or conditions. */
struct term term_of(struct group cell, enum goal measure, bool weighed);
/* Returns the geometric mean of some terms. */
struct term term_mean(const struct term *terms, size_t count);

/* Finds the best of each term, scores the competitors, and sorts them with the leader first. */
void contest_judge(struct contest *contest);
/* Scores one that does not compete against the same best costs. */
void contest_score(const struct contest *contest, struct competitor *competitor);

void contest_sort(struct contest *contest);

enum relation {
    RELATION_TIE,       /* They are close, and measured well enough to say so. */
    RELATION_UNDECIDED, /* The run is too short or too noisy to say. */
    RELATION_APART,
};
/* Says how two costs stand that are not apart, given the difference of their logarithms and its
 * standard error. Wherever lockbench says "tie", it is by this rule. */
enum relation tie_or_undecided(double difference, double error);
enum relation contest_relation(const struct contest *contest, size_t first, size_t second,
                               double false_separation_rate);
/* Returns the logarithm of what `better` gains on `worse` in this term, or 0 unless that is over 5%
 * and beyond the noise. The rate of false gains is held over all terms and all of its rivals. */
double contest_gain(const struct contest *contest, size_t better, size_t worse, size_t term);
/* Says whether it is worth changing from `worse` to `better`. That takes a smaller worst shortfall,
 * and a gain beyond the noise that is larger than any such loss. */
bool contest_outdoes(const struct contest *contest, size_t better, size_t worse);
/* Says whether any competitor ahead of this one is apart from it. */
bool contest_is_beaten(const struct contest *contest, size_t index, double false_separation_rate);
