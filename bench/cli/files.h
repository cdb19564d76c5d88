/* Reads the result files that a command is given, and writes its report. */
#pragma once
#include "cli/options.h"
#include "record/group.h"

/* Refuses an --output that is also one of the command's inputs. One that is another name for stdout
 * becomes "-". So does one for stderr, after the two streams have changed places. */
bool output_prepare(struct invocation *invocation, struct error *error);

/* Fails when one of them holds no trial, or is where stdout goes. */
bool read_files(struct words paths, struct results *results, struct error *error);
/* Reads the rows of a file that must hold a single run, into results that are still empty. */
bool read_one_run(const char *path, struct results *results, struct group *rows,
                  struct error *error);

/* A report goes to --output only once it is whole, and never over a result file unasked. */
FILE *report_open(const struct invocation *invocation, struct text_buffer *buffer);
bool report_close(const struct invocation *invocation, struct text_buffer *buffer, bool whole,
                  struct error *error);
