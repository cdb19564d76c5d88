/* Sums up the trials of a cell: their median and range, their worst status, and their notes. */
#include "analysis/summary.h"

#include "record/notes.h"
#include "stats/sample.h"
#include "system/memory.h"

#include <math.h>
#include <string.h>

const struct row *cell_worst(struct group cell) {
    const struct row *worst = cell.at[0];
    for (size_t i = 0; i < cell.count; i++) {
        enum status status = row_status(cell.at[i]);
        if (status_is_failure(status)) return cell.at[i];
        if (status != STATUS_OK) worst = cell.at[i];
    }
    return worst;
}

static struct spread spread_of(struct group cell, enum column column, bool longest) {
    struct spread spread = {NAN, NAN, NAN};
    if (row_status(cell_worst(cell)) != STATUS_OK) return spread;
    double *values = pool_alloc(cell.count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < cell.count; i++)
        if (row_has(cell.at[i], column)) values[count++] = cell.at[i]->at[column].number;
    sort_values(values, count);
    if (count > 0 && (longest || 2 * count > cell.count))
        spread = (struct spread){longest ? values[count - 1] : median_of_sorted(values, count),
                                 values[0], values[count - 1]};
    /* A longer true wait in any trial could raise the maximum. It could raise the median only if
     * that trial is not above the middle already. */
    for (size_t i = 0; i < cell.count && !isnan(spread.value); i++)
        spread.lower_bound |=
            cell.at[i]->at[column].number <= (longest ? spread.high : values[count / 2]) &&
            row_is_lower_bound(cell.at[i], column);
    pool_free(values);
    return spread;
}

struct spread cell_spread(struct group cell, enum column column) {
    return spread_of(cell, column, column_is_longest(column));
}

double cell_median(struct group cell, enum column column) {
    return spread_of(cell, column, false).value;
}

double cell_value(struct group cell, enum column column) {
    return cell_spread(cell, column).value;
}

unsigned cell_notes(struct group cell) {
    size_t counts[NOTES] = {0};
    unsigned set = 0;
    for (size_t i = 0; i < cell.count; i++) {
        unsigned of_row = row_notes(cell.at[i]);
        for (enum note note = 0; of_row && note < NOTES; note++)
            if (of_row & 1U << note && 2 * ++counts[note] >= cell.count) set |= 1U << note;
    }
    return set;
}

unsigned notes_among(struct group rows, unsigned set, double least_share) {
    unsigned seen = 0;
    double noted = 0;
    for (size_t i = 0; i < rows.count; i++) {
        seen |= row_notes(rows.at[i]) & set;
        noted += (row_notes(rows.at[i]) & set) != 0;
    }
    return noted >= least_share * (double)rows.count ? seen : 0;
}

struct group undisturbed_rows(struct group rows, size_t least) {
    struct groups cells = cells_of(rows);
    struct group kept = {0};
    for (const struct group *cell = cells.at; cell < cells.at + cells.count; cell++) {
        size_t undisturbed = 0;
        for (size_t i = 0; i < cell->count; i++)
            undisturbed += !(row_notes(cell->at[i]) & PASSING_NOTES);
        for (size_t i = 0; i < cell->count; i++)
            if (undisturbed < least || !(row_notes(cell->at[i]) & PASSING_NOTES))
                group_add(&kept, cell->at[i]);
    }
    return kept;
}

bool row_is_floor(const struct row *row) {
    return row_says(row, row_has(row, C_CONTENDER) ? C_CONTENDER : C_LOCK, "none");
}

bool setting_is_neutral(const struct row *row, enum column column) {
    return !row_has(row, column) ||
           (columns[column].neutral && strcmp(row_show(row, column), columns[column].neutral) == 0);
}
