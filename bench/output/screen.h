/* A command's own output must fit a screen. `report` and --all have what is left out for that. */
#pragma once
#include "output/document.h"

/* With the plan before it and the next step after it, this makes 60 lines. */
enum { SCREEN_LINES = 43 };

/* Wide tables lose their expendable columns, and then wrap their last one. A long document loses
 * the last rows of its longest table, the plain ones first, and then the last items of its longest
 * list. */
void document_fit_screen(struct document *document);
size_t document_lines(const struct document *document);
