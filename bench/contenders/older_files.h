/* This is the one step that makes the rows of an earlier release look like today's, so that no
 * other code needs to know what older files lack. */
#pragma once
#include "record/reader.h"

/* Fills in the settings that did not exist yet, and what is known about the built-in locks. A
 * command loses its arguments, unless the file says that the user wanted them recorded, or
 * `keeps_arguments` is set. */
bool bring_up_to_date(struct results *results, bool keeps_arguments, struct error *error);
