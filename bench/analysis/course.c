/* Turns a lock's rows into its costs over the conditions of a `choose`. */
#include "analysis/course.h"

#include "analysis/summary.h"
#include "system/memory.h"

#include <math.h>
#include <stdint.h>

/* The name is left out, so that the conditions sort by their settings. */
static struct keys condition_keys(void) {
    return keys_without(keys_without(keys_of(OF_SETTING), C_CONDITION), C_RUN);
}

struct course course_of(struct group rows, enum goal goal) {
    struct groups conditions = group_by(rows, condition_keys());
    size_t measures = goal == GOAL_BALANCED ? 3 : 1;
    struct course course = {conditions, goal, measures, conditions.count * measures};
    for (size_t i = 0; i < conditions.count; i++)
        course.has_reads |= conditions.at[i].at[0]->at[C_READS].number > 0;
    return course;
}

size_t course_condition(const struct course *course, const struct row *row) {
    return (size_t)(groups_find(course->conditions, condition_keys(), row) - course->conditions.at);
}

const char *condition_name(const struct course *course, size_t condition) {
    return course->conditions.at[condition].at[0]->at[C_CONDITION].text;
}

enum goal term_measure(const struct course *course, size_t term) {
    return course->goal == GOAL_BALANCED ? (enum goal)(term % course->measure_count) : course->goal;
}

struct competitor course_competitor(const struct course *course, struct group rows) {
    size_t count = course->conditions.count;
    struct lock_record *record = pool_alloc(1, sizeof *record);
    struct term *terms = pool_alloc(course->term_count, sizeof *terms);
    struct groups cells = group_by(rows, condition_keys());
    *record = (struct lock_record){pool_alloc(count, sizeof(struct group)), SIZE_MAX};
    for (size_t i = 0; i < cells.count; i++)
        record->by_condition[course_condition(course, cells.at[i].at[0])] = cells.at[i];
    for (size_t term = 0; term < course->term_count; term++) {
        struct group cell = record->by_condition[term / course->measure_count];
        terms[term] = term_of(cell, term_measure(course, term), true);
        if (cell.count < record->fewest_passes) record->fewest_passes = cell.count;
        if (cell.count > record->most_passes) record->most_passes = cell.count;
    }
    return (struct competitor){rows.at[0], terms, record};
}

enum column term_column(const struct course *course, size_t term) {
    enum goal measure = term_measure(course, term);
    if (measure == GOAL_LATENCY)
        return weighed_tail_column(course->conditions.at[term / course->measure_count].at[0]);
    return measure == GOAL_THROUGHPUT ? C_OPS_PER_S : C_CPU_PER_OP;
}

double term_value(const struct course *course, const struct competitor *lock, size_t term) {
    const struct lock_record *record = lock->details;
    struct group cell = record->by_condition[term / course->measure_count];
    if (cell.count == 0) return NAN;
    double value = cell_median(cell, term_column(course, term));
    return term_measure(course, term) == GOAL_LATENCY ? weighed_wait_ns(cell.at[0], value) : value;
}
