/* Reads the CSV that `core-to-core-latency --csv` writes
 * (github.com/nviennot/core-to-core-latency). It has a row and a column for each CPU, and
 * nanoseconds below its empty diagonal. */
#pragma once
#include "system/error.h"

#include <stddef.h>

struct latency_matrix {
    unsigned cpus;
    double *ns; /* It has the rows below the diagonal, one after the other. */
};

bool latency_matrix_parse(const char *content, size_t size, struct latency_matrix *matrix,
                          struct error *error);

/* The two CPUs must differ. */
static inline double latency_between(const struct latency_matrix *matrix, size_t a, size_t b) {
    return a > b ? matrix->ns[a * (a - 1) / 2 + b] : matrix->ns[b * (b - 1) / 2 + a];
}
