/* What a profile says, as text, as JSON and as a figure. It must have at least one row. */
#pragma once
#include "output/document.h"
#include "output/plot/page.h"
#include "output/profile_tables.h"
#include "record/profile.h"

/* The account of the threads' time, and then the sites if there are any. */
void add_profile_tables(struct document *document, const struct profile *profile, bool shows_all);
/* Whether locks are the problem, and what to try next. `path` is NULL when there is no file. */
void add_profile_answer(struct document *document, const struct profile *profile,
                        const char *lockbench, const char *path);
void write_profile_json(const struct profile *profile, FILE *out);
struct figures figures_of_profile(const struct profile *profile,
                                  const struct plot_request *request);
