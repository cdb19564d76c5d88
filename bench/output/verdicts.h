/* Shows a comparison's verdicts, for people and for CI. */
#pragma once
#include "analysis/comparison.h"
#include "analysis/traffic_findings.h"
#include "output/document.h"

void add_verdicts(struct document *document, const struct comparison *comparison);
void write_verdicts_json(const struct comparison *comparison,
                         const struct traffic_findings *traffic, FILE *out);
/* Regressed is a failure and inconclusive an error: neither shows as green. */
void write_verdicts_junit(const struct comparison *comparison, FILE *out);

/* Returns what sets this cell apart from the others, in words. */
const char *verdict_cell_name(const struct comparison *comparison,
                              const struct cell_verdict *judged);
