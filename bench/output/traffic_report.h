/* Shows the cache lines that move most in a simulation. Without findings, it adds nothing. */
#pragma once
#include "analysis/traffic_findings.h"
#include "output/document.h"
#include "output/exports.h"

void add_traffic(struct document *document, const struct traffic_findings *findings);
/* Adds only the list that follows that table. */
void add_false_sharing(struct document *document, const struct traffic_findings *findings);
json_t *traffic_json(const struct traffic_findings *findings);
