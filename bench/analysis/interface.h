/* Tells the locks that cannot simply take a mutex's place, so that no advice names one without
 * saying so. */
#pragma once
#include "record/row.h"

/* Says whether the row's figures rest on calls that a mutex or a reader-writer lock lacks. */
bool needs_other_interface(const struct row *row);
/* Returns a sentence on what a program would have to change for such a lock. */
const char *other_interface_in_words(const struct row *row);
