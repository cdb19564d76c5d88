/* Prints a conclusion as the options ask, and gives it its exit code. */
#pragma once
#include "analysis/conclusion.h"
#include "cli/result_file.h"

/* Reads the files, and concludes with the goal of the options. */
bool conclude_from_files(const struct invocation *invocation, struct words paths,
                         struct conclusion *conclusion, struct error *error);
/* Prints to stdout, or to --output once the report is whole. */
bool present(const struct invocation *invocation, const struct conclusion *conclusion,
             struct error *error);
/* Ends a command that measured: it closes the file, prints what the rows amount to, and then says
 * where the file is. `exit_code` receives the code that this outcome deserves. */
bool present_new_results(struct result_file *file, enum exit_code *exit_code, struct error *error);
/* Returns the code that a command exits with when it has just measured or judged this. */
enum exit_code exit_code_for(const struct conclusion *conclusion);
