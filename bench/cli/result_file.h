/* Keeps the result file that a command writes, and the rows that it holds so far. */
#pragma once
#include "analysis/traffic_findings.h"
#include "cli/options.h"
#include "record/reader.h"
#include "record/writer.h"

struct result_file {
    const struct invocation *invocation;
    struct writer writer;
    struct results results;
    const char *run_name;            /* A reader of the file will call the run by this name. */
    struct traffic_findings traffic; /* These are shown with the rows, but are not stored. */
};

/* Opens `path`, or for NULL what --output says, or else a new file in results/ that is named after
 * `run_id`. It honours --force and --resume. */
bool result_file_open(struct result_file *file, const struct invocation *invocation,
                      const char *path, const char *run_id, struct error *error);
bool result_file_add(struct result_file *file, struct row row, struct error *error);
bool result_file_close(struct result_file *file, struct error *error);
/* Returns the row that was added last, as a reader will find it. */
const struct row *result_file_last(const struct result_file *file);

/* Returns where the command's other output belongs: stdout, unless the rows go there. */
FILE *result_file_other_output(const struct result_file *file);
/* Says where the file is, and how to plot it. */
void result_file_print_path(const struct result_file *file, FILE *out);
