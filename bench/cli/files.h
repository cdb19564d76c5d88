/* Reads the result files that a command is given, and writes its report. */
#pragma once
#include "cli/options.h"
#include "record/group.h"

/* Refuses an --output that is also one of the command's inputs. One that is another name for stdout
 * becomes "-". So does one for stderr, after the two streams have changed places. */
bool output_prepare(struct invocation *invocation, struct error *error);

/* Says whether --output names a file, and not stdout. */
bool goes_to_file(const struct invocation *invocation);

/* Reads the files and brings them up to date. It fails when one of them holds no trial, or is where
 * stdout goes. Only `report` and `plot` may be given a profile. */
bool read_files(const struct invocation *invocation, struct words paths, struct results *results,
                struct error *error);
/* Reads the rows of a file that must hold a single run, into results that are still empty. */
bool read_one_run(const struct invocation *invocation, const char *path, struct results *results,
                  struct group *rows, struct error *error);
/* Writes a report to --output, and never over a result file unasked. */
bool save_report(const struct invocation *invocation, const char *report, struct error *error);
