/* A view says how a set of rows is laid out in tables and plots. It follows whichever settings
 * vary, so that different settings, and different runs, never share a line or a ranking. */
#pragma once
#include "analysis/contest.h"
#include "analysis/simulation_notice.h"
#include "analysis/summary.h"

struct view {
    struct group all;
    struct keys varying; /* These settings have more than one value. The run comes last. */
    /* The rows are grouped by those settings, apart from the threads. */
    struct groups panels;
    /* These are the cells, with each lock's thread counts in a row. The threads are the last key.
     */
    struct groups curve_points;
    struct keys curve_keys;
    struct groups broken; /* These are the failed rows, by run and label. */
    /* It reads like "6 contenders, 126 trials on 2 CPUs; think time 200 ns." */
    const char *summary;
    bool has_goal; /* Without one, each panel has its default. */
    enum goal goal;
    struct words hazards; /* There is a sentence for each lock that has a hazard. */
    size_t cell_count;
    size_t short_cells; /* These have the note `short-window`. */
    /* This counts the cells with each note that shows a disturbed measurement. */
    size_t doubted_cells[NOTES];
};

struct view view_of(struct group all);
/* Says whether the row's contender failed anywhere in its run. */
bool view_is_broken(const struct view *view, const struct row *row);

/* Says whether every operation in it is a barrier's round. */
bool view_counts_rounds(const struct view *view);
/* Says whether the row's contender is a real lock, has not failed, and has no known hazard. */
bool view_may_advise(const struct view *view, const struct row *row);
/* Returns the goal for this row's panel. Arrivals fix the throughput, so there the default is
 * latency. */
enum goal view_goal(const struct view *view, const struct row *row);
enum goal goal_named(const char *name);

/* Says which figures are left out of simulated cells, and why. Returns NULL if none are. */
const char *view_short_windows(const struct view *view);
void view_forget_doubts(struct view *view, unsigned set);
/* Returns a sentence for each reason to distrust some of the cells. */
struct words view_doubts(const struct view *view);
/* Returns what a picture must say beside its data: that it is simulated, which cells to distrust,
 * and which locks have a hazard. */
struct words view_cautions(const struct view *view);
/* Returns the heading, marked if any rows are simulated. */
const char *view_heading(const struct view *view, const char *heading);

/* Returns words such as "critical section 100 ns, 4 threads", for those of the columns that the row
 * has. */
const char *settings_in_words(const struct row *row, struct keys keys);
/* Does the same for the settings that all rows share, apart from those that change nothing. */
const char *shared_settings_in_words(struct group all);

/* Groups the rows by thread count. Where there are more than `most` counts, it keeps those that
 * tell the most: the first and last, the CPU count and the one after it, and doublings. */
struct groups featured_threads(struct group group, size_t most);
/* Shows the value, with "≥" in front of a lower bound. */
const char *show_spread(struct spread spread, enum column column);
