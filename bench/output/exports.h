/* Writes results for other programs. */
#pragma once
#include "record/group.h"

#include <jansson.h>

/* These write one row, or one object, for each cell, with the medians of its trials. */
void write_cells_csv(struct group all, FILE *out);
/* The object starts with the members of `findings`, which is released. */
void write_cells_json(json_t *findings, struct group all, struct words warnings, FILE *out);
/* Writes Go's benchmark format, one line for each trial. */
void write_gobench(struct group all, FILE *out);

/* Returns JSON's null for NaN and infinity. */
json_t *json_figure(double number);
/* Returns the row's columns of those kinds, apart from the empty ones. */
json_t *json_columns(const struct row *row, unsigned kinds);
json_t *json_words(struct words words);
/* Writes the value, and releases it. */
void put_json(json_t *value, size_t flags, FILE *out);
