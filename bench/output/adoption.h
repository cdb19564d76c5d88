/* Says how to adopt the lock of a row, as text and as JSON. */
#pragma once
#include "output/document.h"
#include "record/row.h"

#include <jansson.h>

/* `lockbench` is the name under which the user calls this program. Where there is nothing to say,
 * the first adds nothing and the second returns JSON's null. */
void add_adoption(struct document *document, const struct row *row, const char *lockbench);
json_t *adoption_json(const struct row *row);
