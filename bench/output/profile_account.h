/* Where the time of all threads went, as a table and as JSON. */
#pragma once
#include "analysis/profile_verdict.h"
#include "output/document.h"

#include <jansson.h>

/* Adds nothing if the profile has no account. It must have at least one row. */
void add_profile_account(struct document *document, const struct profile *profile);
json_t *profile_account_json(const struct profile *profile, const struct profile_findings *found);
