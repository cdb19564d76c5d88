/* Describes a machine by its core-to-core latencies. They give its shape and its transfer times,
 * and every other cost is assumed. */
#pragma once
#include "record/latency_matrix.h"
#include "record/machine_file.h"

/* Fills in all but the name, and adds a sentence to `remarks` for each guess at the shape. It fails
 * if the CPUs are not all alike. */
bool machine_from_latencies(const struct latency_matrix *matrix, struct machine_model *model,
                            struct words *remarks, struct error *error);
