/* Turns the changes that were found into the sites of a report, and into edits. */
#pragma once
#include "output/weakest_report.h"
#include "verify/weakest/edits.h"
#include "verify/weakest/tries.h"

/* The report's verdict says whether the changes are a repair. Returns the edits of all the changed
 * sites that are safe and possible to patch, and sets `patched_sites` to their number. */
struct edits report_sites(const struct tries *tries, const struct changes *changes,
                          struct weakest_report *report);
