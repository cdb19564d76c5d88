/* How files and reports show the user's command. Its arguments may hold passwords, so they give way
 * to a digest unless the user asks for them: "./server [arguments 3fa91]". */
#pragma once
#include "system/text.h"

/* The text for the `command` column. With `is_whole`, it is what one would type into a shell, and
 * the column `command_recorded` must say "yes". */
const char *command_as_recorded(struct words command, bool is_whole);
/* The same text without its arguments. One that has none left comes back as it is. */
const char *command_without_arguments(const char *recorded);
/* What to put after "--" in a suggested command line, such as "./server ARGUMENTS...". `recorded`
 * may be NULL. */
const char *command_to_suggest(const char *recorded);
