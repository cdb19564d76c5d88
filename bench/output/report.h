/* Writes or draws a conclusion of any kind. */
#pragma once
#include "analysis/conclusion.h"
#include "output/plot/page.h"

struct report_request {
    const char *format;    /* It is spelled as for --format. */
    const char *lockbench; /* Suggested commands call the program by this name. */
    bool shows_all, needs_verdict;
    bool is_brief; /* A table must then fit a screen, unless it shows all. */
};

bool write_report(const struct conclusion *conclusion, struct report_request request, FILE *out,
                  struct error *error);
struct figures figures_of(const struct conclusion *conclusion, const struct plot_request *request);
