/* A profile's sites, locks and call stacks, as tables, as JSON and as folded stacks. */
#pragma once
#include "output/document.h"
#include "record/profile.h"

#include <jansson.h>

/* The tables show the worst few of each, or with `shows_all` every one. */
void add_profile_sites(struct document *document, const struct profile *profile, bool shows_all);
json_t *profile_sites_json(const struct profile *profile);
json_t *profile_locks_json(const struct profile *profile);
/* A line for each stack: its frames from the outside in, with semicolons between them, then a space
 * and the nanoseconds that were lost there. */
void write_folded_stacks(const struct profile *profile, FILE *out);

size_t sites_worth_showing(const struct profile *profile, size_t most);
double share_of(double part, double whole);
const char *show_share(double share);
const char *show_time(const struct site *site, enum site_column column);
