/* A course is the conditions and measures in which the locks of a `choose` compete. Term i is
 * measure i % measure_count of condition i / measure_count. */
#pragma once
#include "analysis/contest.h"
#include "record/group.h"

struct course {
    struct groups conditions;
    enum goal goal;
    size_t measure_count, term_count;
    bool has_reads;
};

/* This holds one lock's rows, by condition. Its competitor has this as its details. */
struct lock_record {
    struct group *by_condition;
    size_t fewest_passes, most_passes;
};

struct course course_of(struct group rows, enum goal goal);
size_t course_condition(const struct course *course, const struct row *row);
const char *condition_name(const struct course *course, size_t condition);
/* `rows` are those of one lock in one stage. A condition without rows leaves its terms NaN. */
struct competitor course_competitor(const struct course *course, struct group rows);

enum goal term_measure(const struct course *course, size_t term);
enum column term_column(const struct course *course, size_t term);
/* Returns the median of the lock's trials, as it was measured and without any weighing. */
double term_value(const struct course *course, const struct competitor *lock, size_t term);
