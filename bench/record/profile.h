/* A profile says where a program took locks and what that cost: one site in each row, the worst
 * first. docs/profile.md describes the columns. */
#pragma once
#include "record/row.h"
#include "system/text.h"

#include <stdio.h>

enum { PROFILE_FORMAT = 1, SITE_QUANTILES = 256 };

enum site_column {
#define COLUMN(id, ...) id,
#include "record/site_columns.def"
#undef COLUMN
    SITE_COLUMNS,
};

extern const struct column_info site_columns[SITE_COLUMNS];
extern const struct file_layout PROFILE_LAYOUT;

/* As in a row, empty is NaN for a number and NULL for a text. */
struct site {
    union value at[SITE_COLUMNS];
};

struct profile {
    ARRAY_OF(struct site);
};

struct site site_empty(void);
/* A run without a site is kept as one row that has only the run's own columns. */
struct profile profile_without_sites(const struct site *totals);
bool profile_has_sites(const struct profile *profile);
/* By time lost, and then by acquisitions. */
void profile_sort(struct profile *profile);
void profile_write(const struct profile *profile, FILE *out);
